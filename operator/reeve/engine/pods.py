"""Says how to stop a worker's pod, and how long to wait for it to end."""

from datetime import datetime, timedelta

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.observed import Pod
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.engine.decision import Patch

# How long to wait beyond a pod's grace period. A pod on a node that no longer answers never reports its end.
LOST_NODE_TIMEOUT = timedelta(minutes=2)


def stop_patch(pod: Pod) -> Patch:
    """Return the patch that stops the pod. Only a deadline stops every container and also keeps the logs."""
    return Patch(Kind.POD, pod.metadata, {"spec": {"activeDeadlineSeconds": 1}})


def can_be_stopped(pod: Pod) -> bool:
    """True if the pod has not ended and is not already being stopped or deleted."""
    return not (pod.ended or pod.has_deadline or pod.metadata.deleting)


def stop_deadline(pod: Pod, stopped_at: datetime) -> datetime:
    """Return the time at which to give up waiting for a stopped pod to end."""
    return stopped_at + timedelta(seconds=pod.grace_seconds) + LOST_NODE_TIMEOUT


def lingers_until(status: TaskStatus, pod: Pod) -> datetime | None:
    """Return until when to wait for the pod, if its attempt ended at a final report and it has yet to stop."""
    ended_at = result_taken_at(status, pod)
    return stop_deadline(pod, ended_at) if ended_at else None


def result_taken_at(status: TaskStatus, pod: Pod) -> datetime | None:
    """Return when the pod's attempt ended, if the pod may still be running and was never told to stop."""
    own = (one for one in status.attempts if one.job == pod.metadata.labels.get(names.JOB) and not one.stop)
    return next((attempt.finished_at for attempt in own), None) if pod.may_run else None


def orphan_deadline(pod: Pod) -> datetime | None:
    """Return until when a pod whose Task is gone counts as running, or None if the pod is not yet deleted."""
    return stop_deadline(pod, pod.disruption.at) if pod.disruption and pod.disruption.at else None


def may_still_run(pod: Pod, now: datetime) -> bool:
    """True if a pod whose Task is gone must still be counted as running."""
    deadline = orphan_deadline(pod)
    return pod.may_run and (deadline is None or now < deadline)
