"""Reads the labels and annotations that owners put on their Tasks, and builds the patches that change them."""

from enum import StrEnum

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.status import Phase
from reeve.api.v1alpha1.task import Task
from reeve.engine.decision import Patch

CONTINUED = "continued"


class SubtaskRole(StrEnum):
    """Why a Task created another Task. The value is stored in the subtask's annotations and name."""

    VALIDATOR = "validator"
    NOTIFIER = "notifier"
    PLANNER = "planner"
    CALL = "call"


def role_of(task: Task) -> str | None:
    """Return the `SubtaskRole` of a subtask, or None for any other Task."""
    return task.metadata.annotations.get(names.ROLE) if task.metadata.parent_task_uid else None


def item_of(task: Task) -> int:
    """Return the index of the item that the Task works on."""
    return task.metadata.number(names.ITEM)


def run_of(task: Task) -> int:
    """Return the number of the step's run for which the Task was created."""
    return task.metadata.number(names.RUN)


def work_of(task: Task) -> str:
    """Return the digest that is shared by all Tasks that try the same work."""
    return task.metadata.annotations.get(names.WORK, "")


def turn_of(task: Task) -> int:
    """Return the Task's iteration of a loop, or 0 if its step does not repeat."""
    return task.metadata.number(names.TURN)


def is_turn(task: Task) -> bool:
    """True if the Task is one turn of a loop."""
    return names.LOOP in task.metadata.annotations


def age_order(task: Task) -> tuple[int, int]:
    """Return a key by which the later of an item's Tasks sorts last."""
    return run_of(task), turn_of(task)


def planned_work_of(task: Task) -> str:
    """Return the work key under which the Task's item is in its step's plan. A loop's turns all share it."""
    return task.metadata.annotations.get(names.LOOP) or work_of(task)


def step_of(task: Task) -> str:
    """Return the name of the Task's step, or an empty string if it has none."""
    return task.metadata.labels.get(names.STEP, "")


def child_of(task: Task) -> str:
    """Return the name of the child Workflow that a template step's Task follows, or an empty string."""
    return task.metadata.annotations.get(names.CHILD, "")


def is_superseded(task: Task) -> bool:
    """True if the Task's Workflow has no further use for it, for example after an edit."""
    return names.SUPERSEDED in task.metadata.annotations


def is_to_be_continued(task: Task) -> bool:
    """True if the Task was superseded by an edit that leaves its finished work standing."""
    return task.metadata.annotations.get(names.SUPERSEDED) == CONTINUED


def continued_by(task: Task) -> list[str]:
    """Return the names of the earlier Tasks whose work this Task goes on with, the newest first."""
    return task.metadata.annotations.get(names.CONTINUES, "").split() if task.metadata.workflow_uid else []


def is_compensation(task: Task) -> bool:
    """True if the Task undoes a step's work."""
    return names.COMPENSATES in task.metadata.annotations


def has_failed(task: Task) -> bool:
    """True if the Task has failed or was cancelled."""
    return task.status.phase in (Phase.FAILED, Phase.CANCELLED)


def is_at_most_once(task: Task) -> bool:
    """True if any Worker that the Task keeps a copy of is `atMostOnce`."""
    return any(snapshot.spec.at_most_once for snapshot in task.status.workers)


def supersede(task: Task, *, continued: bool = False) -> Patch:
    """Return the patch that marks the Task as superseded, and cancels it if it has not ended.

    With `continued`, the Task that replaces it may go on from where it stopped.
    """
    body: Object = {"metadata": {"annotations": {names.SUPERSEDED: CONTINUED if continued else "true"}}}
    return Patch(Kind.TASK, task.metadata, body if task.status.phase.ended else body | {"spec": {"cancel": True}})


def move(task: Task, index: int) -> Patch:
    """Return the patch that gives the Task another item index."""
    return Patch(Kind.TASK, task.metadata, {"metadata": {"annotations": {names.ITEM: str(index)}}})
