"""Holds the state of one served namespace, and works out which objects to reconcile when something in it changes."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import partial
from http import HTTPStatus
from typing import Any

from reeve.api import names
from reeve.api.data import Object
from reeve.api.environments import is_builder
from reeve.api.grants import GRANTS_ROLE
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.kubernetes.observed import Job, Pod
from reeve.api.standby import is_unassigned
from reeve.api.stored import label_value
from reeve.api.v1alpha1.signal import Signal
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_report import TaskReport
from reeve.api.v1alpha1.worker import WorkerSpec
from reeve.api.v1alpha1.workflow import Workflow
from reeve.controller import orphans
from reeve.controller.cache.eviction import is_done
from reeve.controller.cache.indexes import (
    ABOUT,
    ATTEMPT_KINDS,
    CLAIMS,
    HELD,
    INSTALLING,
    LISTENING,
    OF_PARENT,
    RESOLVING,
    STARTING,
    UNFINISHED_IN,
    Entry,
    parent_uid,
    step_key,
)
from reeve.controller.cache.sink import CacheSink
from reeve.controller.cache.store import PARSERS, Cache
from reeve.controller.delays import (
    BATCH_DELAY,
    FEW_ITEMS,
    HOUSEKEEPING_DELAY,
    PROGRESS_DELAY,
    REPORT_DELAY,
)
from reeve.controller.keys import Key, root_uid_of, standby_key
from reeve.controller.limits import ancestors, lingering
from reeve.controller.limits.admitter import Admitter
from reeve.controller.limits.crowding import Crowding, Nodes
from reeve.controller.limits.meter import Meter
from reeve.controller.limits.run_queues import RunQueues
from reeve.controller.limits.standbys import Standbys
from reeve.controller.refusals import Backoff
from reeve.controller.warning_events import WarningEvents
from reeve.engine.ancestry import Ancestry
from reeve.engine.refusal import Refusal, Writes
from reeve.engine.task_stages.attempt.admission import slot_request_of
from reeve.engine.task_stages.attempt.reports import may_be_final
from reeve.engine.task_stages.context import program
from reeve.engine.workflow.memo import WorkflowMemo
from reeve.kube.cluster import ApiError

RECONCILED = (Kind.WORKFLOW, Kind.TASK, Kind.WORKER, Kind.TEMPLATE, Kind.IDEMPOTENCY_RECORD, Kind.SIGNAL)
# The Role or the CRDs of an earlier release lack these kinds. All else is served without them.
OPTIONAL = (Kind.SIGNAL,)


def _may_be_final(task: Task) -> bool:
    running = None if task.problem else program(task.spec, task.status)
    return running is not None and may_be_final(running)


class ServedNamespace:
    """One namespace's cache and limits, and what the reconciler remembers between reconciles."""

    def __init__(
        self,
        name: str,
        add_to_queue: Callable[[Key, float], None],
        clock: Callable[[], datetime],
        nodes: Nodes | None = None,
    ) -> None:
        """`nodes` is shared by all the namespaces of one operator."""
        self.name, self._add_to_queue, self._clock = name, add_to_queue, clock
        self.cache = Cache(self._changed)
        self.meter = Meter(self.cache)
        self.admitter = Admitter(self.cache, self.meter, clock)
        self.run_queues = RunQueues(self.cache, clock)
        self.standbys = Standbys(self.cache, self.meter, clock, partial(add_to_queue, standby_key(name)))
        self.crowding = Crowding(name, self.cache, nodes or Nodes(), self._room_changed)
        self.warnings = WarningEvents(name, clock)
        self._worker_specs: Mapping[str, WorkerSpec] | None = None
        self._unlisted = set(PARSERS)
        self.unreadable: set[Kind] = set()
        # The rest is keyed by UID. Losing any of it costs time, never correctness: a restart begins with a fresh list.
        # The object's writes that keep failing.
        self.backoffs: dict[str, dict[Writes, Backoff]] = {}
        # The generation at which the object's status was too large to store.
        self.too_large: dict[str, int] = {}
        # What a Workflow's decision keeps, to save work in the next one.
        self.memos: dict[str, WorkflowMemo] = {}
        # Objects whose last reconcile failed, with the kinds of children to list again.
        self.needs_refresh: dict[str, tuple[Kind, ...]] = {}
        # The name of the Task's next Job, once that Job's ServiceAccount and rights exist.
        self.prepared: dict[str, str] = {}
        # The keys that are paused until this object changes.
        self.paused: dict[str, set[Key]] = {}

    @property
    def is_listed(self) -> bool:
        """True once every kind has been listed. Nothing is reconciled before that."""
        return not self._unlisted

    @property
    def grants(self) -> tuple[Object, ...]:
        """The rules of the namespace's grants Role, which say what its workers may be given."""
        role = self.cache.get(Kind.ROLE, GRANTS_ROLE)
        return role.rules if role else ()

    @property
    def worker_specs(self) -> Mapping[str, WorkerSpec]:
        """The valid Workers, by name. The mapping never changes, so a decision may read it in another thread."""
        if self._worker_specs is None:
            self._worker_specs = {one.metadata.name: one.spec for one in self.cache.all(Kind.WORKER) if not one.problem}
        return self._worker_specs

    def refusals(self, uid: str) -> tuple[Refusal, ...]:
        """Return what the object's next decision is told of its writes that keep failing."""
        return tuple(backoff.refusal for backoff in self.backoffs.get(uid, {}).values() if backoff.is_shown)

    def of_run(self, kind: Kind, root_uid: str) -> tuple[Any, ...]:
        """Return the Tasks or Workflows with this root. There is no index for that, so use it sparingly."""
        return tuple(one for one in self.cache.all(kind) if one.metadata.root_uid == root_uid)

    def sink(self, kind: Kind) -> CacheSink:
        """Return the sink through which a watch of this kind fills the cache."""
        return CacheSink(self.cache, kind, self._listed)

    def enqueue(self, kind: Kind, entry: Entry | None, delay: float = 0) -> None:
        """Queue the object for a reconcile after `delay` seconds. None is ignored."""
        if entry and self.is_listed:
            self._add_to_queue(Key(self.name, kind, entry.metadata.name, root_uid_of(kind, entry.metadata)), delay)

    def ancestry_of(self, subject: Task | Workflow) -> Ancestry:
        return ancestors.ancestry_of(subject, self.cache, self.meter, self._clock())

    def lingering_below(self, workflow_uid: str) -> tuple[tuple[Pod, datetime], ...]:
        return tuple(lingering.below(workflow_uid, self.cache, self.meter, self._clock()))

    def has_started(self, task: Task) -> bool:
        """True if the Task has created a Job, or has delivered an assignment to a standby pod."""
        jobs, reports = (self.cache.find(kind, OF_PARENT, task.metadata.uid) for kind in (Kind.JOB, Kind.TASK_REPORT))
        has_job = any(names.STANDBY not in job.metadata.labels for job in jobs)
        return has_job or any(report.spec.assignment for report in reports)

    def drop_memo(self, uid: str) -> None:
        """Free what was kept between the reconciles of a Workflow that has ended or is gone."""
        if memo := self.memos.pop(uid, None):
            memo.clear()

    def watch_failed(self, kind: Kind, error: ApiError) -> None:
        """Go on without an optional kind that the operator may not read, or that the cluster does not have."""
        is_lacking = kind in OPTIONAL and error.code in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)
        if is_lacking and kind not in self.unreadable:
            self._listed(kind)
            self.unreadable.add(kind)
            self._enqueue_listening(self.cache.all(Kind.WORKFLOW))

    def _enqueue_listening(self, workflows: Iterable[Workflow]) -> None:
        for workflow in workflows:
            self._enqueue_all(Kind.TASK, self.cache.find(Kind.TASK, LISTENING, workflow.metadata.uid))

    def _listed(self, kind: Kind) -> None:
        """Note that a kind has been listed. After the last kind, queue everything that may have work."""
        if kind in self.unreadable:
            self.unreadable.remove(kind)
            self._enqueue_listening(self.cache.all(Kind.WORKFLOW))
        if kind in self._unlisted:
            self._unlisted.remove(kind)
            if self.is_listed:
                self.meter.start()
                for reconciled in RECONCILED:
                    found = self.cache.all(reconciled)
                    self._enqueue_all(
                        reconciled, (one for one in found if not isinstance(one, Task) or self._has_work(one))
                    )
                self.standbys.start()
                for leftover in orphans.KINDS:
                    found = self.cache.all(leftover)
                    self._enqueue_all(leftover, (one for one in found if orphans.is_orphan(self.cache, leftover, one)))

    def _enqueue_orphans(self, kind: Kind, old: Any, new: Any) -> None:
        """Queue an object that has become an orphan, or what a deleted Task has left behind."""
        if new and orphans.is_orphan(self.cache, kind, new):
            self.enqueue(kind, new)
        elif new is None and kind is Kind.TASK:
            for leftover, entry in orphans.left_by(self.cache, old.metadata.uid):
                self.enqueue(leftover, entry)

    def _has_work(self, task: Task) -> bool:
        """True if the Task is not done, will expire, or has rights to delete or a Job or pod to stop."""
        reports, jobs, pods, accounts = (self.cache.find(kind, OF_PARENT, task.metadata.uid) for kind in ATTEMPT_KINDS)
        has_rights = accounts or any(names.STANDBY in report.metadata.labels for report in reports)
        is_cleaned_up = not has_rights and all(job.finished for job in jobs) and all(pod.ended for pod in pods)
        return not (is_done(task) and is_cleaned_up) or is_builder(task.metadata)

    def _enqueue_cleanup(self, task: Task) -> None:
        if self._has_work(task):
            self.enqueue(Kind.TASK, task, HOUSEKEEPING_DELAY)

    def _changed(self, kind: Kind, old: Any, new: Any) -> None:
        """Queue the objects that a change in the cache concerns. `new` is None after a deletion."""
        self._worker_specs = None if kind is Kind.WORKER else self._worker_specs
        if not self.is_listed:
            return
        entry = new or old
        self.standbys.changed(kind, old, new)
        for key in self.paused.pop(entry.metadata.uid, ()):
            self._add_to_queue(key, 0)
        if kind in RECONCILED and not (isinstance(new, Task) and is_done(new)):
            self.enqueue(kind, entry)  # also when it is gone, which drops its timer
        if (kind in RECONCILED or kind in orphans.KINDS) and new is None:
            self._forget(entry.metadata.uid)
        self._restore_changed(kind, old, new)
        self._enqueue_orphans(kind, old, new)
        self._enqueue_installing(kind, entry.metadata)
        if kind is Kind.TASK:
            self._task_changed(old, new)
        elif kind is Kind.WORKFLOW:
            self._workflow_changed(old, new)
        elif kind is Kind.TEMPLATE:
            self._enqueue_all(Kind.WORKFLOW, self.cache.find(Kind.WORKFLOW, ABOUT, entry.metadata.name))
        elif kind in (Kind.WORKER, Kind.ROLE):
            self._enqueue_all(Kind.WORKER, self.cache.all(Kind.WORKER) if kind is Kind.ROLE else ())
            self._enqueue_all(Kind.TASK, self.cache.find(Kind.TASK, RESOLVING, ""))
        elif kind is Kind.IDEMPOTENCY_RECORD:
            self._enqueue_all(Kind.TASK, self.cache.find(Kind.TASK, ABOUT, entry.metadata.name))
        elif kind is Kind.SIGNAL:
            self._signal_changed(entry)
        elif kind is Kind.APPROVAL:
            self.enqueue(Kind.TASK, None if entry.problem else self.cache.get(Kind.TASK, entry.spec.task))
        else:
            self._child_changed(kind, old, new)
            self._enqueue_all(Kind.WORKFLOW, self.run_queues.attempt_changed())

    def _room_changed(self) -> None:
        if self.is_listed:
            self._add_to_queue(standby_key(self.name), 0)

    def _restore_changed(self, kind: Kind, old: Any, new: Any) -> None:
        """Take up the usage of an object whose restore is complete, and keep the messages of held runs current."""
        if (
            isinstance(new, Workflow | Task)
            and old
            and names.RESTORING in old.metadata.labels.keys() - new.metadata.labels.keys()
        ):
            self.meter.adopt(new)
        if kind in (Kind.WORKER, Kind.TEMPLATE):
            for held in (Kind.WORKFLOW, Kind.TASK):
                self._enqueue_all(held, self.cache.find(held, HELD, ""))

    def _enqueue_installing(self, kind: Kind, meta: Meta) -> None:
        """Queue the Tasks that wait for a Python environment, if a builder or the package index may have changed."""
        if kind is Kind.ROLE or (kind is Kind.TASK and meta.name.startswith(names.BUILDER_PREFIX)):
            self._enqueue_all(Kind.TASK, self.cache.find(Kind.TASK, INSTALLING, ""))

    def _enqueue_all(self, kind: Kind, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.enqueue(kind, entry)

    def _forget(self, uid: str) -> None:
        self.meter.forget(uid)
        self.drop_memo(uid)
        for table in (self.backoffs, self.too_large, self.needs_refresh, self.prepared):
            table.pop(uid, None)

    def _enqueue_starting_tasks(self, owner: str) -> None:
        """Queue the owner's Tasks that have started nothing: each waits until the owner's status records it."""
        for task in self.cache.find(Kind.TASK, STARTING, owner):
            if not self.has_started(task):
                self.enqueue(Kind.TASK, task)

    def _signal_changed(self, signal: Signal) -> None:
        if workflow := None if signal.problem else self.cache.get(Kind.WORKFLOW, signal.spec.workflow):
            self._enqueue_listening([workflow])
            self.enqueue(Kind.WORKFLOW, workflow, BATCH_DELAY)

    def _workflow_changed(self, old: Workflow | None, new: Workflow | None) -> None:
        workflow = new or old
        assert workflow
        meta = workflow.metadata
        self._enqueue_starting_tasks(meta.uid)
        self._enqueue_all(Kind.WORKFLOW, self.run_queues.workflow_changed(old, new))
        if old and new:
            for released in ancestors.released_by(old, new, self.cache, self._clock()):
                self.enqueue(*released)
        else:
            self._enqueue_all(Kind.SIGNAL, self.cache.find(Kind.SIGNAL, ABOUT, meta.name))
        if meta.owner_uid:
            self._enqueue_all(Kind.TASK, self.cache.find(Kind.TASK, ABOUT, meta.name))
            for kind in (Kind.WORKFLOW, Kind.TEMPLATE):
                self.enqueue(kind, self.cache.by_uid(kind, meta.owner_uid))

    def _child_changed(self, kind: Kind, old: Any, new: Any) -> None:
        """Handle a change to a Job, pod, ServiceAccount or TaskReport."""
        meta = (new or old).metadata
        if is_unassigned(meta):
            self._enqueue_all(Kind.TASK, self.cache.find(Kind.TASK, CLAIMS, meta.labels.get(names.JOB, "")))
        elif task := self.cache.by_uid(Kind.TASK, parent_uid(kind, meta)):
            if task.status.phase.ended:
                self._enqueue_cleanup(task)
            else:
                self.enqueue(Kind.TASK, task, self._delay_for(task, old, new))
            if kind is Kind.POD and names.API_SERVER in meta.labels:
                self._enqueue_awaiting_exit(task, meta)
        elif kind in (Kind.JOB, Kind.POD):  # of a Task that was deleted
            self.enqueue(Kind.WORKFLOW, self.cache.by_uid(Kind.WORKFLOW, meta.labels.get(names.WORKFLOW_UID)))
            self._enqueue_all(
                Kind.IDEMPOTENCY_RECORD,
                self.cache.find(Kind.IDEMPOTENCY_RECORD, OF_PARENT, meta.labels.get(names.TASK_UID, "")),
            )
            self._enqueue_all(Kind.TASK, self.admitter.admissible(meta.labels.get(names.WORKER, "")))

    def _delay_for(self, task: Task, old: Any, new: Any) -> float:
        """Return how long an unfinished Task can wait to hear of this change to one of its attempt's objects."""
        if isinstance(new or old, TaskReport):
            is_just_assigned = old and is_unassigned(old.metadata)
            return 0 if is_just_assigned or (new and new.status.final and _may_be_final(task)) else REPORT_DELAY
        is_routine = new is not None and not (
            (isinstance(new, Pod) and (new.disruption or not new.may_run))
            or (isinstance(new, Job) and (new.suspended or new.finished))
        )
        return PROGRESS_DELAY if is_routine and self._is_one_of_many(task) else 0

    def _enqueue_awaiting_exit(self, task: Task, pod: Meta) -> None:
        """Queue what may be waiting for this pod to stop, if its attempt has already ended."""
        if any(one.finished_at and one.job == pod.labels.get(names.JOB) for one in task.status.attempts):
            self._enqueue_all(Kind.TASK, self.admitter.admissible(pod.labels.get(names.WORKER, "")))
            workflows = (one for one in self.meter.owners(task) if isinstance(one, Workflow))
            self._enqueue_all(Kind.WORKFLOW, (one for one in workflows if one.status.ending and not one.is_at_rest))

    def _can_batch(self, task: Task) -> bool:
        """True if the Task's owner need not hear of this change at once: the Task is new, or one of many."""
        return not task.status.conditions or self._is_one_of_many(task)

    def _is_one_of_many(self, task: Task) -> bool:
        return self.cache.count(Kind.TASK, UNFINISHED_IN, step_key(task.metadata)) > FEW_ITEMS

    def _task_changed(self, old: Task | None, new: Task | None) -> None:
        task = new or old
        assert task
        if new:
            self.meter.count(old, new)
        if new and is_done(new):
            self._enqueue_cleanup(new)
        if owner := next(self.meter.owners(task), None):
            delay = BATCH_DELAY if self._can_batch(task) else 0
            self.enqueue(Kind.TASK if isinstance(owner, Task) else Kind.WORKFLOW, owner, delay)
        self._enqueue_all(
            Kind.IDEMPOTENCY_RECORD, self.cache.find(Kind.IDEMPOTENCY_RECORD, OF_PARENT, task.metadata.uid)
        )
        self._enqueue_starting_tasks(task.metadata.uid)
        for worker in {slot.worker for one in (old, new) if one and (slot := slot_request_of(one))}:
            self._enqueue_all(Kind.TASK, self.admitter.admissible(label_value(worker)))
