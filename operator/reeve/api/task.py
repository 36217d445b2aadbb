"""Task: one piece of work seen through to its end."""

from enum import StrEnum
from typing import Annotated, Any

from pydantic import Field, PlainValidator, WithJsonSchema

from reeve.api.base import Model, Spec, exactly_one, immutable
from reeve.api.data import Payload, value_of
from reeve.api.fields import Duration, ObjectName, Schema, Time
from reeve.api.report import Progress
from reeve.api.resource import Resource
from reeve.api.run import Run
from reeve.api.status import RunStatus, Usage
from reeve.api.worker import WorkerSpec

# An input of null is not the same as none, which is {}.
Input = Annotated[
    Payload | None,
    PlainValidator(Payload.of),
    WithJsonSchema({"x-kubernetes-preserve-unknown-fields": True, "nullable": True}),
]


class Retry(Spec):
    limit: Annotated[int, Field(ge=0, le=10_000)] | None = None
    """Further attempts after the first. Default 0."""
    backoff: Duration | None = None
    """The wait before the first retry, which then doubles, with jitter. Default 1s."""
    max_backoff: Duration | None = None
    """The longest wait. Default 5m, or `backoff` if that is longer."""


class Call(Spec):
    """A program and how long to try it."""

    worker: ObjectName | None = None
    """The Worker to run."""
    run: Run | None = None
    """A program to run, given inline."""
    timeout: Duration | None = None
    """For one attempt, from its container's start. Default 1h."""
    retry: Retry | None = None
    """Further attempts after a failure, a time-out, an invalid output or an unknown outcome."""


class Work(Call):
    """What a step passes on to its Tasks."""

    start_timeout: Duration | None = None
    """How long to wait for a missing Worker or a pod that cannot start. Default 10m. A full quota is waited out."""
    fallback: Annotated[tuple[ObjectName, ...], Field(max_length=8)] | None = None
    """Workers to try in order, each with `retry` afresh, when the one before is used up."""
    output_schema: Schema | None = None
    """JSON Schema for the output, on top of the Worker's."""


class TaskSpec(Work):
    input: Input = None
    """What the worker is handed; default {}. Expressions in it are not evaluated."""
    checkpoint: Payload | None = None
    """The checkpoint that the first attempt is handed. Only a Workflow sets it, when it resumes a step."""
    suspend: bool | None = None
    """Holds back new attempts."""
    cancel: bool | None = None
    """Stops the running attempt and ends the Task."""

    rules = (
        exactly_one("worker", "run"),
        *(
            immutable(field, "cannot be changed: only suspend and cancel can; create a new Task")
            for field in (*Work.model_fields, "input", "checkpoint")
        ),
    )

    @property
    def input_value(self) -> Any:
        return {} if self.input is None else value_of(self.input)


class Stage(StrEnum):
    RESOLVE = "Resolve"
    ADMIT = "Admit"
    RUN = "Run"
    STOPPING = "Stopping"
    BACKOFF = "Backoff"
    DONE = "Done"


class Stop(Model):
    reason: str
    """What the attempt will end as."""
    message: str
    """Why it is stopped."""
    at: Time
    """When it was told to stop. A result from before then still counts."""
    may_have_started: bool
    """False if its container was known not to have started by then."""
    gone_at: Time | None = None
    """When its pod was found gone without its container having been seen to end."""


class Attempt(Model):
    number: int
    """Counted from 1, over retries and fallbacks."""
    worker: str | None = None
    """The Worker that it runs; absent for an inline program."""
    job: str
    """Its Job and ServiceAccount: kubectl logs job/NAME."""
    job_uid: Annotated[str | None, Field(alias="jobUID")] = None
    """Once this is recorded, the Job is never created again."""
    created_at: Time
    """When it was admitted."""
    started_at: Time | None = None
    """When its container started."""
    stop: Stop | None = None
    """Present once it has been told to stop."""
    finished_at: Time | None = None
    """When it ended."""
    exit_code: int | None = None
    """Its container's exit code."""
    reason: str | None = None
    """Succeeded, or why it did not."""
    message: str | None = None
    """What went wrong."""
    warning: str | None = None
    """What was wrong in its report, and so left out."""
    usage: Usage = Usage(attempts=1)
    """What it has reported."""


class Counters(Model):
    fallbacks: int = 0
    """Fallbacks begun; 0 while the Task's own program is tried."""
    retries: int = 0
    """Retries spent on the current program."""
    replacements: int = 0
    """Disrupted pods replaced since the last new checkpoint."""


class WorkerSnapshot(Model):
    name: str
    """The Worker's name."""
    spec: Annotated[WorkerSpec, WithJsonSchema({"type": "object", "x-kubernetes-preserve-unknown-fields": True})]
    """Its spec when the Task first found it."""


class TaskStatus(RunStatus):
    stage: Stage = Stage.RESOLVE
    """Where the Task is: Resolve, Admit, Run, Stopping, Backoff or Done."""
    since: Time | None = None
    """When it began its current wait."""
    retry_at: Time | None = None
    """When the backoff ends."""
    counters: Counters = Counters()
    """What has been spent of `retry` and `fallback`."""
    attempts: tuple[Attempt, ...] = ()
    """The last 10 attempts, oldest first; usage.attempts counts them all."""
    uncertain: bool | None = None
    """True if an attempt that did not succeed may have had its effect all the same."""
    checkpoint: Payload | None = None
    """The last checkpoint that a worker saved."""
    progress: Progress | None = None
    """The progress that a worker last reported."""
    workers: tuple[WorkerSnapshot, ...] = ()
    """The Workers as the Task found them. Editing a Worker does not change a Task that has started."""


class Task(Resource):
    """One piece of work seen through to its end. A Workflow makes one for each step or item; you can too."""

    spec: TaskSpec
    """What to run. Only suspend and cancel can be changed."""
    status: TaskStatus = TaskStatus()
    """All that the operator knows of it."""

    controls = ("cancel",)
