"""Defines what a Task's stages are given and what they return, with a few lookups that they share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from reeve.api import names
from reeve.api.data import Object, value_of
from reeve.api.kubernetes.observed import Job, Plain, Pod
from reeve.api.schema.fields import parse_duration
from reeve.api.standby import Standby
from reeve.api.v1alpha1.approval import Approval
from reeve.api.v1alpha1.budget import Budget
from reeve.api.v1alpha1.idempotency_record import IdempotencyRecord
from reeve.api.v1alpha1.signal import Signal
from reeve.api.v1alpha1.task import Task, TaskSpec
from reeve.api.v1alpha1.task_report import TaskReport
from reeve.api.v1alpha1.task_status import Attempt, TaskStatus
from reeve.api.v1alpha1.worker import Worker, WorkerSpec
from reeve.api.v1alpha1.workflow import Workflow
from reeve.engine.checks import STEP_INPUT
from reeve.engine.decision import Deletion, Patch, RecordWrite, Snapshot
from reeve.engine.file_service import FileFacts
from reeve.engine.refusal import DEFAULT_START_TIMEOUT
from reeve.expressions.evaluator import Evaluator

DEFAULT_TIMEOUT = "1h"


@dataclass(frozen=True)
class Permit:
    """The answer of the namespace's admitter on whether the Task's next attempt may start."""

    # True if a slot of the Worker's `concurrency` is reserved, and an attempt in each budget above the Task.
    granted: bool = False
    # What is left of those budgets, before this attempt; None if there are none.
    remaining: Budget | None = None
    # Names the limit that is used up and its owner, if there is such a limit.
    spent: str | None = None


@dataclass(frozen=True)
class Continued:
    """An earlier Task of the same step, whose subtasks count as those of the Task that continues it."""

    task: Task
    subtasks: tuple[Task, ...]


@dataclass(frozen=True)
class TaskSnapshot(Snapshot):
    """A Task, with all the objects that its reconcile needs."""

    task: Task
    workers: Mapping[str, Worker] = field(default_factory=dict)
    # The rules of the Role reeve-grants.
    grants: tuple[Object, ...] = ()
    # The Task that the workers-from annotation names. This Task uses the same copies of the Workers.
    sibling: Task | None = None
    # All Tasks with the same root. They are given only for a pod that is not scheduled, after a live read of pods.
    tasks_of_run: tuple[Task, ...] = ()
    # The Jobs, pods and reports include those of a standby pod that the Task has recorded, but not yet taken over.
    jobs: tuple[Job, ...] = ()
    pods: tuple[Pod, ...] = ()
    accounts: tuple[Plain, ...] = ()
    reports: tuple[TaskReport, ...] = ()
    # The standby pods that are ready, and that this Task may take, the oldest first.
    standbys: tuple[Standby, ...] = ()
    # The last known state of children that are gone.
    gone_jobs: tuple[Job, ...] = ()
    gone_pods: tuple[Pod, ...] = ()
    permit: Permit = field(default_factory=Permit)
    subtasks: tuple[Task, ...] = ()
    # The newest first.
    continued: tuple[Continued, ...] = ()
    # The namespace's Tasks that are named as builders of Python environments.
    builders: tuple[Task, ...] = ()
    # The child Workflow, if the Task belongs to a template step.
    child: Workflow | None = None
    approvals: tuple[Approval, ...] = ()
    # For a wait, the Signals that were sent to its step, the oldest first.
    signals: tuple[Signal, ...] = ()
    # False if the operator's Role in the namespace is from before there were Signals.
    can_read_signals: bool = True
    # The IdempotencyRecords that `status.key` and `status.workerKey` name.
    record: IdempotencyRecord | None = None
    worker_record: IdempotencyRecord | None = None
    # The latest warning Event about the Job or pod. It is set only after a live read of Events.
    warning: str | None = None
    # Why Events could not be listed, if they could not.
    warning_error: str | None = None
    files: FileFacts = field(default_factory=FileFacts)
    # The web server's URL, or "" if there is none. It is None until the decision has asked for it.
    web_address: str | None = None

    def job_of(self, attempt: Attempt, *, gone: bool = False) -> Job | None:
        """Return the attempt's Job, or with `gone` the last known state of its deleted Job."""
        jobs = self.gone_jobs if gone else self.jobs
        return next((job for job in jobs if job.metadata.name == attempt.job), None)

    def pod_of(self, attempt: Attempt) -> Pod | None:
        """Return the attempt's first pod, even if it is gone. Kubernetes can create a second, which is stopped."""
        own = [pod for pod in (*self.gone_pods, *self.pods) if pod.metadata.labels.get(names.JOB) == attempt.job]
        return min(own, key=lambda pod: (pod.metadata.created_at, pod.metadata.name), default=None)

    def report_of(self, attempt: Attempt) -> TaskReport | None:
        return next((report for report in self.reports if report.metadata.name == attempt.job), None)


@dataclass(frozen=True)
class TaskContext:
    """All that a stage may read apart from the status. It does not change during a reconcile."""

    observed: TaskSnapshot
    now: datetime
    evaluator: Evaluator
    # The Task's spec as it is stored, if the spec in `observed` has a corrected input.
    asked: TaskSpec | None = None

    @classmethod
    def of(cls, observed: TaskSnapshot, now: datetime, evaluator: Evaluator) -> "TaskContext":
        """Return the context in which the stages see the input as reviewers have corrected it."""
        task = observed.task
        if task.status.correction is None or task.status.phase.ended:
            return cls(observed, now, evaluator)
        return cls(replace(observed, task=task.but(spec=task.corrected_spec)), now, evaluator, task.spec)

    @property
    def asked_input(self) -> Any:
        """The input before any correction."""
        return (self.asked or self.spec).input_value

    @property
    def spec(self) -> TaskSpec:
        return self.observed.task.spec

    @property
    def scope(self) -> Object:
        return scope_of(self.spec)

    @cached_property
    def subtasks_by_name(self) -> dict[str, Task]:
        return {subtask.metadata.name: subtask for subtask in self.observed.subtasks}

    @property
    def timeout(self) -> str:
        return self.spec.timeout or DEFAULT_TIMEOUT

    @property
    def start_timeout(self) -> str:
        return self.spec.start_timeout or DEFAULT_START_TIMEOUT

    def start_deadline(self, since: datetime) -> datetime:
        """Return when `startTimeout` runs out for a wait that began at `since`."""
        return since + parse_duration(self.start_timeout)

    def program(self, status: TaskStatus) -> WorkerSpec:
        """Return the spec of the current Worker or inline program. Call this only after the Resolve stage."""
        found = program(self.spec, status)
        assert found, "the Resolve stage comes first"
        return found


@dataclass(frozen=True)
class StageResult:
    """What a stage returns: the new status and, if the stage waits, its writes and when to wake.

    If the status names another stage, that stage runs in the same reconcile, and the other fields are dropped.
    """

    status: TaskStatus
    wake_at: datetime | None = None
    creations: tuple[Object, ...] = ()
    patches: tuple[Patch, ...] = ()
    deletions: tuple[Deletion, ...] = ()
    record_write: RecordWrite | None = None
    # True if the stage waits for a quota that finished Jobs may be filling.
    needs_room: bool = False


StageFunction = Callable[[TaskContext, TaskStatus], StageResult]


def scope_of(spec: TaskSpec) -> Object:
    """Return the variables that the Task's rules and messages can read."""
    given, own = value_of(spec.scope), spec.input_value
    return (given if isinstance(given, dict) else {"input": own}) | {STEP_INPUT: own}


def workers_to_try(spec: TaskSpec) -> tuple[str | None, ...]:
    """Return the Task's Worker and then its fallbacks, by name. None stands for the inline program."""
    return (spec.worker, *(spec.fallback or ()))


def work_key(task: Task) -> str:
    """Return the identifier of the Task's work: the digest that its owner gave it, or else its own UID."""
    uid = task.original_uid
    return task.metadata.annotations.get(names.WORK, uid) if task.metadata.reeve_owner_uid else uid


def worker_name(spec: TaskSpec, status: TaskStatus) -> str | None:
    """Return the name of the Worker that the Task is trying, or None for the inline program."""
    return workers_to_try(spec)[status.counters.fallbacks]


def program(spec: TaskSpec, status: TaskStatus) -> WorkerSpec | None:
    """Return the spec of the current Worker or inline program, or None if the Task has neither yet."""
    name = worker_name(spec, status)
    if name is None:
        return WorkerSpec.model_construct(run=spec.run) if spec.run else None
    return next((snapshot.spec for snapshot in status.workers if snapshot.name == name), None)


def with_attempt(status: TaskStatus, attempt: Attempt) -> TaskStatus:
    """Return the status with its latest attempt replaced."""
    return status.but(attempts=(*status.attempts[:-1], attempt))
