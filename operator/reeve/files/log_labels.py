"""Works out under which label each Workflow above an attempt shows its log, while the Tasks can still be read.

The labels are those of `reeve logs`: `count/3 #2` is the second attempt at item 3 of the step `count`.
"""

from typing import NamedTuple

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import Attempt
from reeve.engine.subtask_names import subtask_name
from reeve.files.callers import owner_of
from reeve.kube.cluster import Cluster


class Place(NamedTuple):
    """How one Workflow or standalone Task lists a log. A standalone Task has no step."""

    uid: str
    step: str
    label: str


def _by_own_labels(pod: Meta) -> Place:
    """Return the place that the pod's own labels give, which is all that is known once its Task is gone."""
    uid = pod.labels.get(names.WORKFLOW_UID) or pod.labels[names.TASK_UID]
    step = pod.labels.get(names.STEP, "")
    return Place(uid, step, step or pod.labels.get(names.TASK, ""))


async def trace(cluster: Cluster, pod: Meta) -> tuple[Attempt | None, list[Place]]:
    """Return the pod's attempt, if it is on record, and its log's places from the nearest Workflow to the root."""
    job, name = await owner_of(cluster, Kind.JOB, pod), pod.labels.get(names.JOB, "")
    body = job and await owner_of(cluster, Kind.TASK, Meta.parse(job))
    attempt = next((one for one in Task.parse(body).status.attempts if one.job == name), None) if body else None
    # The name of any Job but a standby pod's ends in the attempt's number.
    number = str(attempt.number) if attempt else "1" if names.STANDBY in pod.labels else name.rpartition("-")[2]
    return attempt, await _places(cluster, pod, body, "" if number == "1" else f" #{number}")


async def _places(cluster: Cluster, pod: Meta, body: Object | None, below: str) -> list[Place]:
    """Walk up from `body`, which is the pod's Task. `below` is what follows that Task's name in a label."""
    while body and (task := Task.parse(body)).metadata.parent_task_uid:
        below = f"/{subtask_name(task)}{below}"
        body = await owner_of(cluster, Kind.TASK, task.metadata)
    if not body:
        nearest = _by_own_labels(pod)
        return [nearest._replace(label=nearest.label + below)]
    child = Meta.parse(body)
    if not child.workflow_uid:
        return [Place(child.uid, "", child.name + below)]
    found: list[Place] = []
    while child.workflow_uid and (workflow := await owner_of(cluster, Kind.WORKFLOW, child)):
        step = child.labels.get(names.STEP, "")
        records = (workflow.get("status") or {}).get("steps") or ()
        has_items = any(record.get("name") == step and record.get("items") for record in records)
        item = f"/{child.annotations[names.ITEM]}" if has_items and names.ITEM in child.annotations else ""
        label = f"{'undo ' if names.COMPENSATES in child.annotations else ''}{step}{item}{below}"
        found.append(Place(child.workflow_uid, step, label))
        child, below = Meta.parse(workflow), f"/{label}"
    return found
