"""A Workflow's Tasks: how they are marked, found and changed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kinds import Kind
from reeve.api.status import Phase
from reeve.api.task import Task
from reeve.api.workflow import Workflow
from reeve.engine.decision import Patch


def item_of(task: Task) -> int:
    return task.metadata.number(names.ITEM)


def run_of(task: Task) -> int:
    return task.metadata.number(names.RUN)


def work_of(task: Task) -> str:
    return task.metadata.annotations.get(names.WORK, "")


def step_of(task: Task) -> str:
    return task.metadata.labels.get(names.STEP, "")


def child_of(task: Task) -> str:
    return task.metadata.annotations.get(names.CHILD, "")


def is_superseded(task: Task) -> bool:
    return names.SUPERSEDED in task.metadata.annotations


def is_compensation(task: Task) -> bool:
    return names.COMPENSATES in task.metadata.annotations


def has_failed(task: Task) -> bool:
    return task.status.phase in (Phase.FAILED, Phase.CANCELLED)


def has_begun(task: Task) -> bool:
    """Whether its worker has run, or still may."""
    status = task.status
    if status.uncertain or status.supervision or any(attempt.started_at for attempt in status.attempts):
        return True
    return not (has_failed(task) or status.phase is Phase.WAITING)


def is_at_most_once(task: Task) -> bool:
    return any(snapshot.spec.at_most_once for snapshot in task.status.workers)


def _latest_by_item(tasks: Iterable[Task]) -> dict[int, Task]:
    return {item_of(task): task for task in sorted(tasks, key=run_of) if not is_superseded(task)}


@dataclass(frozen=True)
class Group:
    """The Tasks of one step, or of its compensation."""

    tasks: list[Task] = field(default_factory=list)
    # As they were when they were seen to be deleted.
    deleted: list[Task] = field(default_factory=list)
    # A template step's, by name.
    workflows: dict[str, Workflow] = field(default_factory=dict)

    @cached_property
    def live(self) -> list[Task]:
        return [task for task in self.tasks if not is_superseded(task)]

    @cached_property
    def current(self) -> dict[int, Task]:
        return _latest_by_item(self.tasks)

    @cached_property
    def last_deleted(self) -> dict[int, Task]:
        return _latest_by_item(self.deleted)

    def run_after(self, run: int) -> int:
        """Past every Task's too, since a step that was removed and put back starts counting again."""
        return max([run, *map(run_of, (*self.tasks, *self.deleted))]) + 1


def grouped(
    tasks: Iterable[Task], deleted: Iterable[Task], workflows: Iterable[Workflow]
) -> dict[tuple[str, bool], Group]:
    groups: dict[tuple[str, bool], Group] = defaultdict(Group)
    for task in tasks:
        groups[step_of(task), is_compensation(task)].tasks.append(task)
    for task in deleted:
        groups[step_of(task), is_compensation(task)].deleted.append(task)
    for child in workflows:
        groups[child.metadata.labels.get(names.STEP, ""), False].workflows[child.metadata.name] = child
    return groups


def supersede(task: Task) -> Patch:
    body: Object = {"metadata": {"annotations": {names.SUPERSEDED: "true"}}}
    return Patch(Kind.TASK, task.metadata, body if task.status.phase.ended else body | {"spec": {"cancel": True}})


def move(task: Task, index: int) -> Patch:
    return Patch(Kind.TASK, task.metadata, {"metadata": {"annotations": {names.ITEM: str(index)}}})
