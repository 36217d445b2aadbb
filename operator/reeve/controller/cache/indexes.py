"""Defines the indexes under which the cache finds an object, besides its name and UID."""

from collections.abc import Iterator
from typing import Protocol

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.kubernetes.observed import Job, Pod
from reeve.api.standby import is_unassigned
from reeve.api.stored import label_value
from reeve.api.v1alpha1.approval import Approval
from reeve.api.v1alpha1.idempotency_record import IdempotencyRecord
from reeve.api.v1alpha1.signal import Signal
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import Stage, TaskStatus
from reeve.api.v1alpha1.worker import Worker
from reeve.api.v1alpha1.workflow import Workflow
from reeve.controller.cache.eviction import is_evicted
from reeve.engine import children
from reeve.engine.kinds import kind_of_task
from reeve.engine.task_stages.attempt.admission import slot_request_of
from reeve.engine.workflow.from_template import is_template_missing
from reeve.engine.workflow.run_queue import contender_of

ATTEMPT_KINDS = (Kind.TASK_REPORT, Kind.JOB, Kind.POD, Kind.SERVICE_ACCOUNT)

# An index is (kind, one of these names, a value). In each name, "this ..." is what the value identifies.
OF_PARENT = "of this Workflow or Task"
NESTED_IN = "is below this root, and is not one of the root's own Tasks"
ACTIVE_IN = "may still run, in this Workflow"
ACTIVE_FOR = "may still run, for this Worker"
HOLDING = "holds a slot of this Worker"
WAITING = "waits for a slot of this Worker"
ABOUT = "decides on this Task, uses this IdempotencyRecord, follows or signals this Workflow, or lacks this template"
STARTING = "may be waiting to be recorded by this Workflow or Task before it starts anything"
UNFINISHED_IN = "has not ended, in this step"
EVICTED_IN = "is cached without its payloads, in this Workflow or Task"
CONTINUING = "has not ended, and goes on from the Task of this name"
PAUSES = "keeps this Workflow or Task from being reconciled"
HELD = "was restored, and is held"
DISOWNED = "was made for this Task, and has no owner"
REVIEWING = "waits for a person"
CONTENDS_FOR = "holds or waits for a slot of this concurrency key"
UNSEEN = "has no status yet, and takes any `concurrency` from this template, or with no name has its own"
LISTENING = "waits for a Signal, or deletes those that are spent, in this Workflow"
RESOLVING = "looks for its Worker"
INSTALLING = "waits for a Python environment"
BUILDING = "is named as the builder of a Python environment"
UNASSIGNED = "is part of a standby pod that no Task has taken over, of this owner or Job, or with no value of any"
CLAIMS = "has recorded the standby pod of this name for an attempt that has not ended"
REPORTING = "may still run, and has a report"
KEEPS_STANDBY = "has `standby`"
NEEDS_ROOM = "is an attempt that waits for a quota, or its pod that waits for a node"
Index = tuple[Kind, str, str]


class Entry(Protocol):
    """Any parsed object in the cache."""

    @property
    def metadata(self) -> Meta: ...


def parent_uid(kind: Kind, meta: Meta) -> str | None:
    """Return the UID of the Workflow, Task or template that the object belongs to."""
    if kind is Kind.TASK:
        return meta.reeve_owner_uid
    if kind is Kind.WORKFLOW:
        return meta.owner_uid
    return meta.labels.get(names.TASK_UID) if kind in ATTEMPT_KINDS else None


def disowned_by(kind: Kind, meta: Meta) -> str | None:
    """Return the UID of the Task for which an attempt's object or a subtask was made, if it has lost its owner."""
    is_root = kind in (Kind.JOB, Kind.SERVICE_ACCOUNT) or (kind is Kind.TASK_REPORT and names.STANDBY in meta.labels)
    if meta.owner_uid is None and is_root and meta.name.startswith(names.JOB_PREFIX):
        return meta.labels.get(names.TASK_UID)
    return meta.labels.get(names.PARENT_UID) if meta.owner_uid is None and kind is Kind.TASK else None


def step_key(task: Meta) -> str:
    """Return a key that all Tasks of one step share."""
    return f"{task.reeve_owner_uid}/{task.labels.get(names.STEP)}"


def indexes_of(kind: Kind, entry: Entry) -> Iterator[Index]:
    """Yield every index under which the object belongs in its current state."""
    labels = entry.metadata.labels
    if parent := parent_uid(kind, entry.metadata):
        yield kind, OF_PARENT, parent
        if isinstance(entry, Task) and is_evicted(entry):
            yield kind, EVICTED_IN, parent
        if isinstance(entry, Task) and (entry.unknown_field or names.RESTORING in labels):
            yield kind, PAUSES, parent
    if task_uid := disowned_by(kind, entry.metadata):
        yield kind, DISOWNED, task_uid
    if isinstance(entry, Task | Workflow) and _is_nested(kind, entry.metadata):
        yield kind, NESTED_IN, entry.metadata.root_uid
    yield from ((kind, index, value) for index, value in _standby_indexes(entry))
    if kind in ATTEMPT_KINDS and not is_unassigned(entry.metadata):
        yield from ((kind, index, value) for index, value in _attempt_indexes(entry))
    if isinstance(entry, Approval | Signal) and not entry.problem:
        yield kind, ABOUT, entry.spec.task if isinstance(entry, Approval) else entry.spec.workflow
    if isinstance(entry, IdempotencyRecord) and entry.spec.holder:
        yield kind, OF_PARENT, entry.spec.holder.uid
    if isinstance(entry, Workflow):
        yield from ((kind, index, value) for index, value in _workflow_indexes(entry))
    if isinstance(entry, Workflow | Task) and entry.status.reason == Reason.RESTORED:
        yield kind, HELD, ""
    if isinstance(entry, Task):
        yield from ((kind, index, value) for index, value in _task_indexes(entry))


def _is_nested(kind: Kind, meta: Meta) -> bool:
    return meta.reeve_owner_uid is not None and (kind is Kind.WORKFLOW or meta.reeve_owner_uid != meta.root_uid)


def _standby_indexes(entry: Entry) -> Iterator[tuple[str, str]]:
    meta = entry.metadata
    if isinstance(entry, Task):
        if claimed := claim_of(entry.status):
            yield CLAIMS, claimed
        if entry.status.stage is Stage.RUN and entry.status.reason == Reason.QUOTA_EXCEEDED:
            yield NEEDS_ROOM, ""
    elif isinstance(entry, Worker):
        if not entry.problem and entry.spec.standby:
            yield KEEPS_STANDBY, ""
    elif is_unassigned(meta):
        yield UNASSIGNED, ""
        yield UNASSIGNED, meta.labels.get(names.JOB, "") if isinstance(entry, Pod) else meta.owner_uid or ""
    elif isinstance(entry, Pod) and entry.lacks_room:
        yield NEEDS_ROOM, ""


def _attempt_indexes(entry: Entry) -> Iterator[tuple[str, str]]:
    meta = entry.metadata
    if (isinstance(entry, Pod) and entry.may_run) or (isinstance(entry, Job) and not entry.finished):
        yield ACTIVE_IN, meta.labels.get(names.WORKFLOW_UID, "")
        yield ACTIVE_FOR, meta.labels.get(names.WORKER, "")
        if isinstance(entry, Pod) and names.API_SERVER in meta.labels:
            yield REPORTING, ""


def claim_of(status: TaskStatus) -> str | None:
    """Return the name of the standby pod that the Task's open attempt has, if it has one."""
    attempt = status.attempts[-1] if status.attempts else None
    return attempt.job if attempt and attempt.standby and not attempt.finished_at else None


def _workflow_indexes(workflow: Workflow) -> Iterator[tuple[str, str]]:
    if is_template_missing(workflow):
        yield ABOUT, workflow.spec.template or ""
    if contender := contender_of(workflow):
        yield CONTENDS_FOR, contender.key
    elif not (workflow.status.conditions or workflow.problem or workflow.metadata.deleting):
        if workflow.spec.concurrency:
            yield UNSEEN, ""
        elif workflow.spec.template:
            yield UNSEEN, workflow.spec.template


def _task_indexes(task: Task) -> Iterator[tuple[str, str]]:
    status = task.status
    if task.metadata.name.startswith(names.BUILDER_PREFIX):
        yield BUILDING, ""
    if status.phase.ended:
        return
    yield UNFINISHED_IN, step_key(task.metadata)
    if about := status.key.record if status.key else task.metadata.annotations.get(names.CHILD):
        yield ABOUT, about
    if status.worker_key:
        yield ABOUT, status.worker_key.record
    yield from ((CONTINUING, name) for name in children.continued_by(task))
    if not task.unknown_field and _may_wait_for_its_record(task):
        yield STARTING, task.metadata.reeve_owner_uid or ""
    if status.stage is Stage.RESOLVE:
        yield RESOLVING, ""
    if status.stage is Stage.INSTALL:
        yield INSTALLING, ""
    if task.spec.wait and task.spec.wait.signal:
        yield LISTENING, task.metadata.workflow_uid or ""
    if status.review:
        yield REVIEWING, ""
    if slot := slot_request_of(task):
        yield HOLDING if slot.holding else WAITING, label_value(slot.worker)


def _may_wait_for_its_record(task: Task) -> bool:
    status = task.status
    if status.stage is Stage.RUN:
        return bool(status.attempts[0].standby) or not status.attempts[0].job_uid
    return kind_of_task(task).may_wait_for_owner(status)
