"""Reconciles one object: take a snapshot, ask the engine for a decision, write the status, then act.

The status is written first, conditional on `resourceVersion`, so nothing is done on the strength of a stale object.
If a call fails, its write may still have happened, so the next reconcile begins by reading from the API server.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from http import HTTPStatus
from typing import Any

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.schema.fields import earliest
from reeve.api.v1alpha1.status import Reason, Status
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.api.v1alpha1.workflow import Workflow
from reeve.api.v1alpha1.workflow_status import WorkflowStatus
from reeve.controller import addresses, orphans, pauses, snapshots, standby_keeper
from reeve.controller.actions import Actions
from reeve.controller.cache import eviction
from reeve.controller.file_service import FileService
from reeve.controller.keys import Key, root_uid_of, standby_key
from reeve.controller.namespace import RECONCILED, ServedNamespace
from reeve.controller.telemetry.changes import Change
from reeve.engine import idempotency_record, signal, too_large, worker
from reeve.engine.decision import Decision, Deletion, Event, NeedsLiveRead, object_too_large
from reeve.engine.file_service import FileFacts, NeedsFileService
from reeve.engine.receiver import NeedsReceiver
from reeve.engine.restore import hold
from reeve.engine.task import reconcile as task
from reeve.engine.web_server import NeedsWebAddress
from reeve.engine.workflow import reconcile as workflow
from reeve.engine.workflow.memo import WorkflowMemo
from reeve.engine.workflow_template import reconcile as template
from reeve.expressions.evaluator import Evaluator
from reeve.kube.cluster import ApiError, Cluster
from reeve.sandbox.settings import SandboxSettings

DecideFunction = Callable[[], Decision[Status]]
NO_STATUS = Status()
# A worker that names new files faster than they are confirmed must not keep a reconcile going.
MOST_FILE_QUESTIONS = 4
# The children that are listed again after a reconcile has failed partway through its actions.
CHILDREN = {Kind.WORKFLOW: (Kind.TASK,), Kind.TASK: (Kind.JOB, Kind.SERVICE_ACCOUNT, Kind.TASK)}


def _status_of(subject: Any) -> Status:
    """Return the status that the operator keeps on the object, or a blank one for a kind that has none."""
    status: Status = getattr(subject, "status", NO_STATUS)
    return status


@dataclass(frozen=True)
class Reconciler:
    cluster: Cluster
    evaluator: Evaluator
    settings: SandboxSettings
    clock: Callable[[], datetime]
    on_status_change: Callable[[Change], None]
    # Runs a decision off the event loop, because it blocks while expressions are evaluated.
    offload: Callable[[DecideFunction], Awaitable[Decision[Status]]]
    files: FileService

    async def reconcile(self, namespace: ServedNamespace, key: Key) -> datetime | None:
        """Reconcile the object, and return when it is next due, if ever. On ApiError the caller retries."""
        actions = Actions(self.cluster, self.settings, namespace, self.clock)
        if key == standby_key(namespace.name):
            return await standby_keeper.reconcile(actions, self.files)
        subject = namespace.cache.get(key.kind, key.name)
        if subject and subject.metadata.uid in namespace.needs_refresh:
            await self._refresh(namespace, key.kind, subject.metadata)
        subject, decision = await self._decide(namespace, key)
        if decision is None:
            return None
        meta = subject.metadata
        # If the reconcile fails from here on, a write may have happened without the cache knowing.
        namespace.needs_refresh[meta.uid] = ()
        if decision.status != _status_of(subject):
            try:
                await self._write_status(namespace, key.kind, meta, decision.status)
            except ApiError as error:
                if error.is_too_large and await self._handle_too_large(namespace, key.kind, subject):
                    return None
                raise
            self.on_status_change(Change(key.kind, subject, decision.status, decision.events))
        namespace.needs_refresh[meta.uid] = CHILDREN.get(key.kind, ())
        applied = await actions.apply(key.kind, subject, decision)
        if key.kind is Kind.WORKFLOW:
            namespace.standbys.expect(meta, decision.lookahead)
        if not applied.is_in_doubt:
            namespace.needs_refresh.pop(meta.uid, None)
        self._announce(key.kind, subject, *applied.events, *(decision.events if key.kind is Kind.SIGNAL else ()))
        if isinstance(decision.status, WorkflowStatus) and decision.status.phase.ended:
            namespace.drop_memo(meta.uid)
        recheck_at = namespace.admitter.recheck_at(subject) if key.kind is Kind.TASK else None
        return earliest([decision.wake_at, applied.retry_at, recheck_at, namespace.run_queues.recheck_at(meta.uid)])

    def _announce(self, kind: Kind, subject: Any, *events: Event) -> None:
        """Send Events that go with no change of status. The operator may send them only about Reeve's own kinds."""
        if events and kind.group == names.GROUP:
            self.on_status_change(Change(kind, subject, _status_of(subject), events))

    async def _write_status(self, namespace: ServedNamespace, kind: Kind, meta: Meta, status: Status) -> None:
        if isinstance(status, TaskStatus) and status.output is eviction.EVICTED:
            live = Task.parse(await self.cluster.get(kind, meta.namespace, meta.name))
            status = status.but(output=live.status.output)
        namespace.cache.put(kind, await self.cluster.replace_status(kind, meta, status.to_json()))

    async def _handle_too_large(self, namespace: ServedNamespace, kind: Kind, subject: Any) -> bool:
        """React to a status that was too large to store. Return True if there is no point in trying again.

        The first time, the next decision is told, and fails the object. If that status does not fit either, a new
        object gets the largest short status that does. The Event is all that shows if none fits.
        """
        meta = subject.metadata
        if too_large.is_short(subject.status) and subject.status.observed_generation == meta.generation:
            return True
        if namespace.too_large.get(meta.uid) != meta.generation:
            namespace.too_large[meta.uid] = meta.generation
            self._announce(kind, subject, Event(Reason.TOO_LARGE, object_too_large().message, warning=True))
            return False
        statuses = too_large.short_statuses(subject.status, meta.generation, self.clock())
        for status in statuses:
            try:
                await self._write_status(namespace, kind, meta, status)
            except ApiError as error:
                if not error.is_too_large:
                    raise
            else:
                self.on_status_change(Change(kind, subject, status, ()))
                break
        return bool(statuses)

    async def _decide(self, namespace: ServedNamespace, key: Key) -> tuple[Any, Decision[Status] | None]:
        """Return the object and its decision, or two Nones if the object is gone, being deleted or paused.

        A decision that will not trust the cache raises NeedsLiveRead, and is asked again after a fresh list.
        """
        read_live: frozenset[Kind] = frozenset()
        warning, facts, questions, found = None, self.files.known(), 0, addresses.Addresses()
        while (subject := namespace.cache.get(key.kind, key.name)) and not subject.metadata.deleting:
            if root_uid_of(key.kind, subject.metadata) != key.root_uid:  # same name, but another object and key
                break
            if orphans.is_orphan(namespace.cache, key.kind, subject):
                return subject, Decision(_status_of(subject), deletions=(Deletion(key.kind, subject.metadata),))
            if key.kind not in RECONCILED:
                break
            if pause := pauses.pause_of(namespace.cache, subject):
                self._pause(namespace, key, subject, pause)
                break
            if isinstance(subject, Workflow | Task) and (owner := namespace.cache.owner_to_reload(subject)):
                await self._list_children(namespace, key.kind, owner, Kind.TASK)
                continue
            try:
                decide = self._bind_decision(namespace, key, subject, read_live, warning, facts, found)
                decision = await self.offload(decide)
                # Another Task may have taken the same standby pod meanwhile.
                if not isinstance(decision.status, TaskStatus) or namespace.standbys.hold(subject, decision.status):
                    return subject, decision
            except NeedsFileService as question:
                if (questions := questions + 1) > MOST_FILE_QUESTIONS and question.job:
                    facts = replace(facts, receipt=None, error="the worker keeps naming new ones")
                else:
                    facts = await self.files.answer(namespace.name, facts, question)
            except (NeedsReceiver, NeedsWebAddress) as question:
                found = await addresses.answer(self.cluster, self.files.home, namespace.grants, found, question)
            except NeedsLiveRead as needed:
                warning = await self._read_live(namespace, key.kind, subject.metadata.uid, needed) or warning
                read_live |= {needed.kind}
        return None, None

    def _pause(self, namespace: ServedNamespace, key: Key, subject: Any, pause: pauses.Pause) -> None:
        """Have the key queued when the pause may be over, and report the pause once."""
        waiting = namespace.paused.setdefault(pause.cause_uid, set())
        if pause.event and key not in waiting:
            self._announce(key.kind, subject, pause.event)
        waiting.add(key)

    def _bind_decision(
        self,
        namespace: ServedNamespace,
        key: Key,
        subject: Any,
        read_live: frozenset[Kind],
        warning: str | None,
        facts: FileFacts,
        found: addresses.Addresses,
    ) -> DecideFunction:
        """Take a snapshot now, and return the kind's `decide` bound to it, ready to run in another thread."""
        kind, now, evaluator = key.kind, self.clock(), self.evaluator.share(key.root_uid)
        if kind in (Kind.WORKFLOW, Kind.TASK) and (restored := snapshots.of_hold(namespace, subject)):
            return partial(hold.decide, restored, now)
        if kind is Kind.WORKFLOW:
            memo = namespace.memos.setdefault(subject.metadata.uid, WorkflowMemo())
            observed = replace(snapshots.of_workflow(namespace, subject, read_live), receiver=found.receiver)
            return partial(workflow.decide, observed, now, evaluator, memo)
        if kind is Kind.SIGNAL:
            return partial(signal.decide, snapshots.of_signal(namespace, subject, read_live))
        if kind is Kind.TASK:
            seen = snapshots.of_task(namespace, subject, read_live, warning, facts)
            return partial(
                task.decide, seen if found.web is None else replace(seen, web_address=found.web), now, evaluator
            )
        if kind is Kind.TEMPLATE:
            return partial(template.decide, snapshots.of_template(namespace, subject), now, evaluator)
        if kind is Kind.IDEMPOTENCY_RECORD:
            return partial(idempotency_record.decide, snapshots.of_record(namespace, subject), now)
        standby = namespace.standbys.statuses.get(subject.metadata.uid)
        return partial(worker.decide, subject, namespace.grants, now, evaluator, standby)

    async def _refresh(self, namespace: ServedNamespace, kind: Kind, meta: Meta) -> None:
        """Read the object again, and any children that a failed reconcile may have written."""
        children = namespace.needs_refresh[meta.uid]
        try:
            namespace.cache.put(kind, await self.cluster.get(kind, meta.namespace, meta.name))
        except ApiError as error:
            if error.code != HTTPStatus.NOT_FOUND:
                raise
            namespace.cache.forget(kind, meta)
        for child in children:
            await self._list_children(namespace, kind, meta.uid, child)
        namespace.needs_refresh.pop(meta.uid, None)

    async def _read_live(self, namespace: ServedNamespace, kind: Kind, uid: str, needed: NeedsLiveRead) -> str | None:
        """Read what the decision needs into the cache. Events are not cached, so return the latest warning."""
        if needed.kind is Kind.EVENT:
            return await namespace.warnings.latest(self.cluster, needed.about)
        if needed.kind is not Kind.WORKFLOW:
            await self._list_children(namespace, kind, uid, needed.kind)
            return None
        async for body in self.cluster.list(needed.kind, namespace.name, fields=f"metadata.name={needed.about}"):
            namespace.cache.put(needed.kind, body)
        return None

    async def _list_children(self, namespace: ServedNamespace, parent_kind: Kind, parent: str, kind: Kind) -> None:
        """Bring the cache up to date with the API server's list of the parent's children of one kind."""
        of_tasks = names.WORKFLOW_UID if parent_kind is Kind.WORKFLOW else names.PARENT_UID
        # People write these, and put no label on them.
        labelled = kind not in (Kind.APPROVAL, Kind.SIGNAL)
        selector = f"{of_tasks if kind is Kind.TASK else names.TASK_UID}={parent}" if labelled else ""
        began, present = namespace.cache.changes, set()
        async for body in self.cluster.list(kind, namespace.name, labels=selector):
            present.add(body["metadata"]["uid"])
            namespace.cache.put(kind, body)
        namespace.cache.sweep(kind, present, began, parent if labelled else None)
