"""Sets the fields of a Workflow's status that `kubectl get` shows: phase, reason, message and progress."""

from reeve.api.text import clip, quote
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.workflow_status import Result, WorkflowStatus
from reeve.engine.controls import WHILE_SUSPENDED
from reeve.engine.refusal import Refusal, Verb
from reeve.engine.workflow.context import Records

ACTIVITIES = {
    Reason.STOPPING: "stopping its steps",
    Reason.COMPENSATING: "undoing its steps",
    Reason.FINALIZING: "running finally",
}


def with_records(status: WorkflowStatus, records: Records) -> WorkflowStatus:
    """Return the status with these step records, and with `progress` counted from them."""
    steps = tuple(records.values())
    progress = f"{sum(step.phase.ended for step in steps)}/{len(steps)}"
    if item_counts := [step.items for step in steps if step.items and step.phase is Phase.RUNNING]:
        done, total = (
            sum(items.succeeded + items.failed for items in item_counts),
            sum(items.total for items in item_counts),
        )
        are_batches = all(step.ledger.batches for step in steps if step.items and step.phase is Phase.RUNNING)
        progress += f" ({done}/{total} {'batches' if are_batches else 'items'})"
    return status.but(steps=steps, progress=progress)


def finished(status: WorkflowStatus, result: Result) -> WorkflowStatus:
    """Return the status with the phase, reason and message of the final result."""
    return status.but(phase=result.phase, reason=result.reason, message=result.message)


def under_way(
    status: WorkflowStatus, activity: Reason | None, refusal: Refusal | None, *, suspended: bool, waiting: bool
) -> WorkflowStatus:
    """Return the status with the phase, reason and message of a Workflow that has not finished.

    The reason is the first of these that applies: the Workflow is suspended, the API server refused a write,
    the Workflow is unwinding (`activity`), or a step is held up. Set `waiting` if all Tasks wait for people.
    """
    status = status.but(phase=Phase.WAITING if waiting else Phase.RUNNING, reason=None, message=None)
    if suspended:
        message = f"not all of its Tasks are suspended: {refusal.message}" if refusal else WHILE_SUSPENDED
        return status.but(phase=Phase.SUSPENDED, reason=Reason.SUSPENDED, message=message)
    if refusal and refusal.writes.verb is Verb.CREATE:
        return status.but(reason=refusal.reason, message=f"step {quote(refusal.writes.group)}: {refusal.message}")
    if refusal:
        return status.but(reason=Reason.WRITE_REFUSED, message=refusal.message)
    held_up = min(
        (
            (step.name, work)
            for step in status.steps
            for work in (step, step.compensation)
            if work and work.reason and not work.phase.ended
        ),
        # A step that is only waiting its time must not hide one that needs somebody's attention.
        key=lambda found: found[1].reason in (Reason.SLEEPING, Reason.AWAITING_SIGNAL),
        default=None,
    )
    cause = clip(f"step {quote(held_up[0])}: {held_up[1].message}") if held_up else None
    if activity:
        detail = cause or (status.ending.message if status.ending else None)
        return status.but(reason=activity, message=ACTIVITIES[activity] + (f"; {detail}" if detail else ""))
    return status.but(reason=held_up[1].reason, message=cause) if held_up else status
