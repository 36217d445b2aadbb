"""Hands out the slots of Workflows' concurrency keys, and finds the Workflows whose turn has changed.

The queues are the Workflows' statuses. This adds the three things that those do not show: a slot that has been granted
but is not stored yet, an older Workflow whose key is not known yet, and a deleted run whose pods have not stopped yet.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.observed import Pod
from reeve.api.schema.fields import earliest
from reeve.api.v1alpha1.workflow import Workflow
from reeve.controller.cache.indexes import ACTIVE_IN, CONTENDS_FOR, OF_PARENT, UNSEEN
from reeve.controller.cache.store import Cache
from reeve.engine import pods
from reeve.engine.workflow.run_queue import Admission, Contender, admissions, contender_of

# How long a Workflow that gets no status, perhaps because the API server refuses it, can hold up newer Workflows.
UNSEEN_PATIENCE = timedelta(seconds=60)


class RunQueues:
    def __init__(self, cache: Cache, clock: Callable[[], datetime]) -> None:
        self._cache, self._clock = cache, clock
        # By UID, the version that was granted a slot. The write that takes the slot is conditional on that version.
        self._granted: dict[str, int] = {}
        # By the UID of an unseen Workflow, until when it is waited for, and the keys that wait.
        self._awaited: dict[str, tuple[datetime, set[str]]] = {}
        # By key, each deleted holder, with the UIDs of itself and the Workflows below it.
        self._deleted: dict[str, dict[Contender, tuple[str, ...]]] = {}
        # By UID, when a queued Workflow's turn may change with no event.
        self._recheck: dict[str, datetime] = {}

    def request(self, workflow: Workflow) -> Admission:
        """Return the Workflow's turn. If it may start, its slot is reserved."""
        meta = workflow.metadata
        self._recheck.pop(meta.uid, None)
        if (contender := contender_of(workflow)) is None:
            return Admission()
        admission = self._admissions(contender.key)[meta.uid]
        if admission.may_start and meta.uid not in self._granted and (until := self._await_older(contender)):
            self._recheck[meta.uid] = until
            return Admission()
        if admission.may_start:
            self._granted[meta.uid] = meta.version
        lingering = (pod for uids in self._deleted.get(contender.key, {}).values() for pod in self._pods(uids))
        if deadline := earliest(map(pods.orphan_deadline, lingering)):
            self._recheck[meta.uid] = deadline
        return admission

    def recheck_at(self, uid: str) -> datetime | None:
        return self._recheck.pop(uid, None)

    def workflow_changed(self, old: Workflow | None, new: Workflow | None) -> Iterator[Workflow]:
        """Take note of a change in the cache, and yield the Workflows that have to act on it."""
        workflow = new or old
        assert workflow
        uid, before, after = workflow.metadata.uid, old and contender_of(old), new and contender_of(new)
        was_granted = self._granted.pop(uid, None) is not None
        keys = {one.key for one in (before, after) if one} if was_granted or before != after else set()
        if new is None or new.status.conditions:
            keys |= self._awaited.pop(uid, (None, set()))[1]
        if new is None and before and (before.is_holding or was_granted):
            gone = replace(before, is_holding=True, is_ending=True)
            self._deleted.setdefault(before.key, {})[gone] = tuple(self._with_descendants(uid))
        for key in keys:
            yield from self._due(key)

    def attempt_changed(self) -> Iterator[Workflow]:
        """Yield the Workflows that may start because the last pod or Job of a deleted run has stopped."""
        for key in list(self._deleted):
            if self._drop_stopped(key):
                yield from self._due(key)

    def _admissions(self, key: str) -> dict[str, Admission]:
        self._drop_stopped(key)
        found = filter(None, map(contender_of, self._cache.find(Kind.WORKFLOW, CONTENDS_FOR, key)))
        contenders = [replace(one, is_holding=True) if one.uid in self._granted else one for one in found]
        result = admissions([*contenders, *self._deleted.get(key, ())])
        starting = (uid for uid in self._granted if uid in result and not result[uid].replaced_by)
        return result | dict.fromkeys(starting, Admission(may_start=True))

    def _due(self, key: str) -> Iterator[Workflow]:
        """Yield the key's Workflows whose status does not reflect their turn."""
        for uid, admission in self._admissions(key).items():
            workflow = self._cache.by_uid(Kind.WORKFLOW, uid)
            if workflow and admission != Admission(behind=workflow.status.concurrency.waiting_for or ()):
                yield workflow

    def _await_older(self, contender: Contender) -> datetime | None:
        """Return until when to wait for an older Workflow that may turn out to have the same key, if there is one."""
        limited = (
            one.metadata.name for one in self._cache.all(Kind.TEMPLATE) if not one.problem and one.spec.concurrency
        )
        now = self._clock()
        older = [
            meta
            for template in ("", *limited)
            for workflow in self._cache.find(Kind.WORKFLOW, UNSEEN, template)
            if names.RESTORING not in (meta := workflow.metadata).labels
            if (meta.created_at or now, meta.version) < contender.position
        ]
        waits = [self._awaited.setdefault(meta.uid, (now + UNSEEN_PATIENCE, set())) for meta in older]
        until, keys = max(reversed(waits), key=lambda wait: wait[0], default=(now, set()))
        keys.add(contender.key)
        return until if until > now else None

    def _with_descendants(self, uid: str) -> Iterator[str]:
        yield uid
        for child in self._cache.find(Kind.WORKFLOW, OF_PARENT, uid):
            yield from self._with_descendants(child.metadata.uid)

    def _pods(self, uids: tuple[str, ...]) -> list[Pod]:
        found = (pod for uid in uids for pod in self._cache.find(Kind.POD, ACTIVE_IN, uid))
        return [pod for pod in found if pods.may_still_run(pod, self._clock())]

    def _drop_stopped(self, key: str) -> bool:
        """Forget the key's deleted holders of which nothing runs any more. Return True if there were any."""
        deleted = self._deleted.pop(key, {})
        running = {
            holder: uids
            for holder, uids in deleted.items()
            if self._pods(uids) or any(self._cache.count(Kind.JOB, ACTIVE_IN, uid) for uid in uids)
        }
        if running:
            self._deleted[key] = running
        return len(running) < len(deleted)
