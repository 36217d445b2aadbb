"""The cache of one namespace's objects.

Both watch events and the replies to the operator's own writes are put here, so a reconcile always sees the writes of
the one before. The two can arrive in any order. So an object is only replaced by a newer version, and a deleted
object leaves a tombstone, which keeps a late event or reply from bringing it back.
"""

import logging
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reeve.api.data import Object
from reeve.api.environments import is_builder
from reeve.api.grants import GRANTS_ROLE, Role
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.kubernetes.observed import Job, Plain, Pod
from reeve.api.v1alpha1.approval import Approval
from reeve.api.v1alpha1.idempotency_record import IdempotencyRecord
from reeve.api.v1alpha1.resource import Resource
from reeve.api.v1alpha1.signal import Signal
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_report import TaskReport
from reeve.api.v1alpha1.worker import Worker
from reeve.api.v1alpha1.workflow import Workflow
from reeve.api.v1alpha1.workflow_template import WorkflowTemplate
from reeve.controller.cache import eviction
from reeve.controller.cache.indexes import CONTINUING, EVICTED_IN, OF_PARENT, Entry, Index, indexes_of, parent_uid
from reeve.controller.cache.last_states import LastStates
from reeve.engine import children
from reeve.engine.workflow.steps.item_status import is_past_turn

log = logging.getLogger(__name__)

PARSERS: dict[Kind, Callable[[Object], Entry]] = {
    Kind.WORKFLOW: Workflow.parse,
    Kind.TASK: Task.parse,
    Kind.WORKER: Worker.parse,
    Kind.TEMPLATE: WorkflowTemplate.parse,
    Kind.TASK_REPORT: TaskReport.parse,
    Kind.APPROVAL: Approval.parse,
    Kind.SIGNAL: Signal.parse,
    Kind.IDEMPOTENCY_RECORD: IdempotencyRecord.parse,
    Kind.JOB: Job.parse,
    Kind.POD: Pod.parse,
    Kind.SERVICE_ACCOUNT: Plain.parse,
    Kind.ROLE: Role.parse,
}
# Long enough for any late event or reply to have arrived.
TOMBSTONE_SECONDS = 600


@dataclass(slots=True)
class CachedObject:
    entry: Entry
    # The value of Cache.changes when the object was first stored.
    added_at_change: int


@dataclass(slots=True)
class Tombstone:
    """The record that an object was deleted, kept for TOMBSTONE_SECONDS."""

    parent: str | None
    at: float


class Cache:
    """Parsed objects by name, UID and index. `on_change` gets the kind, the old object and the new one."""

    def __init__(self, on_change: Callable[[Kind, Entry | None, Entry | None], None]) -> None:
        self._on_change = on_change
        self._objects: dict[Kind, dict[str, CachedObject]] = {kind: {} for kind in PARSERS}
        self._names: dict[str, str] = {}
        self._indexed: dict[Index, dict[str, Any]] = {}
        self._tombstones: OrderedDict[str, Tombstone] = OrderedDict()
        self._last_states = LastStates()
        self.changes, self.newest_version = 0, 0

    def get(self, kind: Kind, name: str) -> Any:
        cached = self._objects[kind].get(name)
        return cached.entry if cached else None

    def by_uid(self, kind: Kind, uid: str | None) -> Any:
        entry = self.get(kind, self._names.get(uid or "", ""))
        return entry if entry and entry.metadata.uid == uid else None

    def all(self, kind: Kind) -> list[Any]:
        return [cached.entry for cached in self._objects[kind].values()]

    def find(self, kind: Kind, index: str, value: str) -> tuple[Any, ...]:
        """Return the objects under an index from `indexes`."""
        return tuple(self._indexed.get((kind, index, value), {}).values())

    def count(self, kind: Kind, index: str, value: str) -> int:
        """Return how many objects `find` would return."""
        return len(self._indexed.get((kind, index, value), ()))

    def deleted_children(self, kind: Kind, parent: str) -> tuple[Any, ...]:
        """Return the last known states of a parent's deleted children."""
        return tuple(self._last_states.of(kind, parent).values())

    def continued_by(self, task: Task) -> list[Task]:
        """Return the earlier Tasks that the Task goes on from, the newest first, without any that was deleted."""
        found = (self.get(Kind.TASK, name) for name in children.continued_by(task))
        return [one for one in found if one and one.metadata.workflow_uid == task.metadata.workflow_uid]

    def owner_to_reload(self, subject: Task | Workflow) -> str | None:
        """Return the UID of an owner whose Tasks the subject reads, if their payloads have been evicted.

        That is a Workflow that has been reopened, or a supervisor that the subject continues.
        """
        owners = self.continued_by(subject) if isinstance(subject, Task) else [subject]
        uids = (owner.metadata.uid for owner in owners if self.count(Kind.TASK, EVICTED_IN, owner.metadata.uid))
        return next(uids, None) if eviction.needs_task_payloads(subject) else None

    def put(self, kind: Kind, body: Object) -> None:
        """Store an object from a watch, a list or a reply, unless a newer version or its deletion is known."""
        written = body["metadata"]
        if kind is Kind.ROLE and written["name"] != GRANTS_ROLE:  # no watch would remove an attempt's Role
            return
        cached = self._objects[kind].get(written["name"])
        is_deleted = written["uid"] in self._tombstones
        if not is_deleted and cached and not self._is_update(cached.entry, int(written["resourceVersion"])):
            return
        if (entry := self._parse(kind, body, cached.entry if cached else None)) is None:
            return
        meta = entry.metadata
        if is_deleted:
            if kind is Kind.POD:
                self._keep_last_state(kind, entry)
            return
        if cached and cached.entry.metadata.uid != meta.uid:
            self.forget(kind, cached.entry.metadata)
            cached = None
        old = cached.entry if cached else None
        entry = entry.after(old) if isinstance(entry, Pod) and isinstance(old, Pod) else entry
        entry = self._without_unused_payloads(entry)
        self.changes += 1
        self.newest_version = max(self.newest_version, meta.version)
        # A standby pod's object is new to the Task that takes it over, whose list may have begun before that.
        is_known = cached and parent_uid(kind, cached.entry.metadata) == parent_uid(kind, meta)
        added_at_change = cached.added_at_change if cached and is_known else self.changes
        self._objects[kind][meta.name] = CachedObject(entry, added_at_change)
        self._names[meta.uid] = meta.name
        if isinstance(entry, Task | Workflow) and not eviction.needs_task_payloads(entry):
            self._evict_children(meta.uid)
        self._reindex(kind, old, entry)
        for earlier in self.continued_by(entry) if isinstance(entry, Task) and entry.status.phase.ended else ():
            self._evict_children(earlier.metadata.uid)

    def deleted(self, kind: Kind, body: Object) -> None:
        """Remove an object whose deletion a watch has reported. `body` is its last state."""
        meta = Meta.parse(body)
        self.forget(kind, meta)
        if kind in (Kind.TASK, Kind.JOB, Kind.POD) and (entry := self._parse(kind, body)):
            self._keep_last_state(kind, entry)

    def forget(self, kind: Kind, meta: Meta) -> None:
        """Remove an object that is known to be gone, and leave a tombstone."""
        now = time.monotonic()
        self._tombstones.setdefault(meta.uid, Tombstone(parent_uid(kind, meta), now))
        while (oldest := next(iter(self._tombstones.items())))[1].at < now - TOMBSTONE_SECONDS:
            del self._tombstones[oldest[0]]
            self._last_states.discard(oldest[0])
        old = self.by_uid(kind, meta.uid)
        if old is None:
            return
        del self._objects[kind][meta.name], self._names[meta.uid]
        self._last_states.discard_children(meta.uid)
        # Not a Task: its last cached state would be mistaken for the state in which it was deleted.
        if kind in (Kind.JOB, Kind.POD):
            self._keep_last_state(kind, old)
        self._reindex(kind, old, None)

    def sweep(self, kind: Kind, present: set[str], began: int, parent: str | None = None) -> None:
        """Remove the objects whose UIDs a list lacked, among all of the kind or among one parent's children.

        `began` is the value of `changes` when the list began. Objects that were added after that are kept.
        """
        for entry in self.find(kind, OF_PARENT, parent) if parent else self.all(kind):
            if entry.metadata.uid not in present and self._objects[kind][entry.metadata.name].added_at_change <= began:
                self.forget(kind, entry.metadata)

    def _without_unused_payloads(self, entry: Entry) -> Entry:
        if isinstance(entry, Pod):  # a Task that has ended has its own copy of the output
            task = self.by_uid(Kind.TASK, parent_uid(Kind.POD, entry.metadata))
            return entry.without_output() if task and task.status.phase.ended else entry
        return eviction.evicted(entry) if isinstance(entry, Task) and self._can_evict(entry) else entry

    def _can_evict(self, task: Task) -> bool:
        if is_builder(task.metadata):  # steps go on reading its input and output
            return False
        uid = task.metadata.reeve_owner_uid
        owner = self.by_uid(Kind.WORKFLOW, uid) or self.by_uid(Kind.TASK, uid)
        if isinstance(owner, Task) and self.count(Kind.TASK, CONTINUING, owner.metadata.name):
            return False
        return eviction.is_done(task) and (not eviction.needs_task_payloads(owner) if owner else uid is None)

    def _is_update(self, known: Entry, version: int) -> bool:
        """True if this version is newer than the cached one, or brings back payloads that are needed again."""
        if version != known.metadata.version:
            return version > known.metadata.version
        return isinstance(known, Task) and eviction.is_evicted(known) and not self._can_evict(known)

    def _evict_children(self, parent: str) -> None:
        for kind in (Kind.TASK, Kind.POD):
            for child in self.find(kind, OF_PARENT, parent):
                slim = self._objects[kind][child.metadata.name].entry = self._without_unused_payloads(child)
                for index in indexes_of(kind, slim):
                    self._indexed.setdefault(index, {})[child.metadata.name] = slim

    def _keep_last_state(self, kind: Kind, entry: Entry) -> None:
        """Keep a deleted object's newest state, if its owner may still need to read it."""
        meta = entry.metadata
        parent = self._tombstones[meta.uid].parent
        owner_kind = Kind.WORKFLOW if kind is Kind.TASK else Kind.TASK
        owner = self.by_uid(owner_kind, parent)
        if owner is None or (owner.status.closed_at if kind is Kind.TASK else owner.status.phase.ended):
            return
        if isinstance(entry, Task) and is_past_turn(entry, owner.status):  # a long loop would leave thousands
            return
        known = self._last_states.of(kind, owner.metadata.uid).get(meta.uid)
        if known is None or known.metadata.version < meta.version:
            entry = entry.after(known) if isinstance(entry, Pod) and known else entry
            # No decision reads the input or the output of a deleted Task.
            entry = eviction.evicted(entry) if isinstance(entry, Task) else entry
            self._last_states.put(kind, owner.metadata.uid, entry)
            self._on_change(kind, entry, None)

    def _reindex(self, kind: Kind, old: Entry | None, new: Entry | None) -> None:
        fresh = set(indexes_of(kind, new)) if new else set()
        for index in set(indexes_of(kind, old)) - fresh if old else ():
            _discard(self._indexed, index, old.metadata.name if old else "")
        for index in fresh:
            self._indexed.setdefault(index, {})[new.metadata.name if new else ""] = new
        self._on_change(kind, old, new)

    @staticmethod
    def _parse(kind: Kind, body: Object, earlier: Entry | None = None) -> Entry | None:
        try:
            has_payloads = not (isinstance(earlier, Task) and eviction.is_evicted(earlier))
            return earlier.updated(body) if isinstance(earlier, Resource) and has_payloads else PARSERS[kind](body)
        except Exception as error:  # one bad object must not stop the watch that it shares with others
            meta = body["metadata"]
            log.error("cannot read %s %s/%s: %s", kind.title, meta["namespace"], meta["name"], type(error).__name__)
            return None


def _discard(table: dict[Any, dict[str, Any]], key: Any, member: str) -> None:
    members = table.get(key, {})
    members.pop(member, None)
    if not members:
        table.pop(key, None)
