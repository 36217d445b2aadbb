"""Serves what a model step or an agent was asked, answered and called, round by round."""

import asyncio

from aiohttp import web

from reeve.api.files import FileValue
from reeve.api.text import clip
from reeve.api.v1alpha1.file_ticket import Purpose
from reeve.client.errors import ClientError
from reeve.client.files import several_at_once
from reeve.client.transcript_entries import entries_of, spent_in
from reeve.client.transcripts import Message, ModelCall, model_calls_in, read_model_calls, rounds_of
from reeve.engine import children
from reeve.web import rights, settings, trees
from reeve.web.views.paging import paged
from reeve.web.visit import Visit

RECORDING_SECONDS = 20


async def transcript(visit: Visit) -> web.Response:
    found = (await visit.named(lambda one: one.tasks)).task
    cached = await trees.tree_of_task(visit, found)
    earlier = children.continued_by(found)
    owners = [found, *(task for task in cached.tree.tasks if task.metadata.name in earlier)]
    tree = await trees.with_whole(visit, cached, (one for task in owners for one in cached.tree.with_all_below(task)))
    rounds = await asyncio.to_thread(rounds_of, tree, await trees.whole(visit, cached, found), visit.now)
    page = paged(rounds, visit.query("page"), settings.PAGE_ROUNDS)
    note = await _add_messages(visit, calls) if (calls := model_calls_in(page.rows)) else None
    shown = [(round_.number, spent_in(round_), entries_of(round_)) for round_ in page.rows]
    return await visit.page("transcript", task=found, page=page, rounds=shown, note=note)


def _shortened(messages: list[Message]) -> list[Message]:
    """Return the last messages, each cut to its share of what a page shows of one call."""
    kept = messages[-settings.MESSAGES :]
    share = settings.MESSAGE_CHARACTERS // max(len(kept), 1)
    shown = [Message(role=clip(one.role, 30), text=clip(one.text, share)) for one in kept]
    return shown if shown == messages else [*shown, Message(role="note", text="reeve transcript prints all of this")]


async def _add_messages(visit: Visit, calls: list[ModelCall]) -> str | None:
    """Fill in the calls from the files that hold their messages. Return why that is not possible, if it is not."""

    async def fill(call: ModelCall) -> None:
        async def read() -> ModelCall:
            async with visit.site.transfers.hold(visit.namespace):
                service = await visit.site.files(visit.namespace, Purpose.READ)
                await read_model_calls(service, [call], with_exchanges=False, most_bytes=settings.TRANSCRIPT_BYTES)
            call.messages = _shortened(call.messages)
            return call

        key = ("recording", visit.namespace, FileValue.parse(call.file).digest)
        recorded = await visit.site.shared(key, RECORDING_SECONDS, read)
        call.messages, call.problem = recorded.messages, recorded.problem

    if refusal := await visit.why_not(rights.DOWNLOAD):
        return refusal
    try:
        await several_at_once(fill, calls)
    except ClientError as error:
        return str(error)
    return None
