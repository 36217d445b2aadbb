"""Defines a Workflow's `concurrency`, and the status that records its place among the runs that share a key."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from reeve.api import limits
from reeve.api.schema.base import Model, Spec
from reeve.api.schema.fields import Time

Policy = Literal["Queue", "Replace", "Forbid"]


class Concurrency(Spec):
    key: Annotated[str, Field(min_length=1, max_length=4096)]
    """Runs in the namespace that have the same key share the limit. Its expressions see only `input`."""
    limit: Annotated[int, Field(ge=1, le=limits.ITEMS)] | None = None
    """The most runs with this key that are under way at once. Default 1."""
    policy: Policy | None = None
    """At the limit, Queue (default) makes this run wait, Replace cancels the oldest runs, and Forbid fails this run."""


class PlaceState(StrEnum):
    QUEUED = "Queued"
    HOLDING = "Holding"
    SHARED = "Shared"
    RELEASED = "Released"


class Place(Model):
    key: str
    """The key, with its expressions evaluated."""
    limit: int
    """The limit that applies to this run."""
    policy: Policy
    """The policy that applies to this run. A run that has only to compensate or run `finally` always has Queue."""
    state: PlaceState
    """Queued, Holding (it counts towards the limit), Shared (it uses the slot of a Workflow above it) or Released."""
    queued_at: Time
    """When the Workflow was created, or queued again. Earlier runs start first."""
    order: int
    """Orders the runs that were queued within the same second."""
    waiting_for: tuple[str, ...] | None = None
    """The run that is next ahead in the queue or, for the first in the queue, up to three of the runs under way."""
