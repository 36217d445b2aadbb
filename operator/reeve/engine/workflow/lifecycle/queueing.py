"""Applies `spec.concurrency` to one Workflow: it queues, takes a slot, and releases the slot when it has finished.

A run first stores its place as Queued, which tells the other runs of the key about it. Its next reconcile gets an
`Admission`.

A run that leaves the queue without a slot runs nothing at all, since even `finally` would overlap with the holder.
"""

from reeve.api.fault import Fault
from reeve.api.text import clip, quote
from reeve.api.v1alpha1.concurrency import Place, PlaceState
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.workflow_status import Ending, Result, WorkflowStatus
from reeve.engine.workflow import summary
from reeve.engine.workflow.context import WorkflowContext
from reeve.engine.workflow.lifecycle import edits, forward

UNDER_WAY = (PlaceState.HOLDING, PlaceState.SHARED)


def has_slot(status: WorkflowStatus) -> bool:
    return status.concurrency is not None and status.concurrency.state in UNDER_WAY


def _new_place(context: WorkflowContext, key: str, state: PlaceState) -> Place:
    """Return a place at the back of the queue or, for a new Workflow, in the order of creation."""
    workflow, asked = context.observed.workflow, context.spec.concurrency
    assert asked
    is_new = workflow.status.accepted_generation is None and not workflow.status.phase.ended
    return Place(
        key=key,
        limit=asked.limit or 1,
        policy=asked.policy or "Queue",
        state=PlaceState.SHARED if key in context.observed.ancestry.concurrency_keys else state,
        # Whole seconds, like a creationTimestamp.
        queued_at=(is_new and workflow.metadata.created_at) or context.now.replace(microsecond=0),
        order=(is_new and workflow.status.first_version) or workflow.metadata.version,
    )


def after_edit(context: WorkflowContext, before: WorkflowStatus, status: WorkflowStatus) -> WorkflowStatus:
    """Return the accepted status with an edit of `concurrency` applied, if the run's steps are under way.

    Raises Fault if the edit gives the run another key, unless `spec.resumes` rose too.
    """
    is_edited = before.accepted_generation not in (None, context.generation)
    if not is_edited or before.ending or before.is_queued:
        return status
    key, place = context.graph.concurrency_key, before.concurrency
    if place and context.spec.cancel:
        return status
    if key is None:
        return status.but(concurrency=None)
    if place and place.key != key and not edits.is_resumed(context.spec, before):
        raise Fault(
            Reason.EDIT_REFUSED,
            f"the run holds the concurrency key {quote(place.key)}, and this edit would make it {quote(key)}; "
            "revert the edit, or raise spec.resumes to move it there whatever that key's limit",
        )
    new = _new_place(context, key, PlaceState.HOLDING)
    return status.but(concurrency=new.but(queued_at=place.queued_at, order=place.order) if place else new)


def take_slot(
    context: WorkflowContext, status: WorkflowStatus, *, only_to_unwind: bool = False
) -> tuple[WorkflowStatus, bool]:
    """Ask for a slot. Return the status, and True if the run may go on; if not, that status is the one to store.

    A run that needs the slot `only_to_unwind` waits whatever its policy, because its compensation is still owed.
    """
    stored, admission = status.concurrency if status.is_queued else None, context.observed.admission
    key = context.graph.concurrency_key
    if key is None:
        return status.but(concurrency=None, started_at=status.started_at or context.now), True
    place = _new_place(context, key, PlaceState.QUEUED)
    if place.state is PlaceState.SHARED:
        return status.but(concurrency=place, started_at=status.started_at or context.now), True
    place = place.but(policy="Queue") if only_to_unwind else place
    if stored:
        place = place.but(queued_at=stored.queued_at, order=stored.order)
    status = status.but(concurrency=place)
    if not only_to_unwind and (ending := forward.cancellation_of(context)):
        return turned_away(status, ending), False
    # The turn was worked out from the stored place, so it says nothing about a place that an edit has changed.
    if stored is None or stored.but(waiting_for=None) != place:
        return _waiting(status, place), False
    if admission.may_start:
        return status.but(concurrency=place.but(state=PlaceState.HOLDING), started_at=context.now), True
    if admission.behind and place.policy == "Forbid":
        message = f"{_rule(place)}, and {', '.join(admission.behind)} came first; raise spec.resumes to try again"
        refused = Ending(
            phase=Phase.FAILED,
            reason=Reason.CONCURRENCY_FORBIDDEN,
            message=clip(message),
            generation=context.generation,
        )
        return turned_away(status, refused), False
    return _waiting(status, place.but(waiting_for=admission.behind or None)), False


def _rule(place: Place) -> str:
    return f"the concurrency key {quote(place.key)} allows {place.limit} run{'s' * (place.limit != 1)} at a time"


def _waiting(status: WorkflowStatus, place: Place) -> WorkflowStatus:
    ahead = ", ".join(place.waiting_for or ["its turn"])
    message = clip(f"{_rule(place)}; waiting for {ahead}")
    return status.but(concurrency=place, phase=Phase.PENDING, reason=Reason.QUEUED, message=message)


def turned_away(status: WorkflowStatus, ending: Ending) -> WorkflowStatus:
    """Return the final status of a run that leaves the queue without having started."""
    result = Result(phase=ending.phase, reason=ending.reason, message=ending.message)
    skipped = {"phase": Phase.SKIPPED, "reason": Reason.NOT_REACHED, "message": "the workflow never left its queue"}
    records = {step.name: step if step.phase.ended else step.but(**skipped) for step in status.steps}
    status = summary.with_records(status, records).but(ending=ending.but(final=result), output=None)
    return summary.finished(status, result)


def settled(status: WorkflowStatus) -> WorkflowStatus:
    """Return the status with its slot released if the run has finished, or with its clock stopped while it queues."""
    if status.concurrency and status.phase.ended and status.ending and status.ending.final:
        return status.but(concurrency=status.concurrency.but(state=PlaceState.RELEASED, waiting_for=None))
    return status.but(started_at=None) if status.is_queued else status
