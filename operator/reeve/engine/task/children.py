"""The children that a Task's status calls for: what to launch, release, stop and remove."""

from collections.abc import Iterator

from reeve.api.kinds import Kind
from reeve.api.observed import Job, Pod
from reeve.api.status import Reason
from reeve.api.task_status import Attempt, Stage, TaskStatus
from reeve.engine import controls, pods
from reeve.engine.decision import Decision, Patch, Removal
from reeve.engine.task import handover, helpers
from reeve.engine.task.context import Context, TaskSnapshot

# Quotas on these count finished objects too, so waiting alone would never free them.
COUNTED_FOR_EVER = ("count/jobs.batch", "count/pods")


def wanted(context: Context, status: TaskStatus) -> Decision[TaskStatus]:
    seen = context.seen
    open_attempt = status.attempts[-1] if status.stage in (Stage.RUN, Stage.STOPPING) else None
    running = open_attempt if status.stage is Stage.RUN else None
    unlaunched = running and not (running.job_uid or seen.job_of(running) or seen.pod_of(running))
    full = status.reason == Reason.QUOTA_EXCEEDED and any(name in (status.message or "") for name in COUNTED_FOR_EVER)
    # Its account is left to the next pass, since the next step starts now.
    is_ending = status.phase.ended and not seen.task.status.phase.ended
    return Decision(
        status,
        launch=handover.launch(context, status) if unlaunched else None,
        patches=(*_patches(seen, running), *_helper_patches(context, status)),
        removals=tuple(_removals(seen, open_attempt, running, is_ending)),
        needs_room=full,
    )


def _patches(seen: TaskSnapshot, running: Attempt | None) -> Iterator[Patch]:
    job = seen.job_of(running) if running else None
    if running and job and job.suspended and running.job_uid == job.metadata.uid:
        yield Patch(Kind.JOB, job.metadata, {"spec": {"suspend": False}})
    own_pod = seen.pod_of(running) if running else None
    yield from (pods.stop_patch(pod) for pod in seen.pods if pod is not own_pod and _needs_stopping(pod))


def _helper_patches(context: Context, status: TaskStatus) -> list[Patch]:
    if status.stage in (Stage.ESCALATE, Stage.DRAIN):
        return controls.cancel(helpers.unfinished(context))
    running = (helper for helper in context.seen.helpers if not helper.status.phase.ended)
    return controls.pass_on_suspend(running, bool(context.spec.suspend) and status.stage is not Stage.DONE)


def _needs_stopping(pod: Pod) -> bool:
    # Once its worker has ended, a pod ends by itself unless a sidecar was injected.
    return pods.can_be_stopped(pod) and (pod.exit is None or pod.containers > 1)


def _removals(
    seen: TaskSnapshot, open_attempt: Attempt | None, running: Attempt | None, is_ending: bool
) -> Iterator[Removal]:
    for job in seen.jobs:
        if not (running and job.metadata.name == running.job) and _could_still_start(seen, job):
            yield Removal(Kind.JOB, job.metadata)
    # The attempt's report, Role and binding belong to its ServiceAccount, and go with it.
    for account in () if is_ending else seen.accounts:
        if not (open_attempt and account.metadata.name == open_attempt.job) and not account.metadata.deleting:
            yield Removal(Kind.ACCOUNT, account.metadata)


def _could_still_start(seen: TaskSnapshot, job: Job) -> bool:
    """A Job whose pod has reached a node is kept, for the logs."""
    placed = any(pod.scheduled and pod.metadata.owner_uid == job.metadata.uid for pod in seen.pods)
    return not (placed or job.finished or job.metadata.deleting)
