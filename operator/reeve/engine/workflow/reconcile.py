"""Reconciles one Workflow. `decide` is the entry point, and `_reconcile` has the main sequence.

A Workflow accepts its spec, runs its steps until there is an ending, unwinds, and then rests until an edit or a resume
reopens it. A Fault that reaches `decide`, such as an invalid spec or a refused edit, holds the Workflow. The docstring
of `lifecycle` defines these terms.
"""

from dataclasses import replace
from datetime import datetime

from reeve.api import names
from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.schema.fields import earliest
from reeve.api.text import clip
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.workflow_status import Ending, WorkflowStatus
from reeve.engine import children, controls, pods
from reeve.engine.conditions import with_times_and_conditions
from reeve.engine.decision import Decision, Deletion, Patch, object_too_large
from reeve.engine.kinds import kind_of_task
from reeve.engine.refusal import Verb
from reeve.engine.workflow import events, from_template, lookahead, summary
from reeve.engine.workflow.context import WorkflowContext, WorkflowSnapshot
from reeve.engine.workflow.lifecycle import compensation, edits, forward, old_turns, queueing, retention, signalling
from reeve.engine.workflow.lifecycle.ending import final_result, is_suspended, unwind
from reeve.engine.workflow.memo import WorkflowMemo
from reeve.engine.workflow.steps import early_create, item_status
from reeve.engine.workflow.steps.scheduling import StepUpdates
from reeve.expressions.evaluator import Evaluator

# The reasons that an ending has when the steps succeeded but `spec.output` could not be produced.
OUTPUT_FAILURE_REASONS = (Reason.EXPRESSION_ERROR, Reason.INVALID_OUTPUT, Reason.TOO_LARGE)


def decide(
    observed: WorkflowSnapshot, now: datetime, evaluator: Evaluator, memo: WorkflowMemo | None = None
) -> Decision[WorkflowStatus]:
    """Return the Workflow's next status, the children to create, patch or delete, and when to reconcile again.

    Raises NeedsLiveRead if the decision depends on a Task being gone, and only the cache says so. Raises
    NeedsReceiver if the Workflow needs a key for its callbacks.
    """
    before = observed.workflow.status
    if not observed.is_on_record:
        return Decision(before)
    observed = replace(
        observed,
        workflow=from_template.with_template(observed.workflow, None if observed.is_too_large else observed.template),
    )
    context = WorkflowContext(observed, now, evaluator, memo or WorkflowMemo())
    status = observed.workflow.status.but(usage=observed.spent_below.at_least(before.usage))
    status = status if before.conditions else status.but(first_version=observed.workflow.metadata.version)
    try:
        decision, is_held = _reconcile(context, status), False
    except Fault as fault:
        is_held = before.accepted_generation is not None
        # Keep the earlier copy of the template, so that reverting the edit, or cancelling, finds the spec that ran.
        decision = _hold(context, status.but(template=before.template) if is_held else status, fault)
    status = _with_end_recorded(context, with_times_and_conditions(decision.status, context.generation, now), is_held)
    status = signalling.with_signals_counted(context, queueing.settled(status))
    # A held Workflow shows as Failed but can still go on, so retention does not apply to it.
    if status.phase.ended and not (context.unfinished or is_held):
        decision = retention.clean_up(context, status)
        status = decision.status
    obsolete_patches = [] if decision.deletions else forward.supersede_obsolete(context, status.records, ended=True)
    decision = replace(
        decision,
        status=status,
        patches=(*decision.patches, *obsolete_patches),
        events=events.for_change(before, status),
    )
    decision = _with_orphans_stopped(context, _with_late_tasks_deleted(context, decision))
    decision = replace(old_turns.with_old_turns_removed(context, decision), lookahead=lookahead.of(context, decision))
    return replace(decision, status=before, events=()) if early_create.applies(context, before, decision) else decision


def _with_end_recorded(context: WorkflowContext, status: WorkflowStatus, is_held: bool) -> WorkflowStatus:
    """Count a new end in `status.endings`, and set `status.undoable` on a child Workflow."""
    workflow = context.observed.workflow
    if status.phase.ended and not workflow.status.phase.ended:
        status = status.but(endings=(status.endings or 0) + 1)
    if workflow.metadata.workflow_uid and not workflow.is_at_rest:
        status = status.but(undoable=(status.phase.ended and _has_effects_to_undo(context, status, is_held)) or None)
    return status


def _has_effects_to_undo(context: WorkflowContext, status: WorkflowStatus, is_held: bool) -> bool:
    """True if an ended child Workflow has steps that compensating its parent would have to undo."""
    records = status.records
    if is_held or status.accepted_generation != context.generation:
        # There is no accepted graph to consult, so go by the records alone.
        undone = (record.compensation and record.compensation.phase is Phase.SUCCEEDED for record in status.steps)
        return any(record.guarded and not done for record, done in zip(status.steps, undone, strict=True))
    if status.ending and status.ending.phase is Phase.SUCCEEDED:
        return any(compensation.has_work_to_undo(context, node, records[node.name]) for node in context.graph.steps)
    return bool(compensation.failures(records))


def _reconcile(context: WorkflowContext, status: WorkflowStatus) -> Decision[WorkflowStatus]:
    """Accept the spec, then run the steps or unwind. Raise Fault to hold the Workflow."""
    if status.closed_at:
        return Decision(status)
    if context.observed.is_too_large:
        raise object_too_large()
    if from_template.is_template_missing(context.observed.workflow):
        return _wait_for_template(context, status)
    if result := edits.standing_result(context.observed.workflow):
        return Decision(summary.finished(status, result))
    try:
        context = signalling.with_callback_key(context)
    except Fault as fault:
        if fault.reason != Reason.RECEIVER_NOT_FOUND or context.spec.cancel:
            raise
        return _hold_as_pending(context, status, fault, context.now + signalling.LOOK_AGAIN)
    status = status.but(callbacks=context.observed.workflow.status.callbacks)
    status = queueing.after_edit(context, status, edits.accept(context, status))
    if status.is_queued and status.ending and status.ending.final and (ending := forward.cancellation_of(context)):
        return Decision(queueing.turned_away(status, ending))
    if status.ending is None and not queueing.has_slot(status):
        status, may_go_on = queueing.take_slot(context, status)
        if not may_go_on:
            return Decision(status)
    if status.ending is None:
        status, updates = _go_forward(context, status, None)
        if status.ending is None:
            return _under_way(context, status, updates, None)
    return _after_ending(context, status)


def _wait_for_template(context: WorkflowContext, status: WorkflowStatus) -> Decision[WorkflowStatus]:
    """Hold the Workflow until its WorkflowTemplate exists, but show it as Pending and not as Failed."""
    status, until = from_template.waiting(context.observed.workflow, context.observed.template, status, context.now)
    return _hold_as_pending(context, status, Fault(status.reason or "", status.message or ""), until)


def _hold_as_pending(
    context: WorkflowContext, status: WorkflowStatus, fault: Fault, until: datetime | None
) -> Decision[WorkflowStatus]:
    held = _hold(context, status, fault)
    return replace(held, status=held.status.but(phase=Phase.PENDING), wake_at=earliest([until, held.wake_at]))


def _go_forward(
    context: WorkflowContext, status: WorkflowStatus, earlier: Ending | None
) -> tuple[WorkflowStatus, StepUpdates]:
    status, updates = forward.advance(context, status, earlier)
    return summary.with_records(status, updates.records), updates


def _after_ending(context: WorkflowContext, status: WorkflowStatus) -> Decision[WorkflowStatus]:
    """Unwind a Workflow that has an ending. Once that is done, finish or reopen the Workflow."""
    ending = status.ending
    assert ending
    if ending.final is None:
        updates, activity = unwind(context, ending, forward.records_of(context, status))
        # A finished run has no slot, and needs one to retry a compensation, to be undone, or for a new `finally` step.
        had_finished = context.observed.workflow.status.phase.ended
        if activity and (status.concurrency or had_finished) and not queueing.has_slot(status):
            status, may_go_on = queueing.take_slot(context, status, only_to_unwind=True)
            if not may_go_on:
                return Decision(status)
        status = summary.with_records(status, updates.records)
        if activity or updates.wake_at:
            return _under_way(context, status, updates, activity)
        ending = ending.but(final=final_result(context, ending, updates.records))
    assert ending.final
    if not edits.should_reopen(context, status, ending):
        return Decision(summary.finished(status.but(ending=ending.but(resumed=None)), ending.final))
    return _reopen(context, status, ending)


def _reopen(context: WorkflowContext, status: WorkflowStatus, earlier: Ending) -> Decision[WorkflowStatus]:
    """Evaluate the steps of an ended Workflow again, and start a new round unless the earlier ending still stands."""
    reopened, updates = _go_forward(context, edits.reopened(context, status, earlier), earlier)
    if earlier.phase is Phase.SUCCEEDED and reopened.ending and reopened.ending.reason in OUTPUT_FAILURE_REASONS:
        # Only `output` is at fault, which is no reason to undo the steps.
        raise Fault(reopened.ending.reason, reopened.ending.message or "")
    if reopened.ending and reopened.ending.phase is earlier.phase and not edits.is_sealed(status):
        # No step had to run, so this is still the same ending, and `finally` does not run again.
        return _after_ending(context, reopened.but(started_at=status.started_at))
    status, may_go_on = queueing.take_slot(context, status.but(ending=earlier))
    if not may_go_on:
        return Decision(status)
    reopened = edits.next_round(context, reopened.but(concurrency=status.concurrency))
    return (
        _after_ending(context, reopened)
        if reopened.ending
        else _under_way(context, reopened.but(output=None), updates, None)
    )


def _under_way(
    context: WorkflowContext, status: WorkflowStatus, updates: StepUpdates, activity: Reason | None
) -> Decision[WorkflowStatus]:
    """Return the decision for a Workflow that has not finished, passing on suspend and resume to its Tasks.

    `activity` is the stage of unwinding, or None while the main steps run or their last pods exit.
    """
    suspended = is_suspended(context, status.ending)
    refusal = updates.refusal or context.observed.refusal(Verb.CHANGE, Kind.TASK, Kind.WORKFLOW, Kind.POD)
    phases = {task.status.phase for task in context.unfinished}
    waiting = phases == {Phase.WAITING} and not (updates.creations or updates.wake_at)
    patched_uids = {patch.target.uid for patch in updates.patches}
    unpatched = [task for task in context.unfinished if task.metadata.uid not in patched_uids]
    deadline = None if status.ending or forward.is_overdue(context, status) else forward.deadline(context, status)
    return Decision(
        summary.under_way(status, activity, refusal, suspended=suspended, waiting=waiting),
        patches=(
            *updates.patches,
            *controls.pass_on_suspend(unpatched, suspended),
            *(patch for task in unpatched for patch in kind_of_task(task).pass_on_resumes(task, status.resumes)),
        ),
        creations=tuple(updates.creations),
        wake_at=earliest([deadline, updates.wake_at]),
    )


def _hold(context: WorkflowContext, status: WorkflowStatus, fault: Fault) -> Decision[WorkflowStatus]:
    """Show the Workflow as Failed because of the fault, and suspend its unfinished Tasks.

    Nothing is started or undone, so reverting the edit lets the Workflow carry on where it was.
    """
    if status.is_queued and status.ending is None and (ending := forward.cancellation_of(context)):
        return Decision(queueing.turned_away(status, ending))
    status = status.but(phase=Phase.FAILED, reason=fault.reason, message=clip(fault.message))
    status = status.but(steps=tuple(item_status.with_updated_ledgers(record, context) for record in status.steps))
    if status.ending is None and status.accepted_generation is not None:
        status = status.but(ending=forward.interruption_of(context, status))
    patches: list[Patch] = []
    for task in context.unfinished:
        # Cancelling and timing out stop steps at once. Compensation and `finally` wait for a valid spec.
        # Their Tasks, which are the unbudgeted ones, are only suspended.
        if task.spec.cancel or (status.ending and names.UNBUDGETED not in task.metadata.annotations):
            patches += controls.cancel([task])
        # A Task that was created early cannot be recorded without a valid spec. It would wait, and meanwhile
        # keep its concurrency slot or idempotency key.
        elif item_status.was_created_early(item_status.record_of(task, status)):
            patches.append(children.supersede(task))
        else:
            patches += controls.pass_on_suspend([task], suspend=True)
    overdue = status.ending is not None or forward.is_overdue(context, status)
    return Decision(status, patches=tuple(patches), wake_at=None if overdue else forward.deadline(context, status))


def _with_late_tasks_deleted(context: WorkflowContext, decision: Decision[WorkflowStatus]) -> Decision[WorkflowStatus]:
    """Add to the decision the deletion of Tasks that appeared after their step had ended. They have started nothing."""
    late = (
        Deletion(Kind.TASK, task.metadata)
        for task in context.unfinished
        if not task.metadata.deleting and item_status.is_too_late(task, item_status.record_of(task, decision.status))
    )
    return replace(decision, deletions=(*decision.deletions, *late))


def _with_orphans_stopped(context: WorkflowContext, decision: Decision[WorkflowStatus]) -> Decision[WorkflowStatus]:
    """Add to the decision what stops the Jobs, pods and child Workflows of deleted Tasks.

    Garbage collection also deletes the Jobs, unless the Task was deleted with --cascade=orphan.
    """
    jobs, lingering, workflows = context.orphans
    if not any(context.orphans):
        return decision
    context.observed.require_live_read(Kind.TASK)
    return replace(
        decision,
        deletions=(
            *decision.deletions,
            *(Deletion(Kind.JOB, job.metadata) for job in jobs if not job.metadata.deleting),
        ),
        patches=(
            *decision.patches,
            *(pods.stop_patch(pod) for pod in lingering if pods.can_be_stopped(pod)),
            *controls.cancel(workflows),
        ),
        wake_at=earliest([decision.wake_at, *map(pods.orphan_deadline, lingering)]),
    )
