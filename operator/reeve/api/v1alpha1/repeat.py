"""Defines a step's `repeat`, and the status that accounts for the turns that were removed."""

from typing import Annotated

from pydantic import Field

from reeve.api import limits
from reeve.api.data import Payload
from reeve.api.schema.base import Model, Spec
from reeve.api.schema.fields import Duration
from reeve.api.schema.marks import Mark
from reeve.api.v1alpha1.status import Usage


class Repeat(Spec):
    until: Annotated[Payload, Mark.NOT_IDENTITY]
    """An expression that ends the loop when it is true. `output` and `iteration` are those of the turn that ended."""
    input: Payload | None = None
    """Laid over the step's input in each turn but the first. `output` is that of the turn before."""
    every: Annotated[Duration | None, Mark.NOT_IDENTITY] = None
    """The pause between the end of one turn and the start of the next. Default none."""
    limit: Annotated[int, Field(ge=1, le=limits.TURNS), Mark.NOT_IDENTITY]
    """The most turns. If `until` is still false after the last, the step fails as RepeatLimitReached."""


class RemovedTurns(Model):
    usage: Usage = Usage()
    """What those turns spent. It is part of the Workflow's `usage`."""
    uids: tuple[str, ...] = ()
    """The Tasks and child Workflows that were counted last, and that may not have been deleted yet."""
