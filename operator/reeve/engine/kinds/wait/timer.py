"""Waits for `wait.for` or `wait.until`. The end is stored once, so nothing starts the clock again."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from reeve.api.data import kind_of
from reeve.api.fault import Fault
from reeve.api.schema.fields import DURATION, earliest, parse_duration, time_text
from reeve.api.text import clip, quote
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.api.v1alpha1.wait import Wait
from reeve.engine.task_stages import transitions
from reeve.engine.task_stages.context import StageResult, TaskContext
from reeve.expressions.template import Template

# How an expression gives a duration that is not a whole number of seconds.
FRACTION = re.compile(r"[0-9]{1,9}\.[0-9]+s")


def _shown(value: Any) -> str:
    return quote(clip(value, 80)) if isinstance(value, str) else kind_of(value)


def duration_of(value: Any, reason: Reason) -> timedelta:
    """Return the duration that `wait.for` gives, or raise Fault."""
    text = value.strip() if isinstance(value, str) else ""
    if FRACTION.fullmatch(text):
        return timedelta(milliseconds=round(float(text[:-1]) * 1000))
    if text and re.fullmatch(DURATION, text):
        return parse_duration(text)
    raise Fault(reason, f"wait.for is {_shown(value)}; it must be a duration with its unit, like 90s, 1h30m or 7d")


def time_of(value: Any, reason: Reason) -> datetime:
    """Return the time that `wait.until` gives, or raise Fault."""
    with suppress(ValueError, OverflowError):
        if isinstance(value, str) and (moment := datetime.fromisoformat(value.strip())).tzinfo:
            return datetime.fromisoformat(time_text(moment.astimezone(UTC)))
    raise Fault(reason, f"wait.until is {_shown(value)}; it must be a time with its zone, like 2030-01-31T09:00:00Z")


def end_of(context: TaskContext, wait: Wait) -> datetime | None:
    """Return when the wait ends, or None if it is for a signal. A resumed wait keeps the end that it had."""
    if wait.signal:
        return None
    if before := next((one.task.status.wait for one in context.observed.continued), None):
        return before.until
    if wait.until:
        value = Template.parse(wait.until, "wait.until").render(context.scope, context.evaluator)
        return time_of(value, Reason.EXPRESSION_ERROR)
    value = Template.parse(wait.for_, "wait.for").render(context.scope, context.evaluator)
    return context.now + duration_of(value, Reason.EXPRESSION_ERROR)


def deadline_of(context: TaskContext, status: TaskStatus) -> datetime | None:
    """Return when the step's `timeout` runs out, or None if it has none."""
    return status.since + parse_duration(context.spec.timeout) if context.spec.timeout and status.since else None


def sleep(context: TaskContext, status: TaskStatus) -> StageResult:
    """Succeed at the stored end, unless the time-out comes first."""
    assert status.wait
    until, deadline = status.wait.until, deadline_of(context, status)
    assert until
    if context.now >= until and (deadline is None or until <= deadline):
        return StageResult(transitions.succeeded(status, None))
    if context.spec.cancel:
        return StageResult(transitions.cancelled(status))
    if deadline and context.now >= deadline:
        raise Fault(Reason.TIMED_OUT, f"{time_text(until)} did not come within {context.spec.timeout}; raise timeout")
    return StageResult(
        status.but(reason=Reason.SLEEPING, message=f"waiting until {time_text(until)}"), earliest([until, deadline])
    )
