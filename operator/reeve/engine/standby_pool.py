"""Decides which standby pods a namespace is to have: for Workers with `standby`, and for Workflows that look ahead.

Nothing about these pods is stored in a status until a Task records one. So any of them may be deleted at any time, and
a crash costs at most a cold start. `api/standby.py` describes their objects.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from reeve.api import environments
from reeve.api.data import Object
from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.launch import Launch
from reeve.api.platform import Platform
from reeve.api.standby import LIFETIMES, Lookahead, Program, Standby, StandbyLaunch
from reeve.api.stored import standby_name
from reeve.api.text import clip, printable
from reeve.api.v1alpha1.requirements import Installed
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.worker import StandbyStatus, Worker
from reeve.engine.access import check_granted
from reeve.engine.file_service import FileFacts
from reeve.engine.run_kinds import run_kind_of
from reeve.engine.task_stages.attempt import environment, file_access
from reeve.engine.workflow.lookahead import MOST_PODS

# The most pods that all the Workflows of a namespace have waiting.
MOST_AHEAD = 16
# A Worker's pod is replaced this long before its lifetime ends, so that the new one is ready in time.
RENEWAL = timedelta(minutes=1)
# A pod that has failed keeps its place until it is this old, which slows down the next try.
RETRY_AFTER = timedelta(seconds=30)
POD_OVERDUE = timedelta(seconds=10)
GIVING_WAY = "other pods wait for a quota or a node, so none is kept ready"


@dataclass(frozen=True)
class Expectation:
    """What a Workflow looks ahead to, and since when that has been unchanged."""

    workflow: Meta
    lookahead: Lookahead
    since: datetime


@dataclass(frozen=True)
class PoolSnapshot:
    namespace: str
    # The standby pods that no Task has claimed.
    standbys: tuple[Standby, ...]
    expectations: tuple[Expectation, ...]
    # The Workers that have `standby`.
    workers: tuple[Worker, ...]
    grants: tuple[Object, ...]
    builders: Mapping[str, Task]
    files: FileFacts
    # True if attempts are waiting for room, or were a moment ago.
    gives_way: bool
    # A number that is higher after each write in the namespace. It makes the names of new pods unique.
    version: int


@dataclass
class PoolDecision:
    deletions: list[Standby] = field(default_factory=list)
    launches: list[StandbyLaunch] = field(default_factory=list)
    # The manifests of the builders that Workers' pods wait for, by the Worker's UID.
    builders: dict[str, Object] = field(default_factory=dict)
    # By the Worker's UID.
    statuses: dict[str, StandbyStatus] = field(default_factory=dict)
    wake_times: list[datetime] = field(default_factory=list)


class NotInstalled(Exception):
    """A program's requirements are not stored yet. `builder` is the manifest of a builder, if there is none."""

    def __init__(self, message: str, builder: Object | None) -> None:
        super().__init__(message)
        self.builder = builder


def decide(observed: PoolSnapshot, now: datetime) -> PoolDecision:
    """Return the standby pods to start and to delete. May raise NeedsFileService."""
    pool = _Pool(observed, now)
    for standby in observed.standbys:
        if standby.is_whole and not observed.gives_way:
            pool.unmatched[standby.metadata.owner_uid, standby.shape].append(standby)
    for worker in observed.workers:
        pool.decision.statuses[worker.metadata.uid] = pool.keep_for_worker(worker)
    for expectation in () if observed.gives_way else observed.expectations:
        pool.keep_for_workflow(expectation)
    pool.decision.deletions = [standby for standby in observed.standbys if standby.name not in pool.kept]
    return pool.decision


class _Pool:
    def __init__(self, observed: PoolSnapshot, now: datetime) -> None:
        self.observed, self.now, self.decision = observed, now, PoolDecision()
        # The existing pods, by owner and shape, and the names of those that stay.
        self.unmatched: dict[tuple[str | None, str], list[Standby]] = defaultdict(list)
        self.kept: set[str] = set()
        self.counts = Counter(standby.metadata.owner_uid for standby in observed.standbys if standby.is_whole)
        self.room = MOST_AHEAD - sum(self.counts[one.workflow.uid] for one in observed.expectations)

    def keep_for_worker(self, worker: Worker) -> StandbyStatus:
        meta, wanted = worker.metadata, worker.spec.standby or 0
        if self.observed.gives_way or (worker.status.reason and worker.status.observed_generation == meta.generation):
            return StandbyStatus(message=worker.status.message or GIVING_WAY)
        try:
            launch = self._launch(Program(meta.name, worker.spec), Kind.WORKER, meta)
        except NotInstalled as lacking:
            self.decision.builders |= {meta.uid: lacking.builder} if lacking.builder else {}
            return StandbyStatus(message=str(lacking))
        except Fault as fault:
            return StandbyStatus(message=fault.message)
        usable = sorted(self._usable(launch), key=lambda one: not one.is_ready)
        renew_after = LIFETIMES[Kind.WORKER] - RENEWAL
        fresh = [one for one in usable if one.age(self.now) < renew_after][:wanted]
        old = [one for one in usable if one.age(self.now) >= renew_after and one.is_ready]
        kept = fresh + old[: wanted - sum(one.is_ready for one in fresh)]
        self._keep(kept, launch, renew_after)
        self._keep([one for one in kept if not one.pods], launch, POD_OVERDUE)
        self._start(launch, wanted - len(fresh))
        return StandbyStatus(ready=sum(one.is_ready for one in kept), message=next(_problems(kept, self.now), None))

    def keep_for_workflow(self, expectation: Expectation) -> None:
        meta, lookahead = expectation.workflow, expectation.lookahead
        idle_at = expectation.since + LIFETIMES[Kind.WORKFLOW]
        if self.now >= idle_at or not (self.room > 0 or self.counts[meta.uid]):
            return
        spare: dict[str, int] = {}
        missing: list[StandbyLaunch] = []
        for index, program in enumerate((*lookahead.wanted, *lookahead.kept)):
            try:
                launch = self._launch(program, Kind.WORKFLOW, meta)
            except (Fault, NotInstalled):  # the step's own Task will say what is wrong, or have the packages installed
                continue
            if launch.shape not in spare:
                usable = list(self._usable(launch))
                spare[launch.shape] = len(usable)
                self._keep(usable, launch)
            spare[launch.shape] -= 1
            missing += [launch] if index < len(lookahead.wanted) and spare[launch.shape] < 0 else []
        for launch in missing[: max(min(MOST_PODS - self.counts[meta.uid], self.room), 0)]:
            self._start(launch, 1)
            self.room -= 1
        self.decision.wake_times += [idle_at] if any(self.unmatched[meta.uid, shape] for shape in spare) else []

    def _usable(self, launch: StandbyLaunch) -> Iterator[Standby]:
        """Yield the existing pods that count as being of this launch."""
        for standby in self.unmatched[launch.owner.uid, launch.shape]:
            if standby.age(self.now) < _lifetime(standby, launch):
                yield standby

    def _keep(self, standbys: Sequence[Standby], launch: StandbyLaunch, *further_ages: timedelta) -> None:
        """Keep the pods, and decide again when one of them reaches the end of its lifetime or a further age."""
        for standby in standbys:
            self.kept.add(standby.name)
            waits = (age - standby.age(self.now) for age in (_lifetime(standby, launch), *further_ages))
            self.decision.wake_times += [self.now + wait for wait in waits if wait > timedelta(0)]

    def _start(self, wanted: StandbyLaunch, count: int) -> None:
        for _ in range(count):
            unique = (wanted.owner.uid, self.observed.version, self.now.isoformat(), len(self.decision.launches))
            self.decision.launches.append(wanted.named(standby_name(*unique)))

    def _launch(self, program: Program, owner_kind: Kind, owner: Meta) -> StandbyLaunch:
        """Return the launch of a pod for the program, with no name yet. May raise Fault or NotInstalled."""
        observed, run = self.observed, program.spec.run
        check_granted(program.spec, observed.grants, observed.namespace)
        kind, installed, platform = run_kind_of(run), self._installed(program), Platform.of(observed.grants)
        has_files = kind.may_store_files(run) and file_access.is_enabled(observed.grants)
        launch = Launch(
            task=Meta(name="", namespace=observed.namespace),
            job="",
            attempt=0,
            worker_name=program.worker_name,
            worker=program.spec,
            command=kind.command(run),
            args=(),
            files={},
            variables={},
            held=False,
            file_service=observed.files.require_address() if has_files else None,
            platform=platform,
        )
        shape = program.shape(installed, launch.file_service, platform)
        return StandbyLaunch(environment.with_installed(launch, installed), shape, owner_kind, owner)

    def _installed(self, program: Program) -> Installed | None:
        if not program.spec.run.requirements:
            return None
        build = environment.build_for(program.spec, self.observed.grants, self.observed.namespace)
        builder = self.observed.builders.get(build.task_name)
        if builder and environments.Build.of(builder) == build and (installed := environments.installed_by(builder)):
            return installed
        state = "has failed to install" if builder and builder.status.phase.ended else "is installing"
        manifest = None if builder else build.manifest(self.observed.namespace)
        raise NotInstalled(f"Task {build.task_name} {state} run.requirements", manifest)


def _lifetime(standby: Standby, launch: StandbyLaunch) -> timedelta:
    """Return the age at which the pod is removed. A Workflow's pod is not worth waiting for a node."""
    lacks_node = launch.owner_kind is Kind.WORKFLOW and any(pod.lacks_room for pod in standby.pods)
    return RETRY_AFTER if standby.has_failed or lacks_node else LIFETIMES[launch.owner_kind]


def _problems(standbys: Sequence[Standby], now: datetime) -> Iterator[str]:
    """Yield why each of the pods that has met a problem is not ready."""
    for standby in standbys:
        if not (standby.pods or standby.has_failed) and standby.age(now) >= POD_OVERDUE:
            yield f"a Job has no pod, perhaps for a quota; see kubectl describe job {standby.name}"
    for pod in (pod for standby in standbys for pod in standby.pods):
        if pod.obstacle:
            yield clip(printable(f"a pod cannot start: {pod.obstacle}"))
        elif pod.exit and not pod.disruption:
            said = pod.exit.message or f"exit code {pod.exit.code}; check that the image has the current worker SDK"
            yield clip(printable(f"a pod ended before it was assigned: {said}"))
