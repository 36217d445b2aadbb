"""Reads an object's `Ancestry` from the cache, and finds the objects that waited for an ancestor to stop them."""

from collections.abc import Iterator
from datetime import datetime

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.schema.fields import parse_duration
from reeve.api.v1alpha1.concurrency import PlaceState
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow import Workflow
from reeve.controller.cache.indexes import NESTED_IN, OF_PARENT
from reeve.controller.cache.store import Cache
from reeve.controller.limits.meter import Meter
from reeve.engine.ancestry import Ancestry
from reeve.engine.workflow.from_template import looks_ahead, timeout_of


def ancestry_of(subject: Task | Workflow, cache: Cache, meter: Meter, now: datetime) -> Ancestry:
    """Walk up the subject's owners. If the last one found names an owner of its own, that owner was deleted."""
    below, is_cleanup, is_stopping, is_deleted = subject, False, False, False
    keys, may_look_ahead = set(), True
    for owner in meter.owners(subject):
        if isinstance(owner, Workflow) and (place := owner.status.concurrency) and place.state is PlaceState.HOLDING:
            keys.add(place.key)
        # Compensation and `finally` run after their Workflow has stopped, whatever happens further up.
        is_cleanup |= names.UNBUDGETED in below.metadata.annotations
        is_stopping |= not is_cleanup and _is_stopping(owner, now)
        may_look_ahead &= not (isinstance(subject, Workflow) and isinstance(owner, Workflow)) or looks_ahead(owner)
        is_deleted |= owner.metadata.deleting
        below = owner
    return Ancestry(
        is_deleted=is_deleted or below.metadata.reeve_owner_uid is not None,
        is_stopping=is_stopping,
        is_cleanup=is_cleanup,
        concurrency_keys=frozenset(keys),
        looks_ahead=may_look_ahead,
        descendants=sum(cache.count(kind, NESTED_IN, subject.metadata.root_uid) for kind in (Kind.WORKFLOW, Kind.TASK)),
    )


def _is_stopping(owner: Task | Workflow, now: datetime) -> bool:
    """True if the owner is a Workflow that has stopped its main steps, or will in its next reconcile."""
    if not isinstance(owner, Workflow):
        return False
    if owner.spec.cancel or owner.status.ending:
        return True
    timeout, started_at = timeout_of(owner), owner.status.started_at
    return bool(timeout and started_at and now >= started_at + parse_duration(timeout))


def released_by(old: Workflow, new: Workflow, cache: Cache, now: datetime) -> Iterator[tuple[Kind, Task | Workflow]]:
    """Yield the objects that may go on because of this change to a Workflow above them.

    That happens if a cancel or a timeout is withdrawn before it has reached them, or the Workflow is made an orphan.
    """
    if (_is_stopping(old, now) and not _is_stopping(new, now)) or old.metadata.owner_uid != new.metadata.owner_uid:
        yield from _unfinished_below(new, cache)


def _unfinished_below(owner: Task | Workflow, cache: Cache) -> Iterator[tuple[Kind, Task | Workflow]]:
    for kind in (Kind.WORKFLOW, Kind.TASK):
        for child in cache.find(kind, OF_PARENT, owner.metadata.uid):
            if not child.status.phase.ended:
                yield kind, child
                yield from _unfinished_below(child, cache)
