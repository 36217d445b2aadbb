"""Labels, annotations and children's names. They are stored in clusters, so none of them may change."""

import re
from datetime import datetime

from reeve.api.data import digest

GROUP = "reeve.dev"
VERSION = "v1alpha1"
API_VERSION = f"{GROUP}/{VERSION}"

# Labels for people and tools.
ENABLED = f"{GROUP}/enabled"
WORKFLOW = f"{GROUP}/workflow"
STEP = f"{GROUP}/step"
TASK = f"{GROUP}/task"
WORKER = f"{GROUP}/worker"
TEMPLATE = f"{GROUP}/template"
SCHEDULE = f"{GROUP}/schedule"
SHARD = f"{GROUP}/shard"  # on a namespace that another operator than the first serves
# Labels that find children: names are reused, UIDs are not.
WORKFLOW_UID = f"{GROUP}/workflow-uid"
TASK_UID = f"{GROUP}/task-uid"
PARENT_UID = f"{GROUP}/parent-uid"  # on a Task that another Task made
ROOT_UID = f"{GROUP}/root-uid"  # on all Tasks and child Workflows below one Workflow or standalone Task
JOB = f"{GROUP}/job"
# Labels that NetworkPolicies select.
API_SERVER = f"{GROUP}/api-server"
NETWORK_PREFIX = f"network.{GROUP}/"

# Annotations on the Tasks that the operator makes.
WORK = f"{GROUP}/work"  # equal on all Tasks that try the same work; also the idempotency key
ITEM = f"{GROUP}/item"  # its place in the forEach list
RUN = f"{GROUP}/run"  # the step's run that made it
COMPENSATES = f"{GROUP}/compensates"  # present on a Task that undoes its step
SUPERSEDED = f"{GROUP}/superseded"  # present once an edit has made it obsolete
WORKERS_FROM = f"{GROUP}/workers-from"  # the sibling whose Worker snapshots it shares
UNBUDGETED = f"{GROUP}/unbudgeted"  # present on compensation and `finally`, which run on a spent budget too
UNDONE = f"{GROUP}/undone"  # the least count of compensations that its idempotency key must have
FREES = f"{GROUP}/frees"  # on a compensation: the IdempotencyRecord of what it undoes, as JSON
ROLE = f"{GROUP}/role"  # on a Task that another Task made: validator, notifier, planner or call
CHILD = f"{GROUP}/child"  # on a template step's Task: its Workflow
RESUMES = f"{GROUP}/resumes"  # on that Task, or its compensation: rises when a person says to try again

# Annotations on the Workflows that the operator makes, and on the Tasks that pass them down.
DEPTH = f"{GROUP}/depth"  # how many Workflows are above it
SCHEDULED_AT = f"{GROUP}/scheduled-at"

CONTAINER = "worker"
JOB_PREFIX = "reeve-job-"
NAME_LENGTH = 63
HASH_LENGTH = 10


def _ending_in(stem: str, suffix: str) -> str:
    return f"{stem[: NAME_LENGTH - len(suffix) - 1].rstrip('-.')}-{suffix}"


def label_value(name: str) -> str:
    return name if len(name) <= NAME_LENGTH else _ending_in(name, digest(name)[:HASH_LENGTH])


def task_name(workflow: str, step: str, work: str, run: int) -> str:
    stem = f"{workflow[:28].rstrip('-.')}-{step}".replace(".", "-")
    return _ending_in(stem, digest(work, run)[:12])


def child_name(workflow: str, step: str, work: str) -> str:
    return task_name(workflow, step, work, 0)


def scheduled_name(template: str, schedule: str, time: datetime) -> str:
    """The hash keeps template a-b's schedule c apart from template a's schedule b-c."""
    stem = f"{template[:28].rstrip('-.')}-{schedule}".replace(".", "-")
    return _ending_in(stem, f"{time:%Y%m%d-%H%M}-{digest(template, schedule)[:5]}")


def helper_name(task: str, task_uid: str, role: str, number: int) -> str:
    return _ending_in(f"{task[:40].rstrip('-.')}-{role}".replace(".", "-"), digest(task_uid, role, number)[:12])


def record_name(worker: str, key: str) -> str:
    return _ending_in(worker.replace(".", "-"), digest(worker, key))


def job_name(task: str, task_uid: str, attempt: int) -> str:
    """Also the name of the attempt's ServiceAccount, report, Role and binding."""
    return _ending_in(JOB_PREFIX + task.replace(".", "-"), f"{digest(task_uid)[:HASH_LENGTH]}-{attempt}")


def trace_id(root_uid: str) -> str:
    """The UID without its hyphens, so that a trace can be looked up from `kubectl get`."""
    digits = root_uid.replace("-", "")
    return digits if re.fullmatch("[0-9a-f]{32}", digits) else digest(root_uid).zfill(32)


def span_id(uid_or_job: str) -> str:
    return digest(uid_or_job)[:16]
