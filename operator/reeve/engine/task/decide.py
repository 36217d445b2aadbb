"""The stage table.

Claim key → Resolve → Review → Admit → Run → Validate → Done        Resolve → Supervise | Delegate → Done
failure → retry (Backoff → Claim) | replacement (Admit) | fallback (Resolve) | Escalate (→ Claim) | Done
Revise → Backoff → Claim        Run → Stopping → as a failure        Done waits in Drain for its helpers to end
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from reeve.api.fault import Fault
from reeve.api.fields import earliest
from reeve.api.status import Phase, Reason
from reeve.api.task_status import Stage, TaskStatus
from reeve.engine.conditions import stamped
from reeve.engine.decision import AFTER_A_REFUSAL, Decision, overfull
from reeve.engine.task import (
    admission,
    approval,
    children,
    delegation,
    escalation,
    helpers,
    idempotency,
    notices,
    recovery,
    resolution,
    running,
    stopping,
    supervision,
    trail,
    validation,
)
from reeve.engine.task.context import Context, Progression, TaskSnapshot
from reeve.expressions.evaluator import Evaluator


def _drain(context: Context, status: TaskStatus) -> Progression:
    return Progression(status if helpers.unfinished(context) else status.but(stage=Stage.DONE))


STAGES: dict[Stage, Callable[[Context, TaskStatus], Progression]] = {
    Stage.CLAIM: idempotency.claim,
    Stage.RESOLVE: resolution.resolve,
    Stage.REVIEW: approval.seek,
    Stage.ADMIT: admission.admit,
    Stage.RUN: running.follow,
    Stage.STOPPING: stopping.wait_for_end,
    Stage.BACKOFF: recovery.back_off,
    Stage.VALIDATE: validation.validate,
    Stage.SUPERVISE: supervision.supervise,
    Stage.DELEGATE: delegation.follow,
    Stage.ESCALATE: escalation.consult,
    Stage.DRAIN: _drain,
    Stage.DONE: lambda _, status: Progression(status),
}
# These stop their pod or child first, or have their result already.
SEE_TO_CANCEL_THEMSELVES = (Stage.RUN, Stage.STOPPING, Stage.DELEGATE, Stage.DRAIN, Stage.DONE)


def decide(seen: TaskSnapshot, now: datetime, evaluator: Evaluator) -> Decision[TaskStatus]:
    context, task = Context(seen, now, evaluator), seen.task
    step = _advance(context, helpers.tracked(context, resolution.checked(context, task.status)))
    status = stamped(step.status.but(phase=_phase(step.status)), task.metadata.generation, now)
    if status != task.status:
        status = running.with_job_recorded(context, status)
    wanted = children.wanted(context, trail.trimmed(status))
    return replace(
        wanted,
        patches=(*wanted.patches, *step.patches),
        creations=step.creations,
        key_write=step.key_write,
        notices=notices.about(task, status),
        wake_at=earliest(
            [step.wake_at, now + AFTER_A_REFUSAL if seen.refusal and (step.creations or step.key_write) else None]
        ),
    )


def _advance(context: Context, status: TaskStatus) -> Progression:
    while True:
        step = _run_stage(context, status)
        if _position(step.status) == _position(status):
            return step
        status = step.status


def _run_stage(context: Context, status: TaskStatus) -> Progression:
    if context.spec.cancel and status.stage not in SEE_TO_CANCEL_THEMSELVES:
        # Work that is done goes on record first, or its key would be freed.
        write = idempotency.publication(context, status)
        if write or status.stage is not Stage.VALIDATE or context.spec.validation:
            return Progression(status if write else recovery.cancelled(status), key_write=write)
    if context.seen.is_overfull and status.stage not in SEE_TO_CANCEL_THEMSELVES:
        return Progression(
            recovery.ended(status.but(candidate=None, revision=None), Reason.TOO_LARGE, overfull().message)
        )
    try:
        return STAGES[status.stage](context, status)
    except Fault as fault:
        return Progression(recovery.failed(context, status, fault.reason, fault.message))


def _position(status: TaskStatus) -> tuple[Stage, int]:
    return status.stage, status.counters.fallbacks


def _phase(status: TaskStatus) -> Phase:
    if status.stage is Stage.DONE:
        failure = Phase.CANCELLED if status.reason == Reason.CANCELLED else Phase.FAILED
        return failure if status.reason else Phase.SUCCEEDED
    if status.reason in (Reason.SUSPENDED, Reason.AWAITING_APPROVAL):
        return Phase.SUSPENDED if status.reason == Reason.SUSPENDED else Phase.WAITING
    has_run = (
        status.supervision
        or status.workflow
        or status.outputs
        or any(attempt.started_at for attempt in status.attempts)
    )
    return Phase.RUNNING if has_run else Phase.PENDING
