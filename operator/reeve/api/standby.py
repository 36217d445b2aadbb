"""A standby pod is started before its attempt exists. It waits for one assignment, runs it and ends.

Until then, its Job and TaskReport belong to the Workflow that looks ahead, or to the Worker that has `standby`. The
report owns the ServiceAccount, which owns the Role and the bindings. A Task first records the pod in its status. It
then labels the pod, takes over the report with the write that delivers the assignment, and lastly takes over the Job.
From then on, the objects are an attempt's like any others.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from reeve import VERSION
from reeve.api import limits, names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.kubernetes.observed import Job, Pod
from reeve.api.launch import Launch
from reeve.api.platform import Platform
from reeve.api.stored import digest
from reeve.api.v1alpha1.requirements import Installed
from reeve.api.v1alpha1.run import SDK_FIELDS, Resources, as_number
from reeve.api.v1alpha1.task_report import TaskReport
from reeve.api.v1alpha1.worker import WorkerSpec

# How long a pod may wait, by the kind of its owner. A Worker's pods read their Secrets anew that often.
LIFETIMES = {Kind.WORKFLOW: timedelta(minutes=2), Kind.WORKER: timedelta(minutes=10)}
# The most that an ordinary program requests, or is limited to.
ORDINARY = {"cpu": 1, "memory": 1024 * limits.MIB}


def is_unassigned(meta: Meta) -> bool:
    """True if the object is part of a standby pod, and no Task has taken it over."""
    return names.STANDBY in meta.labels and not meta.labels.get(names.TASK_UID)


@dataclass(frozen=True)
class Program:
    """What a pod is started for: a Worker, or with no name an inline program."""

    worker_name: str | None
    spec: WorkerSpec

    @property
    def is_ordinary(self) -> bool:
        """True if its pod asks for little, and would fit on any node."""
        run = self.spec.run
        resources = run.resources or Resources()
        amounts = (*(resources.requests or {}).items(), *(resources.limits or {}).items())
        is_small = all(name in ORDINARY and as_number(amount) <= ORDINARY[name] for name, amount in amounts)
        return is_small and not (self.spec.pod or run.shared_memory or any(one.size for one in run.scratch or ()))

    @property
    def is_harmless(self) -> bool:
        """True if a Workflow may start its pod ahead, with nobody having asked for that."""
        spec = self.spec
        is_plain = spec.run.uses_sdk and spec.run.has_report and not (spec.run.image or spec.access)
        return is_plain and not (spec.must_start_cold or spec.standby) and self.is_ordinary

    def shape(self, installed: Installed | None, file_service: str | None, platform: Platform) -> str:
        """Return a digest of all that is fixed once the pod has started. An attempt takes only a pod of its shape.

        Inline programs differ only in their assignment, so they share pods. A Worker's pods are its own.
        """
        run = self.spec.run
        fixed = self.spec.but(standby=None) if self.worker_name else run.but(**dict.fromkeys(SDK_FIELDS))
        around = (installed and installed.digest, file_service, platform.annotations)
        return digest(VERSION, self.worker_name, run.kind_field, fixed.to_json(), *around)


@dataclass(frozen=True)
class Lookahead:
    """The programs that a Workflow expects to run soon."""

    # One entry for each pod to have ready, the most urgent first.
    wanted: tuple[Program, ...]
    # Programs of the steps that are under way. No pod is started for these, but any that is there is kept.
    kept: tuple[Program, ...]
    # The run's attempts so far. This makes the value differ whenever the run has got further.
    attempts: int


@dataclass(frozen=True)
class Standby:
    """The objects of one standby pod that no Task has taken over. Any of them may be missing."""

    name: str
    report: TaskReport | None
    job: Job | None
    pods: tuple[Pod, ...]

    @property
    def metadata(self) -> Meta:
        first = self.report or self.job
        assert first
        return first.metadata

    @property
    def shape(self) -> str:
        return self.metadata.labels[names.STANDBY]

    def age(self, now: datetime) -> timedelta:
        return now - (self.metadata.created_at or now)

    @property
    def is_whole(self) -> bool:
        """True if it has its report and its Job, and neither is being deleted."""
        return all(part and not part.metadata.deleting for part in (self.report, self.job))

    @property
    def has_failed(self) -> bool:
        """True if its pod has ended, is on its way out, or is not the only one."""
        if not self.pods:
            return bool(self.job and (self.job.had_pod or self.job.finished))
        return len(self.pods) > 1 or any(not pod.may_run or pod.disruption or pod.has_deadline for pod in self.pods)

    @property
    def is_ready(self) -> bool:
        """True if the pod has said that it waits for an assignment."""
        waiting = self.report and self.report.status.waiting
        return self.is_whole and not self.has_failed and any(pod.metadata.name == waiting for pod in self.pods)


@dataclass(frozen=True)
class StandbyLaunch:
    """All that is needed to build a standby pod's objects. `launch` has a blank Task, and no files."""

    launch: Launch
    shape: str
    owner_kind: Kind
    owner: Meta

    def named(self, job: str) -> "StandbyLaunch":
        return replace(self, launch=replace(self.launch, job=job))


@dataclass(frozen=True)
class Handover:
    """A standby pod and its report, and the attempt that they are to be given."""

    launch: Launch
    pod: Meta
    report: Meta
    at: datetime
