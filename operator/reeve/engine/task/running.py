"""The Run stage: follow one attempt from its Job's creation to its container's end."""

import re
from datetime import datetime, timedelta

from reeve.api.fields import parse_duration
from reeve.api.kinds import Kind
from reeve.api.observed import Job, Pod
from reeve.api.status import Reason
from reeve.api.task_status import TaskStatus
from reeve.api.text import clip, printable
from reeve.engine.access import GRANT_PATIENCE
from reeve.engine.decision import Refusal
from reeve.engine.task import outcome, recovery, reports, stopping
from reeve.engine.task.context import Context, Progression, with_attempt

# A refused pod or a volume that will not mount shows only as an Event, which is looked for after these.
POD_OVERDUE = timedelta(seconds=2)
START_OVERDUE = timedelta(seconds=10)
LONGEST_PAUSE = timedelta(seconds=20)


def follow(context: Context, status: TaskStatus) -> Progression:
    seen, attempt = context.seen, status.attempts[-1]
    job, pod = seen.job_of(attempt), seen.pod_of(attempt)
    status = reports.observe(context, status, pod)
    if pod and pod.disruption and not outcome.ended_before(pod, pod.disruption.at):
        return stopping.disrupted(context, status, pod)
    if pod and not pod.may_run:
        return Progression(recovery.after_attempt(context, *outcome.of_pod(context, status, pod)))
    if _vanished(context, status, job, pod):
        return stopping.vanished(context, status)
    if context.spec.cancel:
        return stopping.begin(context, status, Reason.CANCELLED, "cancelled")
    if started_at := status.attempts[-1].started_at:
        return _enforce_timeout(context, status, started_at)
    return _wait_for_start(context, status, job, pod)


def with_job_recorded(context: Context, status: TaskStatus) -> TaskStatus:
    """Usually this rides on the write that says the container started, which saves one write an attempt."""
    attempt = status.attempts[-1] if status.attempts else None
    if attempt and not attempt.job_uid and (job := context.seen.job_of(attempt)):
        return with_attempt(status, attempt.but(job_uid=job.metadata.uid))
    return status


def _vanished(context: Context, status: TaskStatus, job: Job | None, pod: Pod | None) -> bool:
    seen, attempt = context.seen, status.attempts[-1]
    if pod:
        gone = pod not in seen.pods
    elif job:
        gone = job.had_pod or job.finished or attempt.started_at is not None
    else:
        gone = bool(attempt.job_uid or attempt.started_at or seen.job_of(attempt, gone=True))
    if gone:
        seen.confirm(Kind.JOB, Kind.POD)
    return gone


def _enforce_timeout(context: Context, status: TaskStatus, started_at: datetime) -> Progression:
    # The kubelet drops the fraction of the second: without this, a worker could be stopped early.
    deadline = started_at + parse_duration(context.timeout) + timedelta(seconds=1)
    if context.now >= deadline:
        return stopping.begin(context, status, Reason.TIMED_OUT, f"ran longer than {context.timeout}; raise timeout")
    return Progression(status.but(reason=None, message=None, since=None), deadline)


def _wait_for_start(context: Context, status: TaskStatus, job: Job | None, pod: Pod | None) -> Progression:
    waited = context.now - status.attempts[-1].created_at
    if job and (job.suspended or waited >= POD_OVERDUE):
        status = with_job_recorded(context, status)
    obstacle = _obstacle(context, job, pod, waited)
    reason, message = (obstacle.reason, clip(printable(obstacle.message))) if obstacle else (None, None)
    status = status.but(reason=reason, message=message)
    look_again = context.now + min(max(waited / 2, POD_OVERDUE), LONGEST_PAUSE)
    if reason == Reason.QUOTA_EXCEEDED:
        return Progression(status.but(since=None), look_again)
    since = status.since or context.now
    deadline = context.start_deadline(since)
    if reason == Reason.ACCESS_DENIED and context.now >= min(deadline, since + GRANT_PATIENCE):
        return stopping.begin(context, status, Reason.ACCESS_DENIED, message or "")
    if context.now >= deadline or (obstacle and obstacle.permanent):
        late = f"did not start within {context.start_timeout}: {message or 'the cluster gives no cause'}"
        return stopping.begin(context, status, Reason.CANNOT_START, late if context.now >= deadline else message or "")
    return Progression(status.but(since=since), deadline if pod and pod.obstacle else min(deadline, look_again))


def _obstacle(context: Context, job: Job | None, pod: Pod | None, waited: timedelta) -> Refusal | None:
    if pod and pod.obstacle:
        return Refusal(pod.obstacle)
    if (latest := pod or job) is None:
        return context.seen.refusal
    if waited < (START_OVERDUE if pod else POD_OVERDUE):
        return None
    context.seen.confirm(Kind.EVENT, about=latest.metadata.uid)
    # Each refused pod has a new name, which would make a new message.
    warning = context.seen.warning
    return Refusal(re.sub(r'^Error creating: pods "[^"]*"', "its pod", warning)) if warning else None
