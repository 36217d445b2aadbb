"""Defines what a reconcile is given and what it returns.

The controller fills a `Snapshot` from its cache and calls the resource's `decide`, which returns a `Decision`. The
cache can lag, so before it concludes that a child is gone, `decide` calls `Snapshot.require_live_read`. The controller
then reads those children from the API server, and calls `decide` again.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from reeve.api.data import Object
from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.launch import Launch
from reeve.api.standby import Handover, Lookahead
from reeve.api.v1alpha1.idempotency_record import KeySpec
from reeve.api.v1alpha1.status import Reason, Status, Usage
from reeve.engine.ancestry import Ancestry
from reeve.engine.refusal import Refusal, Verb

S = TypeVar("S", bound=Status, covariant=True)
NO_USAGE = Usage()
NO_ANCESTORS = Ancestry()


class NeedsLiveRead(Exception):
    """Asks the controller to read one kind of child from the API server, and then to call `decide` again.

    For Events, `about` is the UID of the object that they concern. For a Workflow, it is the name.
    """

    def __init__(self, kind: Kind, about: str | None = None) -> None:
        self.kind, self.about = kind, about


def object_too_large() -> Fault:
    """Return the Fault for an object whose status the API server has refused as too large."""
    advice = "make its spec, input or output smaller, or pass the data as a file"
    return Fault(Reason.TOO_LARGE, f"with its status it would be over Kubernetes' limit of 1.5 MiB an object; {advice}")


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """What a reconcile has observed. Each resource's subclass adds the object and its children."""

    # The kinds of children that were read from the API server for this decision.
    read_live: frozenset[Kind] = frozenset()
    # The writes that the object's last decision asked for, and that the API server refused or failed.
    refusals: tuple[Refusal, ...] = ()
    # False until the owner's status records this object. Until then the object starts no work, because deleting it
    # would leave no trace.
    is_on_record: bool = True
    # True if the API server has refused the object's next status as too large.
    is_too_large: bool = False
    # What all the Tasks below the object have spent, including deleted Tasks.
    spent_below: Usage = NO_USAGE
    ancestry: Ancestry = NO_ANCESTORS

    def refusal(self, verb: Verb | None, *kinds: Kind, group: str | None = None) -> Refusal | None:
        """Return the refusal of a write to one of these kinds, if there is any. None matches every verb or group."""
        matching = (one for one in self.refusals if one.writes.kind in kinds and verb in (None, one.writes.verb))
        return next((one for one in matching if group in (None, one.writes.group)), None)

    def require_live_read(self, *kinds: Kind, about: str | None = None) -> None:
        """Raise NeedsLiveRead unless these kinds were read from the API server for this snapshot."""
        for kind in kinds:
            if kind not in self.read_live:
                raise NeedsLiveRead(kind, about)


@dataclass(frozen=True)
class Patch:
    kind: Kind
    target: Meta
    body: Object


@dataclass(frozen=True)
class Deletion:
    kind: Kind
    target: Meta


@dataclass(frozen=True)
class Event:
    """A Kubernetes Event. It is sent only after the status that it describes has been stored."""

    reason: str
    message: str
    warning: bool = False
    # The fields to log, if the Event reports an entry of the decision log. They never hold user data.
    log_fields: Object | None = None


@dataclass(frozen=True)
class RecordWrite:
    """Creates an IdempotencyRecord, or replaces it if it has not changed since it was `observed`."""

    name: str
    spec: KeySpec
    observed: Meta | None


@dataclass(frozen=True)
class Decision(Generic[S]):
    """The result of a reconcile: the new status, the other writes to make, and when to reconcile again.

    The status is stored first. Every reconcile derives the other writes from the stored status, so a crash loses
    nothing.
    """

    status: S
    patches: tuple[Patch, ...] = ()
    deletions: tuple[Deletion, ...] = ()
    # The manifests of Tasks and Workflows to create.
    creations: tuple[Object, ...] = ()
    # The attempt whose Job is to be created.
    launch: Launch | None = None
    # The attempt that is to be handed to its standby pod.
    handover: Handover | None = None
    # For a Workflow, the programs whose pods are worth starting ahead.
    lookahead: Lookahead | None = None
    record_write: RecordWrite | None = None
    # True if this Task waits for a quota that finished Jobs may be filling.
    needs_room: bool = False
    events: tuple[Event, ...] = ()
    wake_at: datetime | None = None
