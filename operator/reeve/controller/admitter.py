"""Hands out one namespace's `concurrency` slots, counting grants whose status writes it has not seen land."""

from collections.abc import Callable
from datetime import datetime

from reeve.api import names
from reeve.api.fields import earliest
from reeve.api.kinds import Kind
from reeve.api.observed import Pod
from reeve.api.task import Task
from reeve.controller.cache import ACTIVE_FOR, HOLDING, WAITING, Cache
from reeve.engine import pods
from reeve.engine.task.admission import claim_of, next_in_line


class Admitter:
    def __init__(self, cache: Cache, clock: Callable[[], datetime]) -> None:
        self._cache, self._clock = cache, clock
        # Task UID to (Worker label, the Task's version at the grant). The write that uses a grant is conditional on
        # that version, so once the cache has any other, the Task's own status says whether it holds a slot.
        self._grants: dict[str, tuple[str, int]] = {}

    def request(self, task: Task) -> bool:
        worker = waits_for(task)
        if worker is None:
            return False
        if task in self.next_up(worker):
            self._grants[task.metadata.uid] = (worker, task.metadata.version)
        return task.metadata.uid in self._grants

    def next_up(self, worker: str) -> list[Task]:
        waiting = self._cache.find(Kind.TASK, WAITING, worker)
        self._grants = {uid: grant for uid, grant in self._grants.items() if self._is_pending(uid, grant[1])}
        if not waiting:
            return []
        granted = {uid for uid, (name, _) in self._grants.items() if name == worker}
        orphaned = {pod.metadata.labels.get(names.TASK_UID, "") for pod in self._orphans(worker)}
        return next_in_line((*waiting, *self._cache.find(Kind.TASK, HOLDING, worker)), granted | orphaned)

    def look_again_at(self, task: Task) -> datetime | None:
        """When a deleted Task's pod, on a node that is silent, will stop counting."""
        worker = waits_for(task)
        return earliest(map(pods.orphan_deadline, self._orphans(worker))) if worker else None

    def _is_pending(self, uid: str, version: int) -> bool:
        task = self._cache.by_uid(Kind.TASK, uid)
        return task is not None and task.metadata.version == version

    def _orphans(self, worker: str) -> list[Pod]:
        return [
            pod
            for pod in self._cache.find(Kind.POD, ACTIVE_FOR, worker)
            if not self._cache.by_uid(Kind.TASK, pod.metadata.labels.get(names.TASK_UID))
            if pods.lingers(pod, self._clock())
        ]


def waits_for(task: Task) -> str | None:
    claim = claim_of(task)
    return names.label_value(claim.worker) if claim and not claim.holding else None
