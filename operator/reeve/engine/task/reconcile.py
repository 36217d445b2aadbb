"""Reconciles a Task by running it through a table of stages.

A Task is a state machine, and `status.stage` is its state. Each stage is a function that takes the context and the
status, and returns a `StageResult`. A stage either moves the Task to another stage, which then runs in the same
reconcile, or stays where it is to wait. The status is passed along, but only the waiting stage's other writes are made,
so a stage that needs a write must wait for it. A stage that raises Fault fails the Task. The phase that users see is
derived from the stage and the reason.

A Task that runs a program goes through these stages, and passes over those that it does not need:

- Claim acquires the idempotency key, or reuses the result that is stored for it.
- Resolve waits for the Worker, and checks it and the input.
- ClaimWorkerKey does what Claim does, for the Worker's own idempotency key.
- Install waits for the packages of `run.requirements`.
- Review waits for people to approve the input.
- Admit waits while the Task is suspended or has no concurrency slot, checks the budget, and adds an attempt. That
  attempt gets a standby pod if one is ready.
- Run follows the attempt's pod. If the pod is disrupted or must be stopped, Stopping waits until it has ended.
- Validate passes the output through rules, a validator and people.
- Drain waits for subtasks to end, and Done follows. Every Task ends this way, whether or not it succeeded.

A Task can also go back:

- A disrupted attempt is replaced: Admit.
- An attempt found its packages missing from the store: Install.
- A failed attempt is retried, or an output is sent back for revision: Backoff, then Claim.
- Reviewers have corrected the input: Claim.
- The retries are used up and there is a fallback Worker: Resolve.
- The Task would fail but has `escalate`: Escalate, then Claim if a person approves.

Other step kinds leave this path at Resolve, through `TaskKind.start`, and may add stages such as Supervise,
Delegate and Wait.
"""

from dataclasses import replace
from datetime import datetime

from reeve.api.data import NULL
from reeve.api.fault import Fault
from reeve.api.schema.fields import earliest
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.task_status import Stage, TaskStatus
from reeve.engine.conditions import with_times_and_conditions
from reeve.engine.decision import Decision, object_too_large
from reeve.engine.kinds import kind_of_task, workers_of_task
from reeve.engine.kinds.interface import TaskKind
from reeve.engine.task import desired_children, events, spec_check
from reeve.engine.task_stages import decision_log, output_schemas, refused_writes, retry, subtasks, transitions
from reeve.engine.task_stages.attempt import admission, environment, resolution, running, stopping
from reeve.engine.task_stages.context import StageFunction, StageResult, TaskContext, TaskSnapshot
from reeve.engine.task_stages.gates import approval, escalation, idempotency, records, validation, worker_key
from reeve.expressions.evaluator import Evaluator


def _resolve(context: TaskContext, status: TaskStatus) -> StageResult:
    task = context.observed.task
    return kind_of_task(task).start(context, resolution.with_workers(context, status, workers_of_task(task)))


def _escalate(context: TaskContext, status: TaskStatus) -> StageResult:
    return escalation.escalate(context, status, kind_of_task(context.observed.task).after_escalation)


def _drain(context: TaskContext, status: TaskStatus) -> StageResult:
    return StageResult(status if subtasks.unfinished(context) else status.but(stage=Stage.DONE))


STAGES: dict[Stage, StageFunction] = {
    Stage.CLAIM: idempotency.claim,
    Stage.RESOLVE: _resolve,
    Stage.CLAIM_WORKER_KEY: worker_key.claim,
    Stage.INSTALL: environment.install,
    Stage.REVIEW: approval.wait_for_approvals,
    Stage.ADMIT: admission.admit,
    Stage.RUN: running.follow,
    Stage.STOPPING: stopping.wait_for_end,
    Stage.BACKOFF: retry.wait_for_retry,
    Stage.VALIDATE: validation.validate,
    Stage.ESCALATE: _escalate,
    Stage.DRAIN: _drain,
    Stage.DONE: lambda _, status: StageResult(status),
}
# A cancel does not end the Task at once in these stages: they must stop a pod first, or have the result already.
STAGES_THAT_HANDLE_CANCEL = (Stage.RUN, Stage.STOPPING, Stage.DRAIN, Stage.DONE)


def decide(observed: TaskSnapshot, now: datetime, evaluator: Evaluator) -> Decision[TaskStatus]:
    """Run the Task's stages as far as they go, and return its new status and the writes that follow from it."""
    context, task = TaskContext.of(observed, now, evaluator), observed.task
    result = _advance(context, subtasks.record_in_status(context, spec_check.check_once(context, task.status)))
    status = with_times_and_conditions(
        result.status.but(phase=_phase(kind_of_task(task), result.status)), task.metadata.generation, now
    )
    if status != task.status:
        status = running.with_job_recorded(context, status)
    decision = desired_children.desired(context, decision_log.trimmed(status))
    return replace(
        decision,
        patches=(*decision.patches, *result.patches),
        deletions=(*decision.deletions, *result.deletions),
        creations=() if observed.ancestry.halts() else result.creations,
        record_write=result.record_write,
        needs_room=result.needs_room,
        events=events.for_change(task, status),
        wake_at=earliest([result.wake_at, decision.wake_at]),
    )


def _advance(context: TaskContext, status: TaskStatus) -> StageResult:
    """Run stage after stage until one waits, and return that stage's result."""
    while True:
        result = _run_stage(context, status)
        # The context has the input as the stored status corrects it, so a new correction must be stored first.
        if _position(result.status) == _position(status) or result.status.correction != status.correction:
            return result
        status = result.status


def _run_stage(context: TaskContext, status: TaskStatus) -> StageResult:
    """Run the current stage, unless the Task must end because it is cancelled or too large to store."""
    kind = kind_of_task(context.observed.task)
    can_end_at_once = status.stage not in (*STAGES_THAT_HANDLE_CANCEL, *kind.stages_that_handle_cancel)
    if context.spec.cancel and can_end_at_once:
        # Store a finished result in the IdempotencyRecord first, or the key would be released and the work repeated.
        if write := records.publish_result(context, status):
            return refused_writes.write_record(context, status, write)
        if status.stage is not Stage.VALIDATE or context.spec.validation:
            return StageResult(transitions.cancelled(status))
    if context.observed.is_too_large and can_end_at_once:
        return StageResult(
            transitions.ended(status.but(candidate=None, revision=None), Reason.TOO_LARGE, object_too_large().message)
        )
    try:
        result = (kind.stages.get(status.stage) or STAGES[status.stage])(context, status)
        if result.status.stage is Stage.DRAIN and status.stage is not Stage.DRAIN and not result.status.reason:
            status = result.status.but(stage=status.stage, output=None)
            output_schemas.check_batch(context, result.status.output or NULL)
        return result
    except Fault as fault:
        return StageResult(transitions.failed(context, status, fault.reason, fault.message))


def _position(status: TaskStatus) -> tuple[Stage, int]:
    """Return what changes when a Task moves on. A fallback counts too, since it can lead from Resolve to Resolve."""
    return status.stage, status.counters.fallbacks


def _phase(kind: TaskKind, status: TaskStatus) -> Phase:
    if status.stage is Stage.DONE:
        failure = Phase.CANCELLED if status.reason == Reason.CANCELLED else Phase.FAILED
        return failure if status.reason else Phase.SUCCEEDED
    if status.reason in (Reason.SUSPENDED, Reason.AWAITING_APPROVAL):
        return Phase.SUSPENDED if status.reason == Reason.SUSPENDED else Phase.WAITING
    return Phase.RUNNING if kind.is_running(status) else Phase.PENDING
