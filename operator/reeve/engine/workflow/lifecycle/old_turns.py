"""Deletes the turns of a loop that nothing needs any more, so that a long loop stays as cheap as a short one.

A turn is kept while the next one could have to start again from its output, and for as long as it may have to be
undone. What the others spent is first added to `status.removedTurns`, so that a new operator process still counts it.
"""

from collections.abc import Iterator
from dataclasses import replace

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.repeat import RemovedTurns
from reeve.api.v1alpha1.status import Usage
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow import Workflow
from reeve.api.v1alpha1.workflow_status import StepStatus, WorkflowStatus
from reeve.engine import children, ranges
from reeve.engine.decision import Decision, Deletion
from reeve.engine.workflow.context import WorkflowContext
from reeve.engine.workflow.steps import turn_numbers

MOST_AT_ONCE = 100


def spent_by(removed: Task | Workflow) -> Usage:
    """Return what deleting the object takes out of the count. A template step's Task only mirrors its child."""
    return Usage() if isinstance(removed, Task) and removed.spec.template else removed.status.usage


def with_old_turns_removed(context: WorkflowContext, decision: Decision[WorkflowStatus]) -> Decision[WorkflowStatus]:
    """Add the old turns to the status's account, and their deletion to the decision."""
    status, observed = decision.status, context.observed
    loops = [record for record in status.steps if record.ledger.turns]
    if status.closed_at or not (loops or status.removed_turns):
        return decision
    account = status.removed_turns or RemovedTurns()
    everything: list[Task | Workflow] = [*observed.children, *observed.tasks]
    listed = set(account.uids)
    doomed = {one.original_uid: one for one in everything if one.original_uid in listed}
    if status.accepted_generation == context.generation:
        old = (one for record in loops for one in _old_turns(context, record, has_ended=status.phase.ended))
        unlisted = {one.original_uid: one for one in old if one.original_uid not in listed}
        if added := dict([*unlisted.items()][: max(MOST_AT_ONCE - len(doomed), 0)]):
            doomed |= added
            usage = Usage.total([account.usage, *map(spent_by, added.values())])
            status = status.but(removed_turns=RemovedTurns(usage=usage, uids=tuple(doomed)))
    deletions = (
        Deletion(Kind.TASK if isinstance(one, Task) else Kind.WORKFLOW, one.metadata)
        for one in doomed.values()
        if not one.metadata.deleting
    )
    return replace(decision, status=status, deletions=(*decision.deletions, *deletions))


def _old_turns(context: WorkflowContext, record: StepStatus, *, has_ended: bool) -> Iterator[Task | Workflow]:
    steps = (*(context.spec.steps or ()), *(context.spec.finally_ or ()))
    if not any(step.name == record.name and step.repeat and not step.compensate for step in steps):
        return
    step_tasks, observed = context.tasks_of(record.name), context.observed
    reached, succeeded = turn_numbers.parse(record.ledger.turns), ranges.parse(record.ledger.succeeded)
    # A Job outlives its attempt by a moment. Without its Task it would be an orphan, which holds back new Tasks.
    active = {one.metadata.labels.get(names.TASK_UID) for found in (observed.jobs, observed.pods) for one in found}
    for task in step_tasks.not_superseded:
        index, child = children.item_of(task), step_tasks.workflows.get(children.child_of(task))
        is_old = children.turn_of(task) < reached.get(index, 0) - (index not in succeeded)
        if not (is_old and task.status.phase.ended) or (task.metadata.uid in active and not has_ended):
            continue
        if child is None and not task.status.undoable:
            yield task
        elif child and child.is_at_rest and not (child.status.undoable or child.spec.undo):
            yield from (child, task)
