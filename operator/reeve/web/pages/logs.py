"""Serves the end of a log. While it grows, pages ask again each second, and all share one read."""

import asyncio
import re
from collections import deque
from collections.abc import Awaitable, Callable

from aiohttp import web

from reeve.client.logs import read_attempt_log, read_logs
from reeve.service.errors import not_found
from reeve.web import rights, settings, trees
from reeve.web.visit import Visit

RUNNING_SECONDS, ENDED_SECONDS = 0.5, 20
COLOUR = re.compile(r"\x1b\[[0-9;]*m")


class Tail:
    """A LogSink that keeps the last lines."""

    def __init__(self) -> None:
        self.lines, self.problems, self.is_cut, self._size = deque[str](), list[str](), False, 0

    def line(self, label: str, text: str) -> None:
        plain = COLOUR.sub("", text).removesuffix("\r")
        self.lines.append(f"[{label}] {plain}" if label else plain)
        self._size += len(self.lines[-1])
        while len(self.lines) > settings.LOG_LINES or self._size > settings.LOG_BYTES:
            self._size -= len(self.lines.popleft())
            self.is_cut = True

    def unavailable(self, label: str, reason: str) -> None:
        self.problems.append(f"{label}: {reason}" if label else reason)


async def _tail(visit: Visit, key: object, is_growing: bool, read: Callable[[Tail], Awaitable[None]]) -> web.Response:
    async def filled() -> Tail:
        tail = Tail()
        try:
            async with visit.site.transfers.hold(visit.namespace), asyncio.timeout(settings.LOG_SECONDS):
                await read(tail)
        except TimeoutError:
            tail.unavailable("", f"the log goes on, but was read for only {settings.LOG_SECONDS} s; use reeve logs")
        return tail

    tail = await visit.site.shared(("log", key, is_growing), RUNNING_SECONDS if is_growing else ENDED_SECONDS, filled)
    return await visit.page("log", tail=tail, is_growing=is_growing)


async def attempt_log(visit: Visit) -> web.Response:
    await visit.require(rights.READ_LOGS)
    task, number = (await visit.named(lambda one: one.tasks)).task, int(visit.request.match_info["attempt"])
    if (attempt := next((one for one in task.status.attempts if one.number == number), None)) is None:
        raise not_found(f"Task {visit.name} has no record of attempt {number}; it keeps only the last 10")
    runs = await visit.read(lambda one: one.runs)
    root = next((run.metadata for run in runs.below(task.metadata.root_uid) if not run.metadata.workflow_uid), None)

    def read(tail: Tail) -> Awaitable[None]:
        # The line more than is kept shows that the log was cut.
        return read_attempt_log(visit.site.client, root or task.metadata, attempt, tail, settings.LOG_LINES + 1)

    return await _tail(visit, (task.metadata.uid, number), attempt.finished_at is None, read)


async def step_logs(visit: Visit) -> web.Response:
    """Serve all the logs of a step. This is how kept logs are reached once the step's Tasks are gone."""
    await visit.require(rights.READ_LOGS)
    tree = (await trees.tree_of_run(visit, await visit.named(lambda one: one.runs))).tree
    step = visit.request.match_info["step"]
    key = (tree.workflow.metadata.uid, step)
    return await _tail(visit, key, False, lambda tail: read_logs(visit.site.client, tree, tail, step=step))
