"""Serves the inbox and the page of one request, and records a decision."""

import asyncio
from dataclasses import replace
from typing import Annotated, Literal

from aiohttp import web
from pydantic import BaseModel, Field

from reeve.api.data import Object, value_of
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import Review
from reeve.client import approvals
from reeve.client.approvals import ApprovalRequest
from reeve.client.errors import InvalidArgument, NotPossible
from reeve.engine import children
from reeve.engine.task_stages.context import program
from reeve.engine.task_stages.gates.approval import has_passed_steps_gate
from reeve.service.errors import forbidden
from reeve.web import rights, trees
from reeve.web.views import forms
from reeve.web.views.paging import paged
from reeve.web.views.values import fingerprint
from reeve.web.visit import Visit, done

RECORDED = {"Approve": "You have approved it.", "Reject": "You have rejected it.", "Revise": "You have sent it back."}


class Decision(BaseModel):
    decision: Literal["Approve", "Reject", "Revise"]
    comment: Annotated[str, Field(max_length=4096)] = ""
    fields: dict[str, str] = {}


async def inbox(visit: Visit) -> web.Response:
    caches = await visit.read_everywhere(Kind.TASK, lambda one: one.tasks)
    requests = sorted(await visit.open_requests(), key=lambda one: (one.review.expires_at, one.meta.name))
    mine = [one for one in requests if not one.why_not(visit.user)]
    others = [one for one in requests if one.why_not(visit.user)]
    return await visit.page(
        "inbox",
        page=paged(others if visit.query("for") == "others" else mine, visit.query("page")),
        counts=(len(mine), len(others)),
        misnamed=[one for one in others if one.names_without_prefix(visit.user)],
        has_namespaces=bool(caches),
    )


async def request(visit: Visit) -> web.Response:
    cached = await visit.named(lambda one: one.tasks)
    task, request_id = cached.task, visit.request.match_info["request"]
    review, worker = task.status.review, program(task.spec, task.status)
    shown = ApprovalRequest(task, review) if review and review.id == request_id else None
    may_read_run = await visit.may(rights.Right.to_list(Kind.WORKFLOW))
    workflow = (await trees.tree_of_task(visit, task)).tree.workflow if may_read_run else None
    schema = value_of(worker.input_schema) if worker else None
    return await visit.page(
        "request",
        task=task,
        request=shown,
        workflow=workflow if workflow and workflow.metadata.uid else None,
        program=worker,
        is_call=children.role_of(task) == children.SubtaskRole.CALL,
        is_compensation=children.is_compensation(task),
        decisions=[ruling for ruling in task.status.decisions or () if ruling.about == request_id],
        why_not=shown and await _why_cannot_decide(visit, shown),
        why_not_approve=shown and shown.why_not(visit.user),
        fields=_correctable(shown.review, schema, visit.query("correction")) if shown else [],
        is_last_word=has_passed_steps_gate(task.status),
    )


def _correctable(review: Review, schema: object, wanted: str) -> list[forms.Field]:
    """Return the editable fields, filled in with the input or with the proposal that has the `wanted` fingerprint."""
    given = value_of(review.input)
    proposed: Object = next(
        (one.values.value for one in review.proposals or () if fingerprint(one.values) == wanted), {}
    )
    fields = forms.fields_for(schema, given | proposed if proposed else given, review.editable or (), may_upload=False)
    return [replace(one, is_suggested=one.name.partition(":")[2] in proposed, is_required=False) for one in fields]


async def _why_cannot_decide(visit: Visit, shown: ApprovalRequest) -> str | None:
    # Whoever may decide at all may reject, even after approving.
    refusal = shown.why_not(visit.user, "Reject")
    return f"{visit.user} {refusal}" if refusal else await visit.why_not(rights.DECIDE)


async def decide(visit: Visit) -> web.Response:
    await visit.require(rights.DECIDE)
    await visit.require(rights.Right.to_list(Kind.TASK))
    asked, client = await visit.body(Decision), visit.site.client
    task = Task.parse(await client.get(Kind.TASK, visit.namespace, visit.name))
    review = task.status.review
    if review is None or review.id != visit.request.match_info["request"] or review.expires_at <= visit.now:
        raise NotPossible("this request has changed or ended since the page was loaded, so nothing was decided")
    shown, comment = ApprovalRequest(task, review), asked.comment.strip()
    values = forms.entered(asked.fields) if asked.decision == "Approve" else {}
    if not isinstance(values, dict):
        raise InvalidArgument("a correction must be an object with the fields to change")
    if refusal := shown.why_not(visit.user, asked.decision, values):
        raise forbidden(f"{visit.user} {refusal}")
    shown.check_decision(asked.decision)
    if asked.decision == "Revise" and not comment:
        raise InvalidArgument("say in the comment what to change, since the worker gets it as feedback")
    changes = await asyncio.to_thread(shown.check_correction, values)
    await approvals.decide(client, shown, visit.user, asked.decision, comment, changes)
    return done(RECORDED[asked.decision])
