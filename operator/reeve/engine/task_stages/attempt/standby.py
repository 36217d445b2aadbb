"""Gives an attempt a standby pod, and follows it until the assignment is delivered. See `api/standby.py`."""

from collections.abc import Iterator
from datetime import timedelta

from reeve.api import grants, names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.launch import Launch
from reeve.api.standby import Handover, Program, Standby, is_unassigned
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task_status import Attempt, TaskStatus
from reeve.engine.decision import Patch
from reeve.engine.refusal import Verb
from reeve.engine.task_stages.attempt import attempt_input, stopping
from reeve.engine.task_stages.context import StageResult, TaskContext, TaskSnapshot, with_attempt

# An assignment that is delivered within this time counts from when it was recorded, which saves a status write.
PROMPT = timedelta(seconds=1)
LOST = "its standby pod was lost before it was given the work"


def with_pod_claimed(context: TaskContext, status: TaskStatus, launch: Launch) -> TaskStatus:
    """Return the status with a standby pod recorded for its new attempt, or unchanged if none fits."""
    observed, attempt, spec = context.observed, status.attempts[-1], context.program(status)
    if not observed.standbys:
        return status
    installed = status.environment.installed if status.environment else None
    shape = Program(attempt.worker, spec).shape(installed, attempt.file_service, launch.platform)
    job = next((one.job for one in observed.standbys if one.shape == shape), None)
    # The policies checked the grants when the pod was created, and one may have been revoked since.
    if job is None or any(grants.missing(spec, observed.grants)) or not launch.can_hand_over:
        return status
    claimed = attempt.but(job=job.metadata.name, job_uid=job.metadata.uid, standby=True, started_at=context.now)
    return with_attempt(status, claimed)


def undelivered(observed: TaskSnapshot, attempt: Attempt) -> Standby | None:
    """Return the attempt's standby pod, unless its assignment may have been delivered."""
    if not attempt.standby:
        return None
    if newly_claimed := next((one for one in observed.standbys if one.name == attempt.job), None):
        return newly_claimed
    report = observed.report_of(attempt)
    if report is None or report.spec.assignment:
        return None
    pods = tuple(pod for pod in observed.pods if pod.metadata.labels.get(names.JOB) == attempt.job)
    return Standby(attempt.job, report, observed.job_of(attempt), pods)


def wait_for_delivery(context: TaskContext, status: TaskStatus, standby: Standby) -> StageResult:
    """Wait until the pod has its assignment. If the pod is lost first, the attempt is replaced at no cost."""
    observed, attempt = context.observed, status.attempts[-1]
    if not standby.is_ready:
        observed.require_live_read(Kind.TASK_REPORT)
        # However the pod has ended, it did so with no work to do, so its exit must not count as the attempt's.
        stopped = stopping.begin(context, status, Reason.DISRUPTED, LOST, standby.metadata.created_at).status
        attempt = stopped.attempts[-1]
        assert attempt.stop
        return StageResult(
            with_attempt(stopped, attempt.but(started_at=None, stop=attempt.stop.but(may_have_started=False)))
        )
    if context.now - attempt.created_at > PROMPT:
        status = with_attempt(status, attempt.but(started_at=None))
    if (refusal := observed.refusal(Verb.CHANGE, Kind.TASK_REPORT)) is None:
        return StageResult(status.but(reason=None, message=None, since=None))
    if message := refusal.final_message(context.spec.start_timeout):
        return stopping.begin(context, status, refusal.reason, message)
    return StageResult(status.but(reason=refusal.reason, message=refusal.message, since=None))


def has_gone_with_its_owner(observed: TaskSnapshot, attempt: Attempt) -> bool:
    """True if a standby pod's report has vanished too. Had the report been delivered, it would be the Task's own."""
    if not attempt.standby or observed.report_of(attempt):
        return False
    observed.require_live_read(Kind.TASK_REPORT)
    return True


def handover(context: TaskContext, status: TaskStatus) -> Handover | None:
    """Return the handover of the running attempt, if its standby pod still waits for it."""
    standby = undelivered(context.observed, status.attempts[-1])
    if not (standby and standby.report and standby.is_ready):
        return None
    return Handover(
        attempt_input.launch(context, status), standby.pods[0].metadata, standby.report.metadata, context.now
    )


def job_patches(observed: TaskSnapshot) -> Iterator[Patch]:
    """Yield the patch that takes over the Job of each standby pod that has its assignment. No work waits for this."""
    assigned = {report.metadata.name: report.metadata for report in observed.reports if report.spec.assignment}
    for job in observed.jobs:
        if is_unassigned(job.metadata) and (report := assigned.get(job.metadata.name)):
            metadata = {"labels": dict(report.labels), "ownerReferences": observed.task.metadata.as_owner(Kind.TASK)}
            yield Patch(Kind.JOB, job.metadata, {"metadata": metadata})
