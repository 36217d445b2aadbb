"""Accepts or refuses edits to a Workflow, and works out what an edit or a resume starts again.

`accept` handles each new generation. It refuses an edit that could repeat or drop a guarded step, unless `spec.resumes`
rose too; `guarded_conflicts` finds those steps. If the Workflow has ended, `should_reopen` says whether it starts
again, and `reopened` resets its steps.

Which steps an accepted edit reruns is not decided here. That follows from their identities, in `steps/identity.py`.
"""

from reeve.api import names
from reeve.api.fault import Fault
from reeve.api.text import quote
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.workflow import Workflow, WorkflowSpec
from reeve.api.v1alpha1.workflow_status import Ending, Result, StepStatus, WorkflowStatus
from reeve.engine import children, ranges
from reeve.engine.kinds import kind_of_task
from reeve.engine.workflow.context import WorkflowContext
from reeve.engine.workflow.lifecycle import compensation, forward
from reeve.engine.workflow.steps import item_status, loops, reruns, task_step
from reeve.engine.workflow.steps.state import StepState
from reeve.engine.workflow.steps.walk import walk
from reeve.engine.workflow.task_index import StepTasks

# These hold until the next edit, even if their cause has passed.
STANDING_REFUSALS = (Reason.EDIT_REFUSED, Reason.RECEIVER_NOT_FOUND)


def is_resumed(spec: WorkflowSpec, status: WorkflowStatus) -> bool:
    """True if `spec.resumes` has risen since the operator last acted on it, and the Workflow is not cancelled."""
    return (spec.resumes or 0) > status.resumes and not spec.cancel


def is_told_to_undo(spec: WorkflowSpec, status: WorkflowStatus) -> bool:
    """True if the parent Workflow has raised `spec.undo` since the operator last acted on it."""
    return (spec.undo or 0) > (status.undone or 0)


def standing_result(workflow: Workflow) -> Result | None:
    """Return the final result if the Workflow has finished and nothing in its spec can reopen it, or else None."""
    spec, status = workflow.spec, workflow.status
    if status.ending is None or status.is_queued or is_resumed(spec, status) or is_told_to_undo(spec, status):
        return None
    is_unchanged = status.accepted_generation == workflow.metadata.generation
    return status.ending.final if is_unchanged or is_sealed(status) or spec.cancel else None


def is_sealed(status: WorkflowStatus) -> bool:
    """True if the Workflow was cancelled or has compensated a step, so that only `spec.resumes` reopens it."""
    cancelled = status.ending is not None and status.ending.phase is Phase.CANCELLED
    return cancelled or any(record.compensation for record in status.steps)


def accept(context: WorkflowContext, status: WorkflowStatus) -> WorkflowStatus:
    """Return the status with the current generation accepted, acting on any resume or undo that it asks for.

    Raises Fault if the spec is invalid or the edit is refused.
    """
    if status.accepted_generation == context.generation:
        return status
    if context.observed.workflow.is_at_rest and (status.reason in STANDING_REFUSALS or context.spec.template):
        raise Fault(status.reason or "", status.message or "")
    graph = context.graph
    if status.accepted_generation is None:
        status = status.but(started_at=context.now)
    elif is_resumed(context.spec, status):
        status = _resumed(context, status.but(undone=None))
    elif is_told_to_undo(context.spec, status):
        status = _undoing(context, status.but(undone=context.spec.undo))
    elif not (status.ending and status.ending.resumed):
        _refuse_guarded_conflicts(context, status)
    # A resume that is asked for while `cancel` is set takes effect when `cancel` is removed.
    defer_resume = context.spec.cancel and status.accepted_generation is not None
    records = forward.records_of(context, status)
    return status.but(
        accepted_generation=context.generation,
        resumes=status.resumes if defer_resume else max(status.resumes, context.spec.resumes or 0),
        reruns=reruns.counters(context) or None,
        steps=tuple(records[name] for name in graph.names),
    )


def _resumed(context: WorkflowContext, status: WorkflowStatus) -> WorkflowStatus:
    """Act on a resume: retry the failed steps now or, if there is an ending, mark it to be reopened after unwinding."""
    if status.ending is None:
        return status.but(steps=tuple(_restarted(context, record) for record in status.steps))
    # A failed compensation is retried first: until it succeeds, its step can be neither kept nor run again.
    steps = tuple(map(compensation.retry_failed, status.steps))
    retries_compensation = steps != status.steps
    return status.but(
        steps=steps, ending=status.ending.but(resumed=True, final=None if retries_compensation else status.ending.final)
    )


def _undoing(context: WorkflowContext, status: WorkflowStatus) -> WorkflowStatus:
    """Act on `spec.undo`, which a parent Workflow sets, along with `cancel`, to compensate this child.

    A child that had succeeded gets a Cancelled ending, which compensates its steps. An `undo` above 1 means that a
    person has asked to try again.
    """
    if status.ending and status.ending.phase is Phase.SUCCEEDED:
        ending = Ending(
            phase=Phase.CANCELLED,
            reason=Reason.CANCELLED,
            message="undone by its parent",
            generation=context.generation,
        )
        return next_round(context, status).but(ending=ending, output=None)
    return _resumed(context, status) if status.ending and status.undone != 1 else status


def next_round(context: WorkflowContext, status: WorkflowStatus) -> WorkflowStatus:
    """Start a new round, and reset the `finally` steps so that they run again."""
    finally_names, number = {node.name for node in context.graph.finally_steps}, status.round + 1
    steps = tuple(
        reset_to_new_epoch(record, number) if record.name in finally_names else record for record in status.steps
    )
    return status.but(round=number, steps=steps)


def _restarted(context: WorkflowContext, record: StepStatus) -> StepStatus:
    """Return the record set back to Pending, with its failed items to be retried, if it has failures to retry."""
    node = context.graph.nodes.get(record.name)
    if record.phase in (Phase.SUCCEEDED, Phase.SKIPPED) or (node and task_step.keeps_its_failures(node, record)):
        return record
    if not (record.phase.ended or record.ledger.failed):
        return record
    return record.but(
        phase=Phase.PENDING, reason=None, message=None, basis=None, ledger=item_status.retry_failed(record.ledger)
    )


def should_reopen(context: WorkflowContext, status: WorkflowStatus, ending: Ending) -> bool:
    """True if a resume or an edit starts an ended Workflow again.

    A resume does so unless a compensation has failed. An edit does so unless the Workflow is sealed; after a timeout,
    the edit must also change the timeout, the input or a main step. Nothing does so while `spec.cancel` is set.
    """
    if context.spec.cancel:
        return False
    if ending.resumed:
        return not compensation.failures(status.records)
    if ending.generation == context.generation or is_sealed(status):
        return False
    return ending.reason != Reason.TIMED_OUT or ending.basis != forward.timeout_basis(context)


def reopened(context: WorkflowContext, status: WorkflowStatus, ending: Ending) -> WorkflowStatus:
    """Return the status with its ending cleared, its timeout restarted, and its steps ready to be evaluated again.

    Compensated steps start from scratch. A resume retries every failed or cancelled step. Without a resume, only the
    steps that a timeout or the size limit stopped are retried here.
    """

    def reopen_step(record: StepStatus) -> StepStatus:
        if record.compensation:
            return reset_to_new_epoch(record, status.round + 1)
        stopped = record.phase is Phase.CANCELLED and record.reason in (Reason.TIMED_OUT, Reason.TOO_LARGE)
        unreached = record.reason == Reason.NOT_REACHED
        record = record.but(phase=Phase.PENDING, reason=None, message=None) if unreached else record
        return _restarted(context, record) if ending.resumed or stopped else record

    return status.but(ending=None, started_at=context.now, steps=tuple(map(reopen_step, status.steps)))


def reset_to_new_epoch(record: StepStatus, epoch: int) -> StepStatus:
    """Return a blank record for the step in a new epoch, which makes its existing Tasks void.

    The epoch changes all the step's work keys, so no Task, checkpoint or idempotency key is carried over.
    """
    return StepStatus(
        name=record.name,
        ledger=item_status.emptied(record.ledger).but(epoch=epoch, undone_through=record.ledger.run or None),
    )


def _refuse_guarded_conflicts(context: WorkflowContext, status: WorkflowStatus) -> None:
    """Raise an EditRefused Fault for the first guarded step that the edit conflicts with, if there is any."""
    for name, conflict in guarded_conflicts(context, status).items():
        raise Fault(
            Reason.EDIT_REFUSED,
            f"step {quote(name)} has started and has `compensate` or an atMostOnce Worker, and this edit "
            f"would {conflict} it; revert the edit, or raise spec.resumes to accept that",
        )


def guarded_conflicts(context: WorkflowContext, status: WorkflowStatus) -> dict[str, str]:
    """Return the guarded steps that the current spec conflicts with, each with words for what it would do to them.

    The steps are walked as if the edit had been accepted, and the new states are compared with the stored records.
    """
    guarded = [
        record
        for record in status.steps
        if record.basis and (record.guarded or task_step.is_guarded(None, record, context.tasks_of(record.name)))
    ]
    if not guarded:
        return {}
    ending = status.ending
    after = reopened(context, status, ending) if ending and should_reopen(context, status, ending) else status
    states = forward.walk_main_steps(context, forward.records_of(context, after))
    if ending:
        states |= walk(context, context.graph.finally_steps, forward.records_of(context, status), ending)
    found = {
        record.name: _conflict(record, states[record.name], context.tasks_of(record.name))
        if record.name in states
        else "drop"
        for record in guarded
    }
    return {name: conflict for name, conflict in found.items() if conflict}


def _conflict(before: StepStatus, after: StepState, step_tasks: StepTasks) -> str | None:
    """Return the words that complete "this edit would ... it" for a guarded step, or None if the step is unaffected."""
    if after.waiting:
        return "change a step before it, and so might repeat"
    safe = {index: task for index, task in step_tasks.current.items() if kind_of_task(task).is_safe_to_continue(task)}
    # An item's older Tasks have been continued already.
    harmless = {task.metadata.uid for task in step_tasks.not_superseded if children.item_of(task) in safe}
    marks = {patch.target.uid: patch.body["metadata"]["annotations"].get(names.SUPERSEDED) for patch in after.patches}
    superseded = any(mark and not (mark == children.CONTINUED and uid in harmless) for uid, mark in marks.items())
    # A loop that failed after a turn that succeeded goes on with another turn, and repeats none.
    failed = ranges.parse(before.ledger.failed) - loops.between_turns(before.ledger, step_tasks)
    failed |= {index for index, task in step_tasks.current.items() if children.has_failed(task)}
    retried = bool(failed - safe.keys()) and (bool(after.patches) or after.record.ledger.run != before.ledger.run)
    # With a Task deleted, there is no telling whether the new plan would keep its work.
    deleted_items = ranges.parse(before.ledger.created) - set(step_tasks.current)
    if superseded or retried or (deleted_items and after.record.ledger.identity != before.ledger.identity):
        return "stop, repeat or skip"
    fails_to_evaluate = after.record.phase is Phase.FAILED and not after.record.ledger.failed
    return "break" if fails_to_evaluate and before.phase is not Phase.FAILED else None
