"""Defines the fields of the step kind `wait`, and what a waiting Task records."""

from typing import Annotated

from pydantic import Field

from reeve.api.schema.base import Model, Spec, exactly_one
from reeve.api.schema.fields import Schema, Time

Text = Annotated[str, Field(min_length=1, max_length=4096)]


class AwaitedSignal(Spec):
    data_schema: Annotated[Schema | None, Field(alias="schema")] = None
    """JSON Schema that a signal's data must match."""
    when: Text | None = None
    """An expression that must be true of a signal. It reads the signal's data as `signal`."""


class Wait(Spec):
    for_: Text | None = None
    """A duration, like 90s, 1h30m or 7d. May hold expressions."""
    until: Text | None = None
    """A time with its zone, like 2030-01-31T09:00:00Z. May hold expressions."""
    signal: AwaitedSignal | None = None
    """Waits for a Signal, whose data is the step's output. Write {} to accept any."""

    rules = (exactly_one("for_", "until", "signal"),)


class WaitStatus(Model):
    until: Time | None = None
    """With `for` or `until`, when the wait ends."""
    signal: str | None = None
    """The name of the Signal that ended the wait."""
    ignored: tuple[str, ...] | None = None
    """The last 5 Signals that did not fit, each with the reason."""
