"""Reads the logs of all the attempts below a Workflow: from their pods, or else as the file service kept them.

Each line comes with a label that says whose it is. For example, `count/3 #2` is the second attempt at item 3 of the
step `count`, and `undo count` is that step's compensation.
"""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from datetime import datetime
from http import HTTPStatus
from typing import TYPE_CHECKING, Protocol

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.kubernetes.observed import Pod
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import Attempt
from reeve.api.v1alpha1.workflow import Workflow
from reeve.client import missing_logs
from reeve.client.errors import ClientError
from reeve.client.kept_logs import KeptLog, KeptLogs
from reeve.client.workflow_tree import WorkflowTree
from reeve.engine import children
from reeve.engine.subtask_names import subtask_name
from reeve.kube.cluster import ApiError

if TYPE_CHECKING:
    from reeve.client.connection import Client

MAX_LINE_BYTES = 2**16
KUBELET_LOOKS, KUBELET_PAUSE_SECONDS = 20, 0.25

LabelledAttempt = tuple[str, Attempt]


class LogSink(Protocol):
    def line(self, label: str, text: str) -> None:
        """Take one line of a log. A worker wrote the text, so escape it before showing it."""

    def unavailable(self, label: str, reason: str) -> None:
        """Take the reason why a log is missing. The other logs are still read."""


async def read_logs(
    client: "Client",
    tree: WorkflowTree,
    sink: LogSink,
    *,
    step: str | None = None,
    updates: AsyncGenerator[WorkflowTree, None] | None = None,
) -> None:
    """Send the logs of the tree's attempts, or of one step's, to the sink, in the order in which they were created.

    To follow the logs until the Workflow ends, pass `follow_tree(...)` as `updates`. The logs of running attempts are
    then streamed side by side.
    """
    if step is not None and tree.workflow.status.steps:
        tree.require_step(step)
    reader = _LogReader(client, tree.workflow.metadata, step, sink)
    try:
        await reader.read_new(tree, follow=updates is not None)
        if updates:
            async with aclosing(updates):
                async for tree in updates:
                    await reader.read_new(tree, follow=True)
                    await asyncio.gather(*(stream for stream in reader.streams if stream.done()))  # raises their errors
            await asyncio.gather(*reader.streams)
    finally:
        for stream in reader.streams:
            stream.cancel()
    await reader.explain_gaps(tree)


async def read_attempt_log(client: "Client", root: Meta, attempt: Attempt, sink: LogSink, last_lines: int) -> None:
    """Send one attempt's log to the sink. `root` is the topmost Workflow or Task. A kept log is sent whole."""
    await _LogReader(client, root, None, sink).read_attempt("", attempt, follow=False, tailLines=str(last_lines))


class _LogReader:
    """Reads each attempt's log once: from its pod, or else from the file service."""

    def __init__(self, client: "Client", workflow: Meta, step: str | None, sink: LogSink) -> None:
        self._client, self._workflow, self._step, self._sink = client, workflow, step, sink
        self._kept = KeptLogs(client, workflow)
        self._seen_jobs: set[str] = set()
        self._has_advised = False
        self.streams: list[asyncio.Task[None]] = []

    async def read_new(self, tree: WorkflowTree, *, follow: bool) -> None:
        found: dict[str, tuple[datetime, str, Attempt | KeptLog]] = {}
        for label, attempt in _workflow_attempts(tree, tree.workflow, "", self._step):
            found[attempt.job] = attempt.created_at, label, attempt
        for label in dict(missing_logs.gaps(tree, tree.workflow, self._step)):
            for log in await self._kept_for_gap(tree, label):
                found.setdefault(log.job, (log.started_at, log.label, log))
        for _, label, source in sorted(found.values(), key=lambda entry: entry[0]):
            if source.job in self._seen_jobs:
                continue
            self._seen_jobs.add(source.job)
            if isinstance(source, KeptLog):
                await self._read_kept(label, source.job)
            elif follow and not source.finished_at:
                self.streams.append(asyncio.create_task(self.read_attempt(label, source, follow=True)))
            else:
                await self.read_attempt(label, source, follow=False)

    async def explain_gaps(self, tree: WorkflowTree) -> None:
        """Say which logs are missing because no record of their attempts is left, or why there are none at all."""
        gaps = list(missing_logs.gaps(tree, tree.workflow, self._step))
        if not (gaps or self._seen_jobs):
            self._sink.unavailable(self._step or self._workflow.name, missing_logs.why_none(tree, self._step))
        recorded = {attempt.job for _, attempt in _workflow_attempts(tree, tree.workflow, "", self._step)}
        for label, reason in gaps:
            if all(log.job in recorded for log in await self._kept_for_gap(tree, label)):
                self._say_lost(label, reason)

    async def _kept_for_gap(self, tree: WorkflowTree, label: str) -> list[KeptLog]:
        """Return the kept logs of the step that has this gap. Once its Tasks are deleted, a Workflow is one gap."""
        step = self._step if tree.workflow.status.closed_at else label.partition("/")[0]
        return [log for log, *_ in (await self._kept.by_job()).values() if step in (None, log.step)]

    async def read_attempt(self, label: str, attempt: Attempt, *, follow: bool, **options: str) -> None:
        namespace, query = self._workflow.namespace, {"container": names.CONTAINER, "follow": str(follow).lower()}
        has_begun, problem = False, missing_logs.why_pod_is_gone(attempt)
        try:
            pods = await self._pods_of(attempt)
            for pod in pods:
                path = Kind.POD.path(namespace, pod["metadata"]["name"], "log")
                async for line in self._client.stream_lines(path, query | options, MAX_LINE_BYTES):
                    has_begun = True
                    self._sink.line(label, line.decode(errors="backslashreplace"))
            if pods:
                return
        except ApiError as error:
            if error.code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                raise
            problem = error.message
        if has_begun:
            self._sink.unavailable(label, problem)
        elif attempt.job in await self._kept.by_job(afresh=follow):
            await self._read_kept(label, attempt.job)
        else:
            self._say_lost(label, problem)

    async def _pods_of(self, attempt: Attempt) -> list[Object]:
        """Return the attempt's pods. A pod can report its work a moment before its kubelet will serve its log."""
        selector = f"{names.JOB}={attempt.job}"
        for _ in range(KUBELET_LOOKS if attempt.started_at else 1):
            pods = [pod async for pod in self._client.list(Kind.POD, self._workflow.namespace, labels=selector)]
            if all(pod.started_at or not pod.may_run for pod in map(Pod.parse, pods)):
                break
            await asyncio.sleep(KUBELET_PAUSE_SECONDS)
        return pods

    async def _read_kept(self, label: str, job: str) -> None:
        try:
            async for line in self._kept.lines(job, MAX_LINE_BYTES):
                self._sink.line(label, line.decode(errors="backslashreplace"))
        except ClientError as error:
            self._sink.unavailable(label, f"its kept log cannot be read: {error}")

    def _say_lost(self, label: str, reason: str) -> None:
        """Report a lost log. The first report also says how logs can be kept."""
        advice, self._has_advised = None if self._has_advised else self._kept.why_none, True
        self._sink.unavailable(label, f"{reason}; {advice}" if advice else reason)


def _workflow_attempts(
    tree: WorkflowTree, workflow: Workflow, prefix: str, step: str | None = None
) -> Iterator[LabelledAttempt]:
    steps_with_items = {record.name for record in workflow.status.steps if record.items}
    for task in tree.tasks_of(workflow.metadata, step):
        name = children.step_of(task)
        label = prefix + ("undo " if children.is_compensation(task) else "") + name
        yield from _task_attempts(
            tree, task, label + (f"/{children.item_of(task)}" if name in steps_with_items else "")
        )


def _task_attempts(tree: WorkflowTree, task: Task, label: str) -> Iterator[LabelledAttempt]:
    """Yield the attempts that have started: the Task's own, its subtasks', and its child Workflow's."""
    for attempt in task.status.attempts:
        if attempt.started_at:
            yield label + (f" #{attempt.number}" if attempt.number > 1 else ""), attempt
    for subtask in tree.tasks_of(task.metadata):
        yield from _task_attempts(tree, subtask, f"{label}/{subtask_name(subtask)}")
    if child := tree.child_of(task):
        yield from _workflow_attempts(tree, child, f"{label.removeprefix('undo ')}/")
