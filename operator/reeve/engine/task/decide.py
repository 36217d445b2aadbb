"""The stage table.

Resolve → Admit → Run → Done
failure → retry (Backoff → Admit) | replacement (Admit) | fallback (Resolve) | Done
Run → Stopping → as a failure, or Done if cancelled
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from reeve.api.status import Phase, Reason
from reeve.api.task import Stage, TaskStatus
from reeve.engine.conditions import stamped
from reeve.engine.decision import Decision
from reeve.engine.task import admission, children, notices, recovery, resolution, running, stopping
from reeve.engine.task.context import Context, Progression, TaskSnapshot
from reeve.expressions.evaluator import Evaluator

STAGES: dict[Stage, Callable[[Context, TaskStatus], Progression]] = {
    Stage.RESOLVE: resolution.resolve,
    Stage.ADMIT: admission.admit,
    Stage.RUN: running.follow,
    Stage.STOPPING: stopping.wait_for_end,
    Stage.BACKOFF: recovery.back_off,
    Stage.DONE: lambda _, status: Progression(status),
}
WITHOUT_A_POD = (Stage.RESOLVE, Stage.ADMIT, Stage.BACKOFF)


def decide(seen: TaskSnapshot, now: datetime, evaluator: Evaluator) -> Decision[TaskStatus]:
    context, task = Context(seen, now, evaluator), seen.task
    step = _advance(context, task.status)
    status = stamped(step.status.but(phase=_phase(step.status)), task.metadata.generation, now)
    if status != task.status:
        status = running.with_job_recorded(context, status)
    return replace(children.wanted(context, status), notices=notices.about(task, status), wake_at=step.wake_at)


def _advance(context: Context, status: TaskStatus) -> Progression:
    while True:
        if context.spec.cancel and status.stage in WITHOUT_A_POD:
            status = recovery.cancelled(status)
        step = STAGES[status.stage](context, status)
        if _position(step.status) == _position(status):
            return step
        status = step.status


def _position(status: TaskStatus) -> tuple[Stage, int]:
    return status.stage, status.counters.fallbacks


def _phase(status: TaskStatus) -> Phase:
    if status.stage is Stage.DONE:
        failure = Phase.CANCELLED if status.reason == Reason.CANCELLED else Phase.FAILED
        return failure if status.reason else Phase.SUCCEEDED
    if status.reason == Reason.SUSPENDED:
        return Phase.SUSPENDED
    return Phase.RUNNING if any(attempt.started_at for attempt in status.attempts) else Phase.PENDING
