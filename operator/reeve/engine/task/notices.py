"""The Events of a Task, from how its status changed."""

from collections.abc import Iterator

from reeve.api.status import OBSTACLES, Phase
from reeve.api.task import Task, TaskStatus
from reeve.api.text import quote
from reeve.engine.decision import Notice
from reeve.engine.task.context import worker_name


def about(task: Task, status: TaskStatus) -> tuple[Notice, ...]:
    return () if status == task.status else (*_about_attempts(task.status, status), *_about_task(task, status))


def _about_attempts(before: TaskStatus, after: TaskStatus) -> Iterator[Notice]:
    earlier = {attempt.number: attempt for attempt in before.attempts}
    for attempt in after.attempts:
        old = earlier.get(attempt.number)
        if attempt.warning and not (old and old.warning):
            yield Notice("InvalidReport", f"attempt {attempt.number}: {attempt.warning}", warning=True)
        is_the_last_word = after.phase.ended and attempt is after.attempts[-1]
        if attempt.reason and attempt.message and not (old and old.reason) and not is_the_last_word:
            yield Notice(attempt.reason, f"attempt {attempt.number}: {attempt.message}", warning=True)


def _about_task(task: Task, after: TaskStatus) -> Iterator[Notice]:
    before = task.status
    if after.counters.fallbacks > before.counters.fallbacks:
        yield Notice("FallingBack", f"trying Worker {quote(worker_name(task.spec, after) or '')}")
    if after.phase.ended and not before.phase.ended:
        # A Workflow tells of its own steps' success.
        if after.phase is not Phase.SUCCEEDED or not task.metadata.workflow_uid:
            message = after.message or "succeeded"
            yield Notice(after.reason or after.phase, message, warning=after.phase is Phase.FAILED)
    elif after.reason != before.reason and after.reason in OBSTACLES:
        yield Notice(after.reason, after.message or "", warning=True)
