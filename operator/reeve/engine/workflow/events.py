"""Derives a Workflow's Kubernetes Events from the change in its status."""

from collections.abc import Iterator

from reeve.api.text import quote
from reeve.api.v1alpha1.status import OBSTACLES, Phase, Reason
from reeve.api.v1alpha1.workflow_status import WorkflowStatus, WorkStatus
from reeve.engine.decision import Event
from reeve.engine.kinds import kind_that_wrote


def for_change(before: WorkflowStatus, after: WorkflowStatus) -> tuple[Event, ...]:
    """Return the Events for a change of status: the Workflow's start, each step's end, and the Workflow's end."""
    if before == after:
        return ()
    return (*_start_events(before, after), *_step_events(before, after), *_end_events(before, after))


def _start_events(before: WorkflowStatus, after: WorkflowStatus) -> Iterator[Event]:
    if after.is_queued:
        if _waits_for_a_run(after) and not _waits_for_a_run(before):
            yield Event(Reason.QUEUED, after.message or "")
    elif (before.accepted_generation is None and after.accepted_generation is not None) or (
        before.is_queued and not after.phase.ended
    ):
        yield Event("Started", f"{len(after.steps)} step{'s' * (len(after.steps) != 1)}")
    elif after.phase is Phase.RUNNING and (before.phase.ended or before.phase is Phase.SUSPENDED):
        yield Event("Resumed", f"going on with generation {after.observed_generation}")
    if after.phase is Phase.SUSPENDED and before.phase is not Phase.SUSPENDED:
        yield Event("Suspended", "no new attempt starts")
    if after.reason in (*OBSTACLES, Reason.AWAITING_APPROVAL) and after.reason != before.reason:
        yield Event(after.reason, after.message or "", warning=after.reason in OBSTACLES)


def _waits_for_a_run(status: WorkflowStatus) -> bool:
    return bool(status.concurrency and status.concurrency.waiting_for)


def _step_events(before: WorkflowStatus, after: WorkflowStatus) -> Iterator[Event]:
    earlier = before.records
    for step in after.steps:
        old = earlier.get(step.name)
        if step.phase is Phase.SUCCEEDED and (kind := kind_that_wrote(step)):
            yield from kind.success_events(old, step)
        elif _has_just_ended(old, step) and step.reason != Reason.NOT_REACHED:
            yield _ended_event("Step", f"step {quote(step.name)}", step)
        if step.compensation and _has_just_ended(old.compensation if old else None, step.compensation):
            yield _ended_event("Compensation", f"undoing step {quote(step.name)}", step.compensation)


def _has_just_ended(before: WorkStatus | None, after: WorkStatus) -> bool:
    return after.phase.ended and (before is None or before.phase is not after.phase)


def _ended_event(kind: str, subject: str, work: WorkStatus) -> Event:
    """Return the Event for a step or compensation that has ended, with a reason such as StepFailed."""
    message = f"{subject} {work.phase.lower()}" + (f": {work.message}" if work.message else "")
    return Event(f"{kind}{work.phase}", message, warning=work.phase is Phase.FAILED)


def _end_events(before: WorkflowStatus, after: WorkflowStatus) -> Iterator[Event]:
    if after.phase.ended and (before.phase, before.reason, before.message) != (
        after.phase,
        after.reason,
        after.message,
    ):
        message = after.message or f"{after.progress} steps, {after.usage.attempts} attempts"
        reason = after.phase if after.reason in (None, Reason.STEP_FAILED) else after.reason
        yield Event(reason or "", message, warning=after.phase is Phase.FAILED)
    if after.closed_at and not before.closed_at:
        yield Event("Closed", "retention.tasks has passed: removing its Tasks; edits now do nothing")
