"""Keeps track of a namespace's standby pods, and sees to it that each goes to at most one attempt.

A Task's status is the record of its claim. Tasks are reconciled in parallel, so a claim is also held here from before
that status is written. A pod that was once held is never offered again, because a write for it may still be on its way.
"""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.standby import LIFETIMES, Lookahead, Standby, is_unassigned
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.api.v1alpha1.worker import StandbyStatus, Worker
from reeve.api.v1alpha1.workflow import Workflow
from reeve.controller.cache.indexes import (
    ATTEMPT_KINDS,
    CLAIMS,
    KEEPS_STANDBY,
    NEEDS_ROOM,
    OF_PARENT,
    UNASSIGNED,
    claim_of,
)
from reeve.controller.cache.store import Cache
from reeve.controller.delays import RESTART_DELAY, STANDBY_DELAY
from reeve.controller.limits.meter import Meter
from reeve.controller.refusals import Backoff
from reeve.engine.refusal import Writes
from reeve.engine.standby_pool import Expectation

# With nothing under these indexes, a namespace has no standby pod to start or to delete, and none must give way.
INDEXES = ((Kind.WORKER, KEEPS_STANDBY), (Kind.TASK_REPORT, UNASSIGNED), (Kind.JOB, UNASSIGNED), (Kind.POD, NEEDS_ROOM))


class Standbys:
    def __init__(
        self, cache: Cache, meter: Meter, clock: Callable[[], datetime], enqueue: Callable[[float], None]
    ) -> None:
        """`enqueue` queues the reconcile of the standby pods, after that many seconds."""
        self._cache, self._meter, self._clock, self._enqueue = cache, meter, clock, enqueue
        # By name, the Task as it was when it claimed the pod, or None if the pod is to be deleted.
        self._held: dict[str, Meta | None] = {}
        self._has_waited = False
        # By the UID of the Workflow or Worker. After a restart, the first reconciles bring these back.
        self.expectations: dict[str, Expectation] = {}
        self.statuses: dict[str, StandbyStatus] = {}
        self.backoffs: dict[Writes, Backoff] = {}

    def start(self) -> None:
        """Queue the first reconcile, once the namespace has been listed."""
        if any(self._cache.count(*index, "") for index in INDEXES):
            self._enqueue(RESTART_DELAY)

    def changed(self, kind: Kind, old: Any, new: Any) -> None:
        """Queue a reconcile if this change in the cache may alter which standby pods the namespace is to have."""
        meta, states = (new or old).metadata, [one for one in (old, new) if one]
        is_wanted = self.expectations or self._cache.count(Kind.WORKER, KEEPS_STANDBY, "")
        matters = bool(is_wanted) and (kind is Kind.ROLE or meta.name.startswith(names.BUILDER_PREFIX))
        if kind in ATTEMPT_KINDS:
            matters = any(is_unassigned(one.metadata) or (kind is Kind.POD and one.lacks_room) for one in states)
            matters |= new is None and self.get(meta.name).job is not None
        elif kind is Kind.WORKER:
            matters = any(not one.problem and one.spec.standby for one in states)
        elif kind is Kind.TASK:
            matters |= any(holder and holder.uid == meta.uid for holder in self._held.values())
            matters |= any((name := claim_of(one.status)) and self.get(name).report for one in states)
            matters |= any(one.status.reason == Reason.QUOTA_EXCEEDED for one in states)
        elif kind is Kind.WORKFLOW and (new is None or meta.deleting):
            self.expect(meta, None)
        if matters:
            self._enqueue(STANDBY_DELAY)

    def expect(self, workflow: Meta, lookahead: Lookahead | None) -> None:
        """Have pods started for what the Workflow will run next, unless it has been deleted since its decision."""
        current, known = self._cache.by_uid(Kind.WORKFLOW, workflow.uid), self.expectations.get(workflow.uid)
        lookahead = lookahead if current and not current.metadata.deleting else None
        if lookahead == (known and known.lookahead):
            return
        if lookahead:
            self.expectations[workflow.uid] = Expectation(workflow, lookahead, self._clock())
        else:
            del self.expectations[workflow.uid]
        self._enqueue(STANDBY_DELAY)

    def get(self, name: str) -> Standby:
        """Return those of a standby pod's objects that no Task has taken over."""
        found = (self._cache.get(kind, name) for kind in (Kind.TASK_REPORT, Kind.JOB))
        report, job = (one if one and is_unassigned(one.metadata) else None for one in found)
        return Standby(name, report, job, self._cache.find(Kind.POD, UNASSIGNED, name))

    def claimed_by(self, task: Task) -> list[Standby]:
        """Return what the Task has yet to take over of the standby pods that it has recorded."""
        reports = self._cache.find(Kind.TASK_REPORT, OF_PARENT, task.metadata.uid)
        claims = (claim_of(task.status), *(report.metadata.name for report in reports if report.spec.assignment))
        return [self.get(name) for name in dict.fromkeys(claims) if name]

    def offered_to(self, task: Task, workers: Iterable[Worker]) -> tuple[Standby, ...]:
        """Return the ready pods that the Task may claim: those of its nearest Workflow, and of its Workers."""
        if task.status.phase.ended or not self._cache.count(Kind.TASK_REPORT, UNASSIGNED, ""):
            return ()
        workflows = [(Kind.WORKFLOW, one) for one in self._meter.owners(task) if isinstance(one, Workflow)]
        owners, now = [*workflows[:1], *((Kind.WORKER, worker) for worker in workers)], self._clock()
        found = [
            standby
            for kind, owner in owners
            for report in self._cache.find(Kind.TASK_REPORT, UNASSIGNED, owner.metadata.uid)
            if self._is_free_for(task, report.metadata.name)
            if (standby := self.get(report.metadata.name)).is_ready and standby.age(now) < LIFETIMES[kind]
        ]
        return tuple(sorted(found, key=lambda standby: (-standby.age(now), standby.name)))

    def hold(self, task: Task, status: TaskStatus) -> bool:
        """Hold the pod that the Task's next status claims, if it claims one. Return False if another came first."""
        name = claim_of(status)
        if name is None or name == claim_of(task.status):
            return True
        if not (self._is_free_for(task, name) and self.get(name).is_ready):
            return False
        self._held[name] = task.metadata
        return True

    def should_wait(self) -> bool:
        """True if the reconcile should let a handover finish first. It never waits twice in a row."""
        is_handing_over = any(holder and self.get(name).report for name, holder in self._held.items())
        self._has_waited = is_handing_over and not self._has_waited
        return self._has_waited

    def retire(self, name: str) -> None:
        """Keep a pod that is about to be deleted from being claimed."""
        self._held[name] = None

    def unclaimed(self) -> Iterator[tuple[Standby, bool]]:
        """Yield each standby pod that no Task is about to take over, and whether it could still be offered."""
        parts = (one for kind in (Kind.TASK_REPORT, Kind.JOB) for one in self._cache.find(kind, UNASSIGNED, ""))
        present = dict.fromkeys(one.metadata.name for one in parts)
        self._held = {name: holder for name, holder in self._held.items() if name in present}
        for name in present:
            holder = self._held.get(name)
            task = holder and self._cache.by_uid(Kind.TASK, holder.uid)
            # The write that records the claim is conditional on the version that was held.
            is_on_its_way = holder and task and task.metadata.version == holder.version
            is_assigned = (report := self._cache.get(Kind.TASK_REPORT, name)) and report.spec.assignment
            if not (is_on_its_way or is_assigned or self._cache.count(Kind.TASK, CLAIMS, name)):
                yield self.get(name), name not in self._held

    def _is_free_for(self, task: Task, name: str) -> bool:
        is_held = name in self._held and self._held[name] != task.metadata
        return not (is_held or self._cache.count(Kind.TASK, CLAIMS, name))
