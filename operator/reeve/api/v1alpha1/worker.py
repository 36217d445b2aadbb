"""A Worker is a named program with its schemas and privileges."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from reeve.api.schema.base import Model, Rule, Spec, only_with
from reeve.api.schema.fields import Duration, Schema
from reeve.api.v1alpha1.access import Access, PodOptions
from reeve.api.v1alpha1.gates import InputGate
from reeve.api.v1alpha1.resource import Resource
from reeve.api.v1alpha1.run import SDK_FIELDS, Run
from reeve.api.v1alpha1.status import Status

MOST_STANDBY = 50


def _standby_needs(cel: str, holds: Callable[["WorkerSpec"], object], message: str) -> Rule:
    return Rule(
        f"!has(self.standby) || self.standby == 0 || {cel}",
        message,
        lambda spec: not spec.standby or bool(holds(spec)),
    )


class WorkerSpec(Spec):
    description: Annotated[str, Field(max_length=4096)] | None = None
    """What the Worker does, for those who call it."""
    run: Run
    """The program."""
    input_schema: Schema | None = None
    """A JSON Schema for the input. A Task whose input does not match starts no pod."""
    output_schema: Schema | None = None
    """A JSON Schema for the output."""
    access: Access | None = None
    """What the Worker's pods may use. Each entry must be listed in the namespace's Role reeve-grants."""
    pod: PodOptions | None = None
    """Where and how the Worker's pods run."""
    approval: InputGate | None = None
    """People who must approve every call: as a step, fallback, validator, tool, compensation or standalone Task."""
    at_most_once: bool | None = None
    """Never start another attempt after one that may have started, unless a person says so."""
    idempotency_key: Annotated[str, Field(min_length=1, max_length=1024)] | None = None
    """An expression over `input`. The Worker runs once for each key, whoever calls it; others reuse the result."""
    idempotency_ttl: Duration | None = None
    """How long the result for the Worker's `idempotencyKey` is reused. Default 24h."""
    concurrency: Annotated[int, Field(ge=1)] | None = None
    """The maximum number of this Worker's attempts that run at once. The rest wait in order of arrival."""
    standby: Annotated[int, Field(ge=0, le=MOST_STANDBY)] | None = None
    """How many pods to keep ready, each with all of `access`, so that a call need not wait for one to start."""

    rules = (
        only_with("idempotency_ttl", "idempotency_key"),
        _standby_needs(
            " || ".join(f"has(self.run.{field})" for field in SDK_FIELDS),
            lambda spec: spec.run.uses_sdk,
            "standby applies only with run.python, run.llm, run.http or run.mcp",
        ),
        _standby_needs(
            "!has(self.run.reports) || self.run.reports",
            lambda spec: spec.run.reports is not False,
            "a standby pod gets its work through its report; remove standby or run.reports",
        ),
        _standby_needs(
            "!has(self.approval) && !(has(self.atMostOnce) && self.atMostOnce) && "
            "!(has(self.access) && has(self.access.serviceAccount))",
            lambda spec: not spec.must_start_cold,
            "standby does not apply with approval, atMostOnce or access.serviceAccount; remove one",
        ),
    )

    @property
    def must_start_cold(self) -> bool:
        """True if no pod of this Worker may exist before its attempt does."""
        return bool(self.approval or self.at_most_once or self.shared_account)

    @property
    def shared_account(self) -> str | None:
        """Return the ServiceAccount that all attempts run as, or None if each runs as its own."""
        return self.access.service_account if self.access else None

    @property
    def secret_variables(self) -> list[str]:
        """Return the environment variables whose values come from Secrets."""
        return [secret.env for secret in (self.access and self.access.secrets) or () if secret.env]


class StandbyStatus(Model):
    ready: int = 0
    """How many pods wait for an assignment. This can be a few seconds old."""
    message: str | None = None
    """What keeps further pods from being ready."""


class WorkerStatus(Status):
    standby: StandbyStatus | None = None
    """With spec.standby, the state of those pods."""


class Worker(Resource):
    """A named program with its schemas and privileges, which steps and Tasks in its namespace can call."""

    spec: WorkerSpec
    """The program and its contract."""
    status: WorkerStatus = WorkerStatus()
    """Whether the Worker can be called."""
