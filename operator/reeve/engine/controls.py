"""Passing `cancel` and `suspend` down to Tasks."""

from collections.abc import Iterable

from reeve.api.kinds import Kind
from reeve.api.task import Task
from reeve.engine.decision import Patch


def cancel(tasks: Iterable[Task]) -> list[Patch]:
    return [Patch(Kind.TASK, task.metadata, {"spec": {"cancel": True}}) for task in tasks if not task.spec.cancel]


def pass_on_suspend(tasks: Iterable[Task], suspend: bool) -> list[Patch]:
    behind = (task for task in tasks if bool(task.spec.suspend) != suspend and not task.spec.cancel)
    return [Patch(Kind.TASK, task.metadata, {"spec": {"suspend": suspend}}) for task in behind]
