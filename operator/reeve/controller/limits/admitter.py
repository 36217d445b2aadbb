"""Decides whether an attempt may start under its Worker's `concurrency` and the budgets above it.

Tasks are reconciled in parallel, so two could each see the last free slot. The admitter therefore keeps a reservation
for each permit that it grants, and counts that reservation until the Task's new status reaches the cache.
"""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.observed import Pod
from reeve.api.schema.fields import earliest
from reeve.api.stored import label_value
from reeve.api.v1alpha1.budget import Budget
from reeve.api.v1alpha1.status import Usage
from reeve.api.v1alpha1.task import Task
from reeve.controller.cache.indexes import ACTIVE_FOR, HOLDING, WAITING
from reeve.controller.cache.store import Cache
from reeve.controller.limits import lingering
from reeve.controller.limits.meter import Meter
from reeve.engine import pods
from reeve.engine.task_stages.attempt.admission import next_in_line, slot_request_of, wants_to_start
from reeve.engine.task_stages.context import Permit


class Reservation(NamedTuple):
    """A permit that has been granted, but is not yet visible in the Task's status."""

    # The write that uses the permit is conditional on this version of the Task. So once the cache has another
    # version, the Task's own status says whether the permit was used.
    version: int
    worker: str | None
    budgets: frozenset[str]


class Admitter:
    def __init__(self, cache: Cache, meter: Meter, clock: Callable[[], datetime]) -> None:
        self._cache, self._meter, self._clock = cache, meter, clock
        self._reservations: dict[str, Reservation] = {}

    def request(self, task: Task) -> Permit:
        """Return whether the Task may start an attempt, and how much budget remains. A yes is reserved."""
        self._drop_used_reservations()
        uid, worker, budgets = task.metadata.uid, _awaited_worker(task), list(self._meter.budgets(task))
        remaining: Budget | None = None
        for holder, budget in budgets:
            promised = sum(
                holder.metadata.uid in reservation.budgets
                for other, reservation in self._reservations.items()
                if other != uid
            )
            usage = self._meter.below(holder.metadata.uid) + Usage(attempts=promised)
            remaining = budget.after(usage).tightest(remaining)
            if limit := budget.spent_by(usage):
                whose = "the supervisor's" if isinstance(holder, Task) else "the workflow's"
                return Permit(remaining=remaining, spent=f"{whose} {limit}")
        if (worker or budgets) and wants_to_start(task) and (worker is None or task in self.admissible(worker)):
            holders = frozenset(holder.metadata.uid for holder, _ in budgets)
            self._reservations[uid] = Reservation(task.metadata.version, worker, holders)
        return Permit(granted=uid in self._reservations, remaining=remaining)

    def admissible(self, worker: str) -> list[Task]:
        """Return the waiting Tasks for which this Worker has a free slot."""
        if not (waiting := self._cache.find(Kind.TASK, WAITING, worker)):
            return []
        self._drop_used_reservations()
        granted = {uid for uid, reservation in self._reservations.items() if reservation.worker == worker}
        orphaned = {pod.metadata.labels.get(names.TASK_UID, "") for pod in self._orphans(worker)}
        holding = {task.metadata.uid for task in self._cache.find(Kind.TASK, HOLDING, worker)}
        exiting = {one.task.metadata.uid for one in self._lingering(worker)}
        return next_in_line(waiting, holding | granted | orphaned | exiting)

    def recheck_at(self, task: Task) -> datetime | None:
        """Return when a slot for this Task frees with no event: when a pod that should have stopped stops counting.

        That happens if the pod's node has gone silent.
        """
        if (worker := _awaited_worker(task)) is None:
            return None
        exits = (one.until for one in self._lingering(worker))
        return earliest([*map(pods.orphan_deadline, self._orphans(worker)), *exits])

    def _lingering(self, worker: str) -> Iterator[lingering.Lingering]:
        return lingering.among(self._cache.find(Kind.POD, ACTIVE_FOR, worker), self._cache, self._clock())

    def _drop_used_reservations(self) -> None:
        self._reservations = {
            uid: reservation
            for uid, reservation in self._reservations.items()
            if (task := self._cache.by_uid(Kind.TASK, uid)) and task.metadata.version == reservation.version
        }

    def _orphans(self, worker: str) -> list[Pod]:
        """Return the Worker's pods that may still be running although their Task has been deleted."""
        return [
            pod
            for pod in self._cache.find(Kind.POD, ACTIVE_FOR, worker)
            if not self._cache.by_uid(Kind.TASK, pod.metadata.labels.get(names.TASK_UID))
            if pods.may_still_run(pod, self._clock())
        ]


def _awaited_worker(task: Task) -> str | None:
    """Return the label value of the Worker for whose slot the Task waits, if it does."""
    slot = slot_request_of(task)
    return label_value(slot.worker) if slot and not slot.holding else None
