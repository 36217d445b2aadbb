"""The Run stage follows one attempt, from the creation of its Job to the end of its container."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.observed import Job, Pod
from reeve.api.schema.fields import parse_duration
from reeve.api.text import clip, printable
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.engine.refusal import Cause, Refusal, Verb
from reeve.engine.task_stages.attempt import file_failures, file_guard, outcome, reports, siblings, standby, stopping
from reeve.engine.task_stages.context import StageResult, TaskContext, with_attempt

# A refused pod or a volume that will not mount shows only as an Event. Events are read after these delays.
POD_OVERDUE = timedelta(seconds=2)
START_OVERDUE = timedelta(seconds=10)
# The Job's UID is stored with the next change of status, or by itself after this long.
RECORD_JOB_AFTER = timedelta(seconds=30)
MAX_POLL_INTERVAL = timedelta(seconds=20)
# A helper container shows in the status only once it has run for this long, which saves most attempts two writes.
SLOW_TRANSFER = timedelta(seconds=5)
NO_CAUSE = "the cluster gives no cause"
IN_QUEUE = Cause("its Job waits for Kueue to admit it; see kubectl get workloads", Reason.QUOTA_EXCEEDED)
SUSPENDED_BY_OTHERS = Cause("a webhook or another controller has suspended its Job")


def follow(context: TaskContext, status: TaskStatus) -> StageResult:
    """Wait for the attempt to start and end. Go to Stopping if it is disrupted, lost, cancelled or out of time."""
    observed, attempt = context.observed, status.attempts[-1]
    job, pod = observed.job_of(attempt), observed.pod_of(attempt)
    status = reports.observe(context, status, pod)
    if (waiting := standby.undelivered(observed, attempt)) and not context.spec.cancel:
        return standby.wait_for_delivery(context, status, waiting)
    # A Job whose pod is not seen on a node would be deleted with the attempt's end, and its log with it.
    if pod and pod.scheduled and not (pod.exit or pod.disruption) and reports.is_final(context, status):
        begun = status.attempts[-1].but(started_at=status.attempts[-1].started_at or context.now)
        return outcome.conclude(context, with_attempt(status, begun), None)
    if pod and pod.disruption and not outcome.ended_before(pod, pod.disruption.at):
        return stopping.disrupted(context, status, pod)
    if pod and not pod.may_run:
        return outcome.conclude(context, status, pod)
    if _has_vanished(context, status, job, pod):
        if standby.has_gone_with_its_owner(observed, attempt):
            return stopping.begin(context, status, Reason.DISRUPTED, "its standby pod was removed")
        return stopping.vanished(context, status)
    if context.spec.cancel:
        return stopping.begin(context, status, Reason.CANCELLED, "cancelled")
    if started_at := status.attempts[-1].started_at:
        return _while_running(context, status, pod, started_at)
    return _wait_for_start(context, status, job, pod)


def with_job_recorded(context: TaskContext, status: TaskStatus) -> TaskStatus:
    """Return the status with the UID of the latest attempt's Job, if that Job exists.

    The UID is usually stored with the container's start time, which saves one write for each attempt.
    """
    attempt = status.attempts[-1] if status.attempts else None
    if attempt and not attempt.job_uid and (job := context.observed.job_of(attempt)):
        return with_attempt(status, attempt.but(job_uid=job.metadata.uid))
    return status


def is_held(context: TaskContext, status: TaskStatus, job: Job) -> bool:
    """True if the Job is suspended, and is Reeve's to release. To release any other Job would jump a queue."""
    return job.suspended and not job.queued and bool(context.program(status).at_most_once)


def _has_vanished(context: TaskContext, status: TaskStatus, job: Job | None, pod: Pod | None) -> bool:
    """True if the attempt's pod or Job existed and is gone, as confirmed by a live read."""
    observed, attempt = context.observed, status.attempts[-1]
    if pod:
        gone = pod not in observed.pods
    elif job:
        gone = job.had_pod or job.finished or attempt.started_at is not None
    else:
        gone = bool(attempt.job_uid or attempt.started_at or observed.job_of(attempt, gone=True))
    if gone:
        observed.require_live_read(Kind.JOB, Kind.POD)
    return gone


def _while_running(context: TaskContext, status: TaskStatus, pod: Pod | None, started_at: datetime) -> StageResult:
    """Stop the attempt if it is out of time or has forged a file. The time includes storing its output files."""
    storing = file_failures.activity(has_run=True) if pod and pod.worker_exit else None
    # The kubelet drops the fraction of the second: without this, a worker could be stopped early.
    deadline = started_at + parse_duration(context.timeout) + timedelta(seconds=1)
    if context.now >= deadline:
        message = f"ran longer than {context.timeout}{f', and was still {storing}' if storing else ''}; raise timeout"
        return stopping.begin(context, status, Reason.TIMED_OUT, message)
    status = status.but(reason=None, message=None, since=None)
    try:
        reports.check_checkpoint(context, status)
    except Fault as fault:
        return stopping.begin(context, status, Reason.INVALID_OUTPUT, fault.message)
    except file_guard.Unconfirmed as waiting:
        status = status.but(reason=Reason.FILES_UNAVAILABLE, message=str(waiting))
        return StageResult(status, min(deadline, context.now + outcome.ASK_AGAIN))
    if pod and pod.moving_since and storing:
        if context.now < pod.moving_since + SLOW_TRANSFER:
            return StageResult(status, min(deadline, pod.moving_since + SLOW_TRANSFER))
        status = status.but(reason=Reason.MOVING_FILES, message=storing)
    return StageResult(status, deadline)


def _wait_for_start(context: TaskContext, status: TaskStatus, job: Job | None, pod: Pod | None) -> StageResult:
    """Show why the container has not started, and give up after `startTimeout`. A full quota stops that clock."""
    waited = context.now - status.attempts[-1].created_at
    if job and (job.suspended or waited >= RECORD_JOB_AFTER):
        status = with_job_recorded(context, status)
    look_again = context.now + min(max(waited / 2, POD_OVERDUE), MAX_POLL_INTERVAL)
    if pod is None and (refusal := _refusal_of_job(context, job)):
        return _wait_for_write(context, status, refusal)
    if pod is None and job is None:
        # The Job is about to be created. If that comes late, as after an outage, the pod still gets its time to start.
        is_late = status.since is not None and context.now >= context.start_deadline(status.since)
        since = context.now if is_late else status.since
        return StageResult(status.but(reason=None, message=None, since=since), look_again)
    cause = _obstacle(context, status, job, pod, waited)
    reason, message = (cause.reason, cause.message) if cause else (None, None)
    status = status.but(reason=reason, message=message)
    if cause and reason == Reason.QUOTA_EXCEEDED:
        return StageResult(status.but(since=None), look_again, needs_room=cause.needs_room)
    status = status.but(since=_waiting_since(context, status, job, pod))
    deadline = _start_deadline(context, status, job, pod)
    if context.now >= deadline:
        late = f"did not start within {context.start_timeout}: {message or _no_cause(context)}"
        return stopping.begin(context, status, Reason.CANNOT_START, late)
    return StageResult(status, deadline if pod and pod.obstacle else min(deadline, look_again))


def _start_deadline(context: TaskContext, status: TaskStatus, job: Job | None, pod: Pod | None) -> datetime:
    """Return when `startTimeout` runs out. It counts anew when the Job is created and when the pod gets a node."""
    moments = (status.since or context.now, job.metadata.created_at if job else None, pod.scheduled_at if pod else None)
    return context.start_deadline(max(filter(None, moments)))


def _waiting_since(context: TaskContext, status: TaskStatus, job: Job | None, pod: Pod | None) -> datetime:
    """Return when the wait began. If time is up for a pod with no node, its siblings' progress moves that on."""
    since = status.since or context.now
    if pod is None or pod.scheduled or context.now < _start_deadline(context, status, job, pod):
        return since
    context.observed.require_live_read(Kind.POD)
    return max(since, siblings.last_progress(context, status) or since)


def _refusal_of_job(context: TaskContext, job: Job | None) -> Refusal | None:
    """Return the refusal to create the attempt's Job, or to release it, if that write is still to be made."""
    if job is None:
        return context.observed.refusal(Verb.CREATE, Kind.JOB)
    return context.observed.refusal(Verb.CHANGE, Kind.JOB) if job.suspended else None


def _wait_for_write(context: TaskContext, status: TaskStatus, refusal: Refusal) -> StageResult:
    """Show why the Job cannot be created or released, and give up once that has lasted for `startTimeout`."""
    status = status.but(reason=refusal.reason, message=refusal.message, since=None)
    if message := refusal.final_message(context.spec.start_timeout):
        return stopping.begin(context, status, refusal.reason, message)
    return StageResult(status, needs_room=refusal.cause.needs_room)


def _obstacle(
    context: TaskContext, status: TaskStatus, job: Job | None, pod: Pod | None, waited: timedelta
) -> Cause | None:
    """Return what keeps the attempt from starting, according to its pod or a warning Event."""
    if pod and pod.obstacle:
        return Cause(clip(printable(pod.obstacle)))
    if pod and pod.moving_since:
        is_slow = context.now >= pod.moving_since + SLOW_TRANSFER
        return Cause(file_failures.activity(has_run=False), Reason.MOVING_FILES) if is_slow else None
    if job and job.suspended and not is_held(context, status, job):
        return IN_QUEUE if job.queued else SUSPENDED_BY_OTHERS
    if (latest := pod or job) is None or waited < (START_OVERDUE if pod else POD_OVERDUE):
        return None
    context.observed.require_live_read(Kind.EVENT, about=latest.metadata.uid)
    if not (warning := context.observed.warning):
        return None
    if pod:
        return Cause(clip(printable(warning)))
    # Each refused pod has a new name, and a webhook may word each denial differently. Neither makes a new message.
    cause, shown = Cause.parse(re.sub(r'^Error creating: pods "[^"]*"', "its pod", warning)), status.message or ""
    is_shown = cause.source and cause.reason == status.reason and shown.startswith(cause.source)
    return replace(cause, message=shown) if is_shown else cause


def _no_cause(context: TaskContext) -> str:
    error = context.observed.warning_error
    return clip(printable(f"Events, which would say why, cannot be listed: {error}")) if error else NO_CAUSE
