"""Compares a Task's children with its status, and says which to create, unsuspend, stop or delete."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.observed import Job, Pod
from reeve.api.schema.fields import earliest
from reeve.api.v1alpha1.task_status import Attempt, Stage, TaskStatus
from reeve.engine import controls, pods
from reeve.engine.decision import Decision, Deletion, Patch
from reeve.engine.task_stages import subtasks
from reeve.engine.task_stages.attempt import attempt_input, environment, standby
from reeve.engine.task_stages.attempt.running import is_held
from reeve.engine.task_stages.context import TaskContext, TaskSnapshot

EXIT_PATIENCE = timedelta(seconds=10)
TAKEOVER_PATIENCE = timedelta(minutes=1)


def desired(context: TaskContext, status: TaskStatus) -> Decision[TaskStatus]:
    """Return a Decision with the status, and the writes that bring Jobs, pods and subtasks into line with it."""
    observed = context.observed
    open_attempt = status.attempts[-1] if status.stage in (Stage.RUN, Stage.STOPPING) else None
    running = open_attempt if status.stage is Stage.RUN else None
    unlaunched = running and not (running.job_uid or observed.job_of(running) or observed.pod_of(running))
    # Deleting the ServiceAccount is left to the next reconcile, so that it does not delay the next step.
    is_ending = status.phase.ended and not observed.task.status.phase.ended
    expires_at = environment.expiry(observed.task, status)
    if expires_at and context.now >= expires_at:
        return Decision(status, deletions=(Deletion(Kind.TASK, observed.task.metadata),))
    return Decision(
        status,
        launch=attempt_input.launch(context, status) if unlaunched else None,
        handover=standby.handover(context, status) if running else None,
        patches=(
            *standby.job_patches(observed),
            *_attempt_patches(context, status, running),
            *_subtask_patches(context, status),
        ),
        deletions=tuple(_deletions(observed, open_attempt, running, is_ending or _is_taking_over(context, status))),
        wake_at=earliest([expires_at, *(_exit_due_at(context, status, pod) for pod in observed.pods)]),
    )


def _attempt_patches(context: TaskContext, status: TaskStatus, running: Attempt | None) -> Iterator[Patch]:
    """Unsuspend the running attempt's Job once its UID is recorded, and stop every pod but that attempt's."""
    observed = context.observed
    job = observed.job_of(running) if running else None
    if running and job and is_held(context, status, job) and running.job_uid == job.metadata.uid:
        yield Patch(Kind.JOB, job.metadata, {"spec": {"suspend": False}})
    own_pod = observed.pod_of(running) if running else None
    for pod in observed.pods:
        if pod is not own_pod and _needs_stopping(pod) and not _exit_due_at(context, status, pod):
            yield pods.stop_patch(pod)


def _exit_due_at(context: TaskContext, status: TaskStatus, pod: Pod) -> datetime | None:
    """Return until when a pod whose report was final is left to exit by itself, unless that time is past."""
    ended_at = pods.result_taken_at(status, pod)
    return ended_at + EXIT_PATIENCE if ended_at and context.now < ended_at + EXIT_PATIENCE else None


def _subtask_patches(context: TaskContext, status: TaskStatus) -> list[Patch]:
    if status.stage in (Stage.ESCALATE, Stage.DRAIN):
        return controls.cancel(subtasks.unfinished(context))
    if status.stage is Stage.DONE and (late := subtasks.unfinished(context)):
        return controls.cancel(late)
    running = [subtask for subtask in context.observed.subtasks if not subtask.status.finished_at]
    return controls.pass_on_suspend(running, bool(context.spec.suspend) and status.stage is not Stage.DONE)


def _needs_stopping(pod: Pod) -> bool:
    # Once its worker has ended, a pod ends by itself unless a sidecar was injected.
    has_sidecar = pod.containers > 1 + pod.helpers
    # If an init container runs out of memory and still exits with 0, the kubelet starts no other, and ends nothing.
    is_stuck = bool(pod.helpers and pod.exit and pod.exit.code == 0 and not pod.exit.is_clean)
    return pods.can_be_stopped(pod) and (pod.exit is None or has_sidecar or is_stuck)


def _is_taking_over(context: TaskContext, status: TaskStatus) -> bool:
    """True for a while if a standby pod's Job is not the Task's yet. Deleting the report now would lose its log."""
    ended_at = status.attempts[-1].finished_at if status.attempts else None
    return any(standby.job_patches(context.observed)) and not (ended_at and context.now >= ended_at + TAKEOVER_PATIENCE)


def _deletions(
    observed: TaskSnapshot, open_attempt: Attempt | None, running: Attempt | None, keeps_rights: bool
) -> Iterator[Deletion]:
    for job in observed.jobs:
        if not (running and job.metadata.name == running.job) and _could_still_start(observed, job):
            yield Deletion(Kind.JOB, job.metadata)
    # All of an attempt's rights go with its ServiceAccount or, for a standby pod, with its report.
    owners = [(Kind.SERVICE_ACCOUNT, account.metadata) for account in observed.accounts]
    owners += [(Kind.TASK_REPORT, one.metadata) for one in observed.reports if names.STANDBY in one.metadata.labels]
    for kind, meta in () if keeps_rights else owners:
        if not (open_attempt and meta.name == open_attempt.job) and not meta.deleting:
            yield Deletion(kind, meta)


def _could_still_start(observed: TaskSnapshot, job: Job) -> bool:
    """True if the Job may yet start a pod. A Job whose pod has reached a node is kept, for the logs."""
    placed = any(pod.scheduled and pod.metadata.owner_uid == job.metadata.uid for pod in observed.pods)
    return not (placed or job.finished or job.metadata.deleting)
