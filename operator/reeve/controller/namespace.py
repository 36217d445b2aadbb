"""One enabled namespace: its cache, whom each change concerns, and the snapshots that decisions are given."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from reeve.api import names
from reeve.api.data import Object
from reeve.api.grants import GRANTS_ROLE
from reeve.api.kinds import Kind
from reeve.api.meta import Meta
from reeve.api.task import Task
from reeve.api.workflow import Workflow
from reeve.controller.admitter import Admitter
from reeve.controller.cache import ACTIVE_IN, OF_PARENT, PARSERS, RESOLVING, Cache, Entry, Feed, parent_uid
from reeve.engine.decision import Refusal
from reeve.engine.task.admission import claim_of
from reeve.engine.task.context import TaskSnapshot, candidates
from reeve.engine.workflow.context import Memo, WorkflowSnapshot
from reeve.engine.workflow.ledger import is_on_record

RECONCILED = (Kind.WORKFLOW, Kind.TASK, Kind.WORKER)
# However often a worker reports, its Task's status is written once in this many seconds.
REPORT_DELAY = 1.0


class Key(NamedTuple):
    namespace: str
    kind: Kind
    name: str
    # Keys take turns by lane, so a large Workflow does not starve a small one.
    lane: str


class Namespace:
    def __init__(self, name: str, enqueue: Callable[[Key, float], None], clock: Callable[[], datetime]) -> None:
        self.name, self._enqueue = name, enqueue
        self.cache = Cache(self._changed)
        self.admitter = Admitter(self.cache, clock)
        self._unlisted = set(PARSERS)
        # By UID. Losing any of these costs time, never correctness: a restart begins with a fresh list.
        self.refusals: dict[str, Refusal] = {}
        self.memos: dict[str, Memo] = {}
        self.doubted: dict[str, tuple[Kind, ...]] = {}

    @property
    def is_listed(self) -> bool:
        return not self._unlisted

    @property
    def grants(self) -> tuple[Object, ...]:
        role = self.cache.get(Kind.ROLE, GRANTS_ROLE)
        return role.rules if role else ()

    def feed(self, kind: Kind) -> Feed:
        return Feed(self.cache, kind, self._listed)

    def wake(self, kind: Kind, entry: Entry | None, delay: float = 0) -> None:
        if entry and self.is_listed:
            meta = entry.metadata
            lane = (parent_uid(kind, meta) or "") if kind is Kind.TASK else ""
            self._enqueue(Key(self.name, kind, meta.name, lane), delay)

    def _listed(self, kind: Kind) -> None:
        if kind in self._unlisted:
            self._unlisted.remove(kind)
            for reconciled in RECONCILED:
                for entry in self.cache.all(reconciled):
                    self.wake(reconciled, entry)

    def _changed(self, kind: Kind, old: Entry | None, new: Entry | None) -> None:
        entry = new or old
        if entry is None or not self.is_listed:
            return
        if kind in RECONCILED:
            self.wake(kind, entry)  # also when it is gone, which drops its timer
            for table in (self.refusals, self.memos, self.doubted) if new is None else ():
                table.pop(entry.metadata.uid, None)
        if kind is Kind.WORKFLOW:
            self._workflow_changed(entry.metadata)
        elif kind is Kind.TASK:
            self._task_changed(old, new)
        elif kind in (Kind.WORKER, Kind.ROLE):
            self._offer_changed(kind)
        else:
            self._child_changed(kind, entry.metadata)

    def _workflow_changed(self, meta: Meta) -> None:
        for job in self.cache.find(Kind.JOB, ACTIVE_IN, meta.uid):
            if job.suspended:  # it is released once the Workflow has recorded its Task
                self.wake(Kind.TASK, self.cache.by_uid(Kind.TASK, parent_uid(Kind.JOB, job.metadata)))

    def _offer_changed(self, kind: Kind) -> None:
        for worker in self.cache.all(Kind.WORKER) if kind is Kind.ROLE else ():
            self.wake(Kind.WORKER, worker)
        for task in self.cache.find(Kind.TASK, RESOLVING, ""):
            self.wake(Kind.TASK, task)

    def _child_changed(self, kind: Kind, meta: Meta) -> None:
        if task := self.cache.by_uid(Kind.TASK, parent_uid(kind, meta)):
            self.wake(Kind.TASK, task, REPORT_DELAY if kind is Kind.REPORT else 0)
        elif kind in (Kind.JOB, Kind.POD):  # of a Task that was deleted
            self.wake(Kind.WORKFLOW, self.cache.by_uid(Kind.WORKFLOW, meta.labels.get(names.WORKFLOW_UID)))
            self._offer_slots(meta.labels.get(names.WORKER, ""))

    def _task_changed(self, *versions: Entry | None) -> None:
        for task in versions:
            if isinstance(task, Task):
                self.wake(Kind.WORKFLOW, self.cache.by_uid(Kind.WORKFLOW, parent_uid(Kind.TASK, task.metadata)))
                if claim := claim_of(task):
                    self._offer_slots(names.label_value(claim.worker))

    def _offer_slots(self, worker: str) -> None:
        for task in self.admitter.next_up(worker):
            self.wake(Kind.TASK, task)

    def workflow_snapshot(self, workflow: Workflow, confirmed: frozenset[Kind]) -> WorkflowSnapshot:
        cache, uid = self.cache, workflow.metadata.uid
        return WorkflowSnapshot(
            workflow,
            tasks=cache.find(Kind.TASK, OF_PARENT, uid),
            deleted_tasks=cache.gone(Kind.TASK, uid),
            jobs=cache.find(Kind.JOB, ACTIVE_IN, uid),
            pods=cache.find(Kind.POD, ACTIVE_IN, uid),
            confirmed=confirmed,
            refusal=self.refusals.get(uid),
        )

    def task_snapshot(self, task: Task, confirmed: frozenset[Kind], warning: str | None) -> TaskSnapshot:
        cache, meta = self.cache, task.metadata
        workers = (cache.get(Kind.WORKER, name) for name in candidates(task.spec) if name)
        sibling = cache.get(Kind.TASK, meta.annotations.get(names.WORKERS_FROM, ""))
        is_sibling = sibling and meta.workflow_uid and sibling.metadata.workflow_uid == meta.workflow_uid
        jobs, workflow = cache.find(Kind.JOB, OF_PARENT, meta.uid), cache.by_uid(Kind.WORKFLOW, meta.workflow_uid)
        is_held = workflow and any(job.suspended for job in jobs)
        return TaskSnapshot(
            task,
            workers={worker.metadata.name: worker for worker in workers if worker},
            grants=self.grants,
            sibling=sibling if is_sibling else None,
            jobs=jobs,
            is_on_record=not is_held or is_on_record(task, workflow.status),
            pods=cache.find(Kind.POD, OF_PARENT, meta.uid),
            accounts=cache.find(Kind.ACCOUNT, OF_PARENT, meta.uid),
            reports=cache.find(Kind.REPORT, OF_PARENT, meta.uid),
            gone_jobs=cache.gone(Kind.JOB, meta.uid),
            gone_pods=cache.gone(Kind.POD, meta.uid),
            has_slot=self.admitter.request(task),
            warning=warning,
            confirmed=confirmed,
            refusal=self.refusals.get(meta.uid),
        )
