"""The keys of the work queue, each of which names one object to reconcile."""

from typing import NamedTuple

from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta


class Key(NamedTuple):
    namespace: str
    kind: Kind
    name: str
    # Keys with different roots take turns, so a large Workflow does not starve a small one.
    root_uid: str


def standby_key(namespace: str) -> Key:
    """Return the one key for all of a namespace's standby pods. No other pod is reconciled by itself."""
    return Key(namespace, Kind.POD, "standby", "")


def root_uid_of(kind: Kind, meta: Meta) -> str:
    """Return the UID of the top-level Workflow or Task that the object belongs to, or "" for other kinds."""
    return meta.root_uid if kind in (Kind.WORKFLOW, Kind.TASK) else ""
