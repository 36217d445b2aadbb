"""The stored format: digests, and the names of the objects that the operator creates.

The operator recognizes finished work by these values, which are kept in status and in objects' names. If one of them
changed, an upgrade would run that work again. The fixtures in tests/stored hold what each release computed.
"""

import hashlib
import re
from datetime import datetime
from typing import Any

from reeve.api.data import encode
from reeve.api.names import JOB_PREFIX

NAME_LENGTH = 63
HASH_LENGTH = 10
# The Job controller adds a hyphen and five characters to name a pod, and cuts a longer Job name to make room.
UNCUT_JOB_LENGTH = NAME_LENGTH - 6


def digest(*parts: Any) -> str:
    """Return a hash of the JSON values as 20 hex digits. Changing this would run finished work again."""
    return hashlib.sha256(encode(parts).encode()).hexdigest()[:20]


def _ending_in(stem: str, suffix: str, length: int = NAME_LENGTH) -> str:
    return f"{stem[: length - len(suffix) - 1].rstrip('-.')}-{suffix}"


def label_value(name: str) -> str:
    """Return the name as a label value, shortened and given a hash if it is longer than 63 characters."""
    return name if len(name) <= NAME_LENGTH else _ending_in(name, digest(name)[:HASH_LENGTH])


def task_name(workflow: str, step: str, work: str, run: int) -> str:
    """Return the name of a step's Task. `work` identifies what the Task does, and `run` counts restarts."""
    stem = f"{workflow[:28].rstrip('-.')}-{step}".replace(".", "-")
    return _ending_in(stem, digest(work, run)[:12])


def child_name(workflow: str, step: str, work: str) -> str:
    """Return the name of a template step's child Workflow, which stays the same when the step restarts."""
    return task_name(workflow, step, work, 0)


def scheduled_name(template: str, schedule: str, time: datetime) -> str:
    """Return the name of the Workflow that a schedule creates for one time.

    The hash keeps template a-b's schedule c apart from template a's schedule b-c.
    """
    stem = f"{template[:28].rstrip('-.')}-{schedule}".replace(".", "-")
    return _ending_in(stem, f"{time:%Y%m%d-%H%M}-{digest(template, schedule)[:5]}")


def subtask_name(task: str, task_uid: str, role: str, number: int) -> str:
    return _ending_in(f"{task[:40].rstrip('-.')}-{role}".replace(".", "-"), digest(task_uid, role, number)[:12])


def record_name(worker: str, key: str, *, of_worker: bool = False) -> str:
    """Return the name of the IdempotencyRecord for a step's key, or with `of_worker` for a Worker's own."""
    return _ending_in(worker.replace(".", "-"), digest(worker, key, "own") if of_worker else digest(worker, key))


def delivery_name(trigger: str, key: str) -> str:
    """Return the name of the Delivery that records the event with this key."""
    return _ending_in(trigger.replace(".", "-"), digest(trigger, key))


def job_name(task: str, task_uid: str, attempt: int, *, shares_account: bool = False) -> str:
    """Return the name of an attempt's Job, which its ServiceAccount, report, Role and binding share.

    On a shared ServiceAccount, only the pod's name tells attempts apart, so it must hold the whole of the Job's.
    """
    length = UNCUT_JOB_LENGTH if shares_account else NAME_LENGTH
    return _ending_in(JOB_PREFIX + task.replace(".", "-"), f"{digest(task_uid)[:HASH_LENGTH]}-{attempt}", length)


def standby_name(*unique: Any) -> str:
    """Return a name for a standby pod's Job and its other objects. No two may be given the same `unique` values."""
    return f"{JOB_PREFIX}standby-{digest(*unique)}"


def trace_id(root_uid: str) -> str:
    """Return a run's trace ID: its root's UID without hyphens, so that `kubectl get` leads to the trace."""
    digits = root_uid.replace("-", "")
    return digits if re.fullmatch("[0-9a-f]{32}", digits) else digest(root_uid).zfill(32)


def span_id(uid_or_job: str) -> str:
    return digest(uid_or_job)[:16]
