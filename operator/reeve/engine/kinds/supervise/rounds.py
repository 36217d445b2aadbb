"""Finds a supervisor's planners and calls, among its own subtasks and those of the Tasks that it continues.

Plans and results are never copied into a status, so the subtasks are the only record of the rounds.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from reeve.api.data import Object, Payload, value_of
from reeve.api.stored import subtask_name
from reeve.api.v1alpha1.status import Phase
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.engine import children, ranges
from reeve.engine.children import SubtaskRole
from reeve.engine.kinds.supervise.numbers import subtask_number
from reeve.engine.task_stages import subtasks
from reeve.engine.task_stages.context import TaskContext


class Found(NamedTuple):
    """What is known of the subtask with one number."""

    task: Task | None = None
    # True if it was created, and has since been deleted.
    is_lost: bool = False
    # True if it belongs to an earlier Task, which has ended.
    is_inherited: bool = False


class Rounds:
    """The rounds so far, for one reconcile."""

    def __init__(self, context: TaskContext, status: TaskStatus) -> None:
        self._context, self._status = context, status
        self._earlier = [
            (one.task, {subtask.metadata.name: subtask for subtask in one.subtasks})
            for one in context.observed.continued
        ]
        self._calls: dict[str, dict[Payload, list[Task]]] = {}

    def find(self, role: SubtaskRole, number: int) -> Found:
        """Return the newest subtask with this number."""
        own = subtasks.find(self._context, role, number)
        if own or subtasks.was_deleted(self._context, self._status, number):
            return Found(own, is_lost=own is None)
        for owner, by_name in self._earlier:
            task = by_name.get(subtask_name(owner.metadata.name, owner.original_uid, role, number))
            if task or ranges.holds(_created(owner.status), number):
                return Found(task, is_lost=task is None, is_inherited=True)
        return Found()

    def planner(self, round_: int) -> Found:
        return self.find(SubtaskRole.PLANNER, subtask_number(round_))

    def plan(self, round_: int) -> Object | None:
        """Return the round's plan, or None if its planner has not succeeded or was deleted."""
        planner = self.planner(round_).task
        return value_of(planner.status.output) if planner and planner.status.phase is Phase.SUCCEEDED else None

    def calls_of(self, worker: str, given: Any) -> list[Task]:
        """Return every call so far of this Worker with this input, as it was asked for or as reviewers corrected it."""
        if worker not in self._calls:
            self._calls[worker] = defaultdict(list)
            for _, found in self._owners():
                for task in found:
                    if task.spec.worker == worker and children.role_of(task) == SubtaskRole.CALL:
                        for version in {task.spec.input or Payload.of({}), task.corrected_spec.input or Payload.of({})}:
                            self._calls[worker][version].append(task)
        return self._calls[worker][Payload.of(given)]

    def lost_numbers(self) -> set[int]:
        """Return the numbers of all the planners and calls that were deleted."""
        lost: set[int] = set()
        for status, found in self._owners():
            present = {children.item_of(task) for task in found if not subtasks.is_notifier(task)}
            missing = ranges.parse(_created(status)) - present
            lost |= {one for one in missing if status is not self._status or self._is_deleted(one)}
        return lost

    def _is_deleted(self, number: int) -> bool:
        return subtasks.was_deleted(self._context, self._status, number)

    def _owners(self) -> Iterator[tuple[TaskStatus, tuple[Task, ...]]]:
        yield self._status, self._context.observed.subtasks
        yield from ((one.task.status, one.subtasks) for one in self._context.observed.continued)


def _created(status: TaskStatus) -> str:
    return status.helpers.created if status.helpers else ""
