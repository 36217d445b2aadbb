"""Decides whose turn it is among the Workflows that share a concurrency key.

`admissions` looks at all the runs of one key. The controller hands each Workflow its own `Admission` in the
snapshot, and `lifecycle/queueing.py` acts on it. So a run is replaced by its own reconcile, and no Workflow writes to
another.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from reeve.api.v1alpha1.concurrency import PlaceState, Policy
from reeve.api.v1alpha1.workflow import Workflow

NAMES_SHOWN = 3


@dataclass(frozen=True)
class Contender:
    """A run that holds a slot of a key, or waits for one."""

    uid: str
    name: str
    key: str
    limit: int
    policy: Policy
    position: tuple[datetime, int]
    is_holding: bool
    # True if the run's steps are over, so that cancelling it would change nothing.
    is_ending: bool


@dataclass(frozen=True)
class Admission:
    """What a run is told. With no field set, a queued run has to wait a moment longer, and any other goes on."""

    may_start: bool = False
    # The names of the runs that keep this run from starting.
    behind: tuple[str, ...] = ()
    # The name of the newer run for which this run is cancelled.
    replaced_by: str | None = None


def contender_of(workflow: Workflow) -> Contender | None:
    """Return the Workflow as a contender, or None if it neither holds a slot nor could use one."""
    meta, status, place = workflow.metadata, workflow.status, workflow.status.concurrency
    # A queued run that is held by an invalid edit keeps its position, but the runs behind it may pass.
    is_waiting = status.is_queued and not (status.phase.ended or meta.deleting)
    if place is None or not (is_waiting or place.state is PlaceState.HOLDING):
        return None
    is_ending = meta.deleting or bool(status.ending and not status.ending.final)
    position = (place.queued_at, place.order)
    return Contender(meta.uid, meta.name, place.key, place.limit, place.policy, position, not is_waiting, is_ending)


def admissions(contenders: Iterable[Contender]) -> dict[str, Admission]:
    """Return the turn of each run of one key, by UID. A run starts once fewer runs than its limit are ahead of it."""
    line = sorted(
        contenders, key=lambda one: (not one.is_holding, not (one.is_holding and one.is_ending), one.position)
    )
    holders = [one.name for one in line if one.is_holding]
    found: dict[str, Admission] = {}
    # How many runs at the front of the line have to make room, and for which run.
    replaced, replacer = 0, ""
    for ahead, one in enumerate(line):
        if one.is_holding:
            found[one.uid] = Admission()
        elif ahead < one.limit:
            found[one.uid] = Admission(may_start=True)
        else:
            behind = sorted(holders)[:NAMES_SHOWN] if ahead == len(holders) else [line[ahead - 1].name]
            found[one.uid] = Admission(behind=tuple(behind))
            if one.policy == "Replace" and ahead - one.limit + 1 > replaced:
                replaced, replacer = ahead - one.limit + 1, one.name
    return found | {one.uid: Admission(replaced_by=replacer) for one in line[:replaced] if not one.is_ending}
