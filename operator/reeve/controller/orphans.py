"""Finds what a Task leaves behind when it is deleted with --cascade=orphan: its Jobs, ServiceAccounts and subtasks.

Nothing would ever stop these or take their rights away, so the operator deletes them. Garbage collection then removes
the pods, and the reports, Roles and bindings, which belong to the ServiceAccounts. A standby pod's report owns its
ServiceAccount, so that report is deleted too.
"""

from reeve.api.kubernetes.kinds import Kind
from reeve.controller.cache.indexes import DISOWNED, Entry, disowned_by
from reeve.controller.cache.store import Cache

KINDS = (Kind.JOB, Kind.SERVICE_ACCOUNT, Kind.TASK_REPORT, Kind.TASK)


def is_orphan(cache: Cache, kind: Kind, entry: Entry) -> bool:
    """True if the object was made for a Task that is gone, and has no owner that would take it along."""
    task_uid = disowned_by(kind, entry.metadata)
    return task_uid is not None and cache.by_uid(Kind.TASK, task_uid) is None


def left_by(cache: Cache, task_uid: str) -> list[tuple[Kind, Entry]]:
    """Return the objects that were made for this Task and have lost their owner."""
    return [(kind, entry) for kind in KINDS for entry in cache.find(kind, DISOWNED, task_uid)]
