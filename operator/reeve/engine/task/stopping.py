"""The Stopping stage: nothing follows an attempt until its container is really gone."""

from datetime import datetime, timedelta

from reeve.api.kinds import Kind
from reeve.api.observed import Pod
from reeve.api.status import OBSTACLES, Reason
from reeve.api.task_status import Stage, Stop, TaskStatus
from reeve.api.text import clip, printable
from reeve.engine import pods
from reeve.engine.task import outcome, recovery, reports
from reeve.engine.task.context import Context, Progression, with_attempt

# A force-deleted pod's process outlives the object by a second or two.
AFTERLIFE = timedelta(seconds=3)


def begin(
    context: Context, status: TaskStatus, reason: Reason, message: str, at: datetime | None = None
) -> Progression:
    attempt = status.attempts[-1]
    pod = context.seen.pod_of(attempt)
    if reason is Reason.OUTCOME_UNKNOWN:
        held_back = False
    elif pod:
        held_back = not pod.scheduled or pod.obstacle is not None
    else:
        held_back = status.reason in OBSTACLES
    stop = Stop(reason=reason, message=message, at=at or context.now, may_have_started=not held_back)
    status = with_attempt(status, attempt.but(stop=stop))
    return Progression(status.but(stage=Stage.STOPPING, reason=Reason.STOPPING, message=message, since=context.now))


def disrupted(context: Context, status: TaskStatus, pod: Pod) -> Progression:
    assert pod.disruption
    message = clip(printable(f"its pod was disrupted: {pod.disruption.cause}"))
    # With no time given, the disruption is taken to have come first.
    at = pod.disruption.at or status.attempts[-1].created_at.replace(microsecond=0)
    return begin(context, status, Reason.DISRUPTED, message, at)


def vanished(context: Context, status: TaskStatus) -> Progression:
    message = "its pod was removed before its result was read; with `reports: true` a result outlives the pod"
    return begin(context, status, Reason.OUTCOME_UNKNOWN, message)


def wait_for_end(context: Context, status: TaskStatus) -> Progression:
    seen = context.seen
    pod = seen.pod_of(status.attempts[-1])
    status = reports.observe(context, status, pod)
    attempt = status.attempts[-1]
    stop = attempt.stop
    assert stop
    if pod and not pod.may_run:
        return Progression(recovery.after_attempt(context, *outcome.of_pod(context, status, pod)))
    if pod and pod in seen.pods:
        deadline = pods.given_up_at(pod, status.since or stop.at)
    else:
        # Even a Job that is not in the cache may exist, if the reply to its creation was lost.
        seen.confirm(Kind.JOB, Kind.POD)
        job = seen.job_of(attempt)
        if job and not (job.finished or job.metadata.deleting):
            return Progression(status)
        gone_at = stop.gone_at or context.now
        status = with_attempt(status, attempt.but(stop=stop.but(gone_at=gone_at)))
        deadline = gone_at if pod and not pod.scheduled else gone_at + AFTERLIFE
    if context.now < deadline:
        return Progression(status, deadline)
    return Progression(recovery.after_attempt(context, *outcome.without_exit(context, status)))
