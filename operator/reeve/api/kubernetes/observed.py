"""This module reduces Jobs and pods to the facts that the engine needs.

The rest is dropped to keep the cache small: a pod's input alone can be 250 KiB.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.meta import Meta, parse_time
from reeve.api.schema.fields import earliest

# The reason that the kubelet gives for a container that it found no trace of.
UNKNOWN_STATE = "ContainerStatusUnknown"
# How the scheduler says that a node is too full.
NO_ROOM = ("Insufficient ", "Too many pods")
NORMAL_WAITS = ("ContainerCreating", "PodInitializing")


@dataclass(frozen=True, slots=True)
class Plain:
    """An object of which only the metadata matters."""

    metadata: Meta

    @classmethod
    def parse(cls, body: Object) -> "Plain":
        return cls(Meta.parse(body))


@dataclass(frozen=True, slots=True)
class Job:
    metadata: Meta
    suspended: bool = False
    had_pod: bool = False
    finished: bool = False
    # True if Kueue decides when the Job starts.
    queued: bool = False

    @classmethod
    def parse(cls, body: Object) -> "Job":
        status = body.get("status") or {}
        holding = {condition["type"] for condition in status.get("conditions") or () if condition["status"] == "True"}
        counted = (status.get(count) for count in ("active", "succeeded", "failed", "terminating"))
        return cls(
            Meta.parse(body),
            suspended=bool(body["spec"].get("suspend")),
            had_pod=any(counted) or any((status.get("uncountedTerminatedPods") or {}).values()),
            finished=bool(holding & {"Complete", "Failed", "SuccessCriteriaMet", "FailureTarget"}),
            queued=names.KUEUE_QUEUE in (body["metadata"].get("labels") or ()),
        )


@dataclass(frozen=True, slots=True)
class Exit:
    """How and when a container terminated. `message` is its termination message."""

    code: int
    reason: str
    message: str
    at: datetime | None
    container: str = names.CONTAINER

    @property
    def is_clean(self) -> bool:
        """True if the container succeeded. It can exit with 0 after the kernel has killed a child for its memory."""
        return self.code == 0 and self.reason != "OOMKilled"


@dataclass(frozen=True, slots=True)
class Disruption:
    """A pod's deletion, eviction, preemption or loss. `at` is None if the time is not known."""

    cause: str
    at: datetime | None


@dataclass(frozen=True, slots=True)
class Pod:
    """The state of a worker's pod.

    `obstacle` says why the container cannot start yet, and `failure` is the pod's own reason for being Failed.

    With files, helper containers may run before and after the worker, one at a time. `started_at` is always the
    worker's start, and `exit` is the exit that ends the attempt: the first failure, or else the last container's.
    """

    metadata: Meta
    scheduled: bool = False
    scheduled_at: datetime | None = None
    obstacle: str | None = None
    started_at: datetime | None = None
    exit: Exit | None = None
    disruption: Disruption | None = None
    failure: str | None = None
    ended: bool = False
    has_deadline: bool = False
    containers: int = 1
    grace_seconds: int = 30
    # How many of the containers are Reeve's helpers, and since when one of them has been running.
    helpers: int = 0
    moving_since: datetime | None = None
    # The exit of a worker that succeeded, if a helper follows it.
    worker_exit: Exit | None = None

    @property
    def may_run(self) -> bool:
        """True if the worker's container, or a helper, is running or may still start."""
        return self.exit is None and not self.ended

    @property
    def lacks_room(self) -> bool:
        """True if the scheduler has found no node with enough left for the pod."""
        return not self.scheduled and any(words in (self.obstacle or "") for words in NO_ROOM)

    def without_output(self) -> "Pod":
        """Return the pod without its termination message, which holds the worker's output or error."""
        pod = replace(self, worker_exit=None) if self.worker_exit else self
        return replace(pod, exit=replace(pod.exit, message="")) if pod.exit and pod.exit.message else pod

    def after(self, earlier: "Pod") -> "Pod":
        """Return this state of the pod, merged with what an earlier state showed.

        The last steps of a deletion overwrite when the deletion began and what happened to the container.
        """
        disruptions = [found for found in (earlier.disruption, self.disruption) if found]
        return replace(
            self,
            started_at=self.started_at or earlier.started_at,
            exit=earlier.exit or self.exit,
            worker_exit=earlier.worker_exit or self.worker_exit,
            obstacle=self.obstacle or (earlier.obstacle if self.disruption and not self.started_at else None),
            disruption=earlier.disruption if earlier.exit else next(iter(disruptions), None),
        )

    @classmethod
    def parse(cls, body: Object) -> "Pod":
        spec, status = body["spec"], body.get("status") or {}
        conditions = {condition["type"]: condition for condition in status.get("conditions") or ()}
        states = _states(spec, status)
        exits = {name: end for name, state in states.items() if (end := _exit(name, state.get("terminated")))}
        last, worker, worker_exit = [*states][-1], states[names.CONTAINER], exits.get(names.CONTAINER)
        current = next((name for name in states if name not in exits), last)
        failed = status.get("phase") == "Failed"
        return cls(
            Meta.parse(body),
            scheduled=bool(spec.get("nodeName")),
            scheduled_at=_true_since(conditions.get("PodScheduled")),
            obstacle=_obstacle(states[current].get("waiting"), conditions.get("PodScheduled")),
            started_at=_started_at(worker["terminated"] if worker_exit else worker.get("running")),
            exit=next((end for end in exits.values() if not end.is_clean), exits.get(last)),
            disruption=_disruption(body, conditions.get("DisruptionTarget")),
            failure=_cause(status) if failed else None,
            ended=failed or status.get("phase") == "Succeeded",
            has_deadline="activeDeadlineSeconds" in spec,
            containers=sum(len(spec.get(key) or ()) for key in ("containers", "initContainers", "ephemeralContainers")),
            grace_seconds=spec.get("terminationGracePeriodSeconds", 30),
            helpers=len(states) - 1,
            moving_since=None if current == names.CONTAINER else _started_at(states[current].get("running")),
            worker_exit=worker_exit if last == names.STORE and worker_exit and worker_exit.is_clean else None,
        )


def _states(spec: Object, status: Object) -> dict[str, Object]:
    """Return the states of the worker's container and of its helpers, in the order in which they run."""
    present = {one.get("name") for key in ("initContainers", "containers") for one in spec.get(key) or ()}
    statuses = (one for key in ("initContainerStatuses", "containerStatuses") for one in status.get(key) or ())
    states = {one["name"]: one.get("state") or {} for one in statuses}
    own = (name for name in (names.FETCH, names.CONTAINER, names.STORE) if name in (*present, names.CONTAINER))
    return {name: states.get(name, {}) for name in own}


def _cause(source: Object) -> str:
    return ": ".join(filter(None, (source.get("reason"), source.get("message"))))


def _true_since(condition: Object | None) -> datetime | None:
    return parse_time(condition.get("lastTransitionTime")) if condition and condition["status"] == "True" else None


def _started_at(state: Object | None) -> datetime | None:
    return None if not state or state.get("reason") == "StartError" else parse_time(state.get("startedAt"))


def _exit(container: str, state: Object | None) -> Exit | None:
    if not state or state.get("reason") == UNKNOWN_STATE:
        return None
    finished_at = parse_time(state.get("finishedAt"))
    return Exit(state["exitCode"], state.get("reason", ""), state.get("message", ""), finished_at, container)


def _obstacle(waiting: Object | None, scheduled: Object | None) -> str | None:
    if waiting and waiting.get("reason") not in NORMAL_WAITS:
        return _cause(waiting)
    if scheduled and scheduled["status"] == "False":
        return _cause(scheduled)
    return None


def _disruption(body: Object, target: Object | None) -> Disruption | None:
    meta, status = body["metadata"], body.get("status") or {}
    deleted_at = parse_time(meta.get("deletionTimestamp"))
    if deleted_at:
        deleted_at -= timedelta(seconds=meta.get("deletionGracePeriodSeconds") or 0)
    # Without a deletion the DisruptionTarget may still be withdrawn, unless the kubelet has already acted on it.
    if target and target["status"] == "True" and (deleted_at or target.get("reason") == "TerminationByKubelet"):
        return Disruption(_cause(target), earliest([deleted_at, parse_time(target.get("lastTransitionTime"))]))
    if deleted_at:
        # The kubelet's last step of a deletion sets the grace period to 0 and the time to now, hiding when it began.
        return Disruption("it was deleted", deleted_at if meta.get("deletionGracePeriodSeconds") else None)
    if status.get("reason") in ("Evicted", "Terminated", "NodeLost", "Preempting"):
        return Disruption(_cause(status), None)
    return None
