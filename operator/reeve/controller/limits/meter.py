"""Adds up what the Tasks below each Workflow and Task have spent. Deleting a Task refunds nothing."""

from collections.abc import Iterator

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.budget import Budget
from reeve.api.v1alpha1.status import Usage
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow import Workflow
from reeve.controller.cache.indexes import OF_PARENT
from reeve.controller.cache.store import Cache
from reeve.engine.decision import NO_USAGE
from reeve.engine.kinds import kind_of_task
from reeve.engine.workflow.from_template import budget_of
from reeve.engine.workflow.lifecycle.old_turns import spent_by


class Meter:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._below: dict[str, Usage] = {}

    def below(self, uid: str) -> Usage:
        """Return the usage of all Tasks below the Workflow or Task with this UID."""
        return self._below.get(uid, NO_USAGE)

    def start(self) -> None:
        """Count the cached Tasks, once all are listed. An owner's status wins if it records more (deleted Tasks)."""
        for task in self._cache.all(Kind.TASK):
            self.count(None, task)
        for workflow in self._cache.all(Kind.WORKFLOW):
            self._count_removed_turns(workflow)
        for owner in (*self._cache.all(Kind.WORKFLOW), *self._cache.all(Kind.TASK)):
            self.adopt(owner)

    def _count_removed_turns(self, workflow: Workflow) -> None:
        if (account := workflow.status.removed_turns) is None:
            return
        below = (
            one
            for kind in (Kind.WORKFLOW, Kind.TASK)
            for one in self._cache.find(kind, OF_PARENT, workflow.metadata.uid)
        )
        # These have yet to be deleted, so they have just been counted.
        gone = account.usage - Usage.total([spent_by(one) for one in below if one.original_uid in account.uids])
        for owner in (workflow, *self.owners(workflow)):
            self._below[owner.metadata.uid] = self.below(owner.metadata.uid) + gone

    def adopt(self, owner: Task | Workflow) -> None:
        """Raise the count below a Workflow or Task to what its status records."""
        holder = owner.status if isinstance(owner, Workflow) else owner.status.helpers
        if holder:
            self._below[owner.metadata.uid] = self.below(owner.metadata.uid).at_least(holder.usage)

    def count(self, old: Task | None, new: Task) -> None:
        """Add what a Task has spent between two of its versions to each of its owners."""
        if (after := new.status.own_usage) != (before := old.status.own_usage if old else NO_USAGE):
            for owner in self.owners(new):
                self._below[owner.metadata.uid] = self.below(owner.metadata.uid) + (after - before)

    def forget(self, uid: str) -> None:
        self._below.pop(uid, None)

    def owners(self, task: Task | Workflow) -> Iterator[Task | Workflow]:
        """Yield the object's owner, then that owner's owner, and so on up."""
        if parent := self._cache.by_uid(Kind.TASK, task.metadata.parent_task_uid):
            yield parent
            yield from self.owners(parent)
        elif workflow := self._cache.by_uid(Kind.WORKFLOW, task.metadata.workflow_uid):
            yield workflow
            yield from self.owners(workflow)

    def budgets(self, task: Task) -> Iterator[tuple[Task | Workflow, Budget]]:
        """Yield each budget that limits the Task's attempts (or a supervisor's subtasks), with its holder."""
        exempt = False
        for holder in (task, *self.owners(task)):
            if isinstance(holder, Task):
                budget = kind_of_task(holder).budget(holder.spec)
            else:
                budget = None if exempt else budget_of(holder)
            exempt |= names.UNBUDGETED in holder.metadata.annotations
            if budget:
                yield holder, budget
