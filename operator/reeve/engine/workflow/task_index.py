"""Groups a Workflow's Tasks by step.

Finished Tasks are indexed once and kept between reconciles, so thousands of them add little to a reconcile's cost.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from reeve.api import names
from reeve.api.v1alpha1.status import Phase
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow import Workflow
from reeve.engine import children
from reeve.engine.kinds import kind_of_task


@dataclass
class StepTasks:
    """The Tasks of one step, or of its compensation."""

    tasks: list[Task] = field(default_factory=list)
    # The Tasks that are not superseded, whether or not they have ended.
    not_superseded: list[Task] = field(default_factory=list)
    # The latest of those Tasks for each item, by index. The fields down to `deleted` also leave out superseded Tasks.
    current: dict[int, Task] = field(default_factory=dict)
    # For each item of a loop, the latest turn that has succeeded.
    last_turn: dict[int, Task] = field(default_factory=dict)
    # The runs that the Tasks belong to.
    runs: set[int] = field(default_factory=set)
    # For each run, the first name among the Tasks that have copied their Workers into status.
    workers_from: dict[int, str] = field(default_factory=dict)
    # The total size of the Tasks' inputs, outputs and checkpoints.
    stored_bytes: int = 0
    # Whether any Task may have side effects, and whether any such Task has an atMostOnce Worker.
    has_begun: bool = False
    has_begun_at_most_once: bool = False
    # Deleted Tasks as they were last seen, and for each item the latest that was not superseded.
    deleted: list[Task] = field(default_factory=list)
    last_deleted: dict[int, Task] = field(default_factory=dict)
    # A template step's child Workflows, by name.
    workflows: dict[str, Workflow] = field(default_factory=dict)

    def add(self, task: Task) -> None:
        self.tasks.append(task)
        if children.is_superseded(task):
            return
        self.not_superseded.append(task)
        _keep_latest(self.current, task)
        if children.is_turn(task) and task.status.phase is Phase.SUCCEEDED:
            _keep_latest(self.last_turn, task)
        run, name = children.run_of(task), task.metadata.name
        self.runs.add(run)
        if task.status.workers:
            self.workers_from[run] = min(name, self.workers_from.get(run, name))
        payloads = (task.spec.input, task.status.output, task.status.checkpoint)
        self.stored_bytes += sum(payload.size for payload in payloads if payload)
        if _may_have_effects(task):
            self.has_begun = True
            self.has_begun_at_most_once |= children.is_at_most_once(task)

    def add_deleted(self, task: Task) -> None:
        self.deleted.append(task)
        if not children.is_superseded(task):
            _keep_latest(self.last_deleted, task)

    def copy(self) -> "StepTasks":
        return replace(self, **{name: value.copy() for name, value in vars(self).items() if not isinstance(value, int)})

    def run_after(self, run: int) -> int:
        """Return a run number that is higher than `run`, and than the run of every known Task.

        The Tasks matter because a step that was removed and put back has a new ledger, which counts from zero.
        """
        return max([run, *map(children.run_of, (*self.tasks, *self.deleted))]) + 1


# The key is the step's name, and whether the Tasks compensate the step.
TasksByStep = defaultdict[tuple[str, bool], StepTasks]


def _may_have_effects(task: Task) -> bool:
    """True if the Task's work has begun, or can still begin without a person's decision."""
    if task.status.uncertain or kind_of_task(task).has_begun(task.status):
        return True
    return not (children.has_failed(task) or task.status.phase is Phase.WAITING)


def _keep_latest(by_item: dict[int, Task], task: Task) -> None:
    item = children.item_of(task)
    by_item[item] = max(
        task, by_item.get(item, task), key=lambda candidate: (children.age_order(candidate), candidate.metadata.name)
    )


def _key(member: Task | Workflow) -> tuple[str, bool]:
    return member.metadata.labels.get(names.STEP, ""), isinstance(member, Task) and children.is_compensation(member)


@dataclass(frozen=True)
class TaskIndex:
    """All of a Workflow's Tasks in one reconcile."""

    by_step: TasksByStep
    unfinished: list[Task]
    uids: set[str]


class FinishedTasks:
    """An index of finished Tasks that lasts between reconciles. It is rebuilt if any of them changes or is deleted."""

    def __init__(self) -> None:
        self._start_over()

    def _start_over(self) -> None:
        self._by_step: TasksByStep = defaultdict(StepTasks)
        # id() is a safe key: a Task object never changes in place, and `_by_step` keeps the objects alive.
        self._ids: set[int] = set()
        self._uids: set[str] = set()

    def task_index(self, tasks: Sequence[Task], deleted: Sequence[Task], workflows: Sequence[Workflow]) -> TaskIndex:
        """Return an index of all the given objects, and remember the Tasks that have finished since the last call."""
        unindexed = [task for task in tasks if id(task) not in self._ids]
        if len(tasks) - len(unindexed) < len(self._ids):
            self._start_over()
            unindexed = list(tasks)
        unfinished = [task for task in unindexed if not task.status.phase.ended]
        for task in unindexed:
            if task.status.phase.ended:
                self._by_step[_key(task)].add(task)
                self._ids.add(id(task))
                self._uids.add(task.metadata.uid)
        # Copy each group before adding to it, so that only finished Tasks are remembered.
        by_step = self._by_step.copy()
        for key in {*map(_key, unfinished), *map(_key, deleted), *map(_key, workflows)}:
            by_step[key] = by_step[key].copy()
        for task in unfinished:
            by_step[_key(task)].add(task)
        for task in deleted:
            by_step[_key(task)].add_deleted(task)
        for child in workflows:
            by_step[_key(child)].workflows[child.metadata.name] = child
        return TaskIndex(by_step, unfinished, self._uids | {task.metadata.uid for task in unfinished})
