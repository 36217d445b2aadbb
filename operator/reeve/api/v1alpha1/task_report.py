"""A worker reports through its attempt's TaskReport. The status is untrusted, and the engine checks it before use."""

from typing import Annotated

from pydantic import ConfigDict, Field

from reeve.api import limits
from reeve.api.data import Payload
from reeve.api.schema.base import Model, Spec
from reeve.api.schema.fields import Time
from reeve.api.v1alpha1.resource import Resource

Count = Annotated[int, Field(ge=0, json_schema_extra={"format": "int64"})]


class Progress(Model):
    done: Count = 0
    """Units of work done."""
    total: Count | None = None
    """Units of work in all, if known."""


class ReportedUsage(Model):
    tokens: Count | None = None
    """Tokens that this attempt has spent so far."""
    estimated_tokens: Count | None = None
    """How many of those tokens are an estimate, because the model's reply did not say."""
    unpriced: bool | None = None
    """True if the attempt has called a model whose price it does not know."""
    cost: Payload | None = None
    """What this attempt has cost so far: a decimal number, best written as a string like "0.012"."""


class Assignment(Spec):
    # Otherwise managedFields would list every variable.
    model_config = ConfigDict(json_schema_extra={"x-kubernetes-map-type": "atomic"})

    pod: str
    """The one pod that may take the assignment."""
    at: Time
    """When it was given."""
    files: dict[str, str]
    """The files that the program finds in /reeve, by name."""
    variables: dict[str, str]
    """The environment variables that depend on the attempt."""


class ReportSpec(Spec):
    task: str | None = None
    """The Task that the attempt belongs to."""
    attempt: int | None = None
    """The attempt's number."""
    assignment: Assignment | None = None
    """For a standby pod, the work that it is to do. Only the operator sets this, and only once."""


class ReportStatus(Model):
    output: Annotated[str, Field(max_length=limits.OUTPUT_BYTES)] | None = None
    """The result as JSON text, up to 200 KiB. Write it last: it marks the work as done."""
    checkpoint: Annotated[str, Field(max_length=limits.CHECKPOINT_BYTES)] | None = None
    """The worker's state as JSON text, up to 32 KiB. The next attempt receives it."""
    progress: Progress | None = None
    """How much of its work the attempt has done."""
    usage: ReportedUsage | None = None
    """What the attempt has spent."""
    transcript: Annotated[str, Field(max_length=1024)] | None = None
    """The value of a stored file that holds the attempt's model calls, as JSON text."""
    final: bool | None = None
    """Set by Reeve's Python runner once the program has succeeded and nothing of it runs any more."""
    waiting: Annotated[str, Field(max_length=253)] | None = None
    """Set by a standby pod to its own name, once it is ready for an assignment."""


class TaskReport(Resource):
    """What one attempt reports. The operator creates it, and only that attempt may patch its status."""

    spec: ReportSpec = ReportSpec()
    """The attempt that this report belongs to."""
    status: ReportStatus = ReportStatus()
    """What the worker has reported."""

    is_status_ours = False
