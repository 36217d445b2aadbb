"""Leaves inputs and outputs that nothing will read to the API server, or memory would grow with every finished run."""

from reeve.api.data import Payload
from reeve.api.task import Task
from reeve.api.workflow import Workflow
from reeve.engine.workflow.edits import standing_result

# It is not JSON, so reading or storing it by mistake fails.
SHELVED = Payload(b"")


def is_done(task: Task) -> bool:
    return task.status.phase.ended and task.status.observed_generation == task.metadata.generation


def reads_its_tasks(maker: Task | Workflow) -> bool:
    """An edit or a resume can make a Workflow do so again."""
    if isinstance(maker, Task):
        return not maker.status.phase.ended
    return not (maker.is_at_rest and standing_result(maker))


def is_shelved(task: Task) -> bool:
    return task.spec.input is SHELVED


def shelved(task: Task) -> Task:
    return task.but(
        spec=task.spec.but(input=SHELVED, scope=None), status=task.status.but(output=task.status.output and SHELVED)
    )
