"""What a Task's stages are given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from reeve.api import names
from reeve.api.data import Object
from reeve.api.fields import parse_duration
from reeve.api.observed import Job, Plain, Pod
from reeve.api.report import TaskReport
from reeve.api.task import Attempt, Task, TaskSpec, TaskStatus
from reeve.api.worker import Worker, WorkerSpec
from reeve.engine.decision import Snapshot
from reeve.expressions.evaluator import Evaluator

DEFAULT_TIMEOUT = "1h"
DEFAULT_START_TIMEOUT = "10m"


@dataclass(frozen=True)
class TaskSnapshot(Snapshot):
    task: Task
    workers: Mapping[str, Worker] = field(default_factory=dict)
    # The rules of the Role reeve-grants.
    grants: tuple[Object, ...] = ()
    # The Task that its workers-from annotation names.
    sibling: Task | None = None
    jobs: tuple[Job, ...] = ()
    pods: tuple[Pod, ...] = ()
    accounts: tuple[Plain, ...] = ()
    reports: tuple[TaskReport, ...] = ()
    # The last known state of children that are gone.
    gone_jobs: tuple[Job, ...] = ()
    gone_pods: tuple[Pod, ...] = ()
    # False while its Workflow has yet to record it; looked up only when its Job is held.
    is_on_record: bool = True
    # Whether the namespace's admitter holds one of its Worker's `concurrency` slots for it.
    has_slot: bool = False
    # The latest warning Event about the Job or pod, once Events are confirmed.
    warning: str | None = None

    def job_of(self, attempt: Attempt, *, gone: bool = False) -> Job | None:
        jobs = self.gone_jobs if gone else self.jobs
        return next((job for job in jobs if job.metadata.name == attempt.job), None)

    def pod_of(self, attempt: Attempt) -> Pod | None:
        """Its first pod, even if that is gone. Kubernetes can make a second, which is stopped."""
        own = [pod for pod in (*self.gone_pods, *self.pods) if pod.metadata.labels.get(names.JOB) == attempt.job]
        return min(own, key=lambda pod: (pod.metadata.created_at, pod.metadata.name), default=None)

    def report_of(self, attempt: Attempt) -> TaskReport | None:
        return next((report for report in self.reports if report.metadata.name == attempt.job), None)


@dataclass(frozen=True)
class Context:
    seen: TaskSnapshot
    now: datetime
    evaluator: Evaluator

    @property
    def spec(self) -> TaskSpec:
        return self.seen.task.spec

    @property
    def timeout(self) -> str:
        return self.spec.timeout or DEFAULT_TIMEOUT

    @property
    def start_timeout(self) -> str:
        return self.spec.start_timeout or DEFAULT_START_TIMEOUT

    def start_deadline(self, since: datetime) -> datetime:
        return since + parse_duration(self.start_timeout)

    def program(self, status: TaskStatus) -> WorkerSpec:
        found = program(self.spec, status)
        assert found, "the Resolve stage comes first"
        return found


@dataclass(frozen=True)
class Progression:
    """A stage's answer. If the stage changed, the next one is asked in the same pass."""

    status: TaskStatus
    wake_at: datetime | None = None


def candidates(spec: TaskSpec) -> tuple[str | None, ...]:
    """The Workers to try, in order; None is the inline program."""
    return (spec.worker, *(spec.fallback or ()))


def worker_name(spec: TaskSpec, status: TaskStatus) -> str | None:
    return candidates(spec)[status.counters.fallbacks]


def program(spec: TaskSpec, status: TaskStatus) -> WorkerSpec | None:
    name = worker_name(spec, status)
    if name is None:
        return WorkerSpec.model_construct(run=spec.run) if spec.run else None
    return next((snapshot.spec for snapshot in status.workers if snapshot.name == name), None)


def with_attempt(status: TaskStatus, attempt: Attempt) -> TaskStatus:
    return status.but(attempts=(*status.attempts[:-1], attempt))
