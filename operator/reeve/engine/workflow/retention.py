"""`retention`: what is removed once the Workflow has ended."""

from itertools import chain, islice

from reeve.api.fields import earliest, parse_duration
from reeve.api.kinds import Kind
from reeve.api.workflow import Retention
from reeve.api.workflow_status import WorkflowStatus
from reeve.engine.decision import Decision, Removal
from reeve.engine.workflow.context import Context

REMOVALS_A_PASS = 100


def clean_up(context: Context, status: WorkflowStatus) -> Decision[WorkflowStatus]:
    assert status.finished_at
    retention = context.spec.retention or Retention()
    tasks_due, workflow_due = (
        status.finished_at + parse_duration(after) if after else None for after in (retention.tasks, retention.workflow)
    )
    if workflow_due and context.now >= workflow_due:
        return Decision(status, removals=(Removal(Kind.WORKFLOW, context.seen.workflow.metadata),))
    if tasks_due and context.now >= tasks_due:
        status = status.but(closed_at=status.closed_at or context.now)
    if not status.closed_at:
        return Decision(status, wake_at=earliest([tasks_due, workflow_due]))
    made = chain(
        (Removal(Kind.WORKFLOW, child.metadata) for child in context.seen.children),
        (Removal(Kind.TASK, task.metadata) for task in context.seen.tasks),
    )
    remaining = (removal for removal in made if not removal.target.deleting)
    return Decision(status, removals=tuple(islice(remaining, REMOVALS_A_PASS)), wake_at=workflow_due)
