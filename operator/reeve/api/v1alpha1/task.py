"""Defines the Task resource, and the fields that a Task shares with a Workflow's step."""

from typing import Annotated, Any

from pydantic import Field, PlainValidator, WithJsonSchema

from reeve.api.data import Payload, value_of
from reeve.api.schema.base import Rule, Spec, immutable, not_with, one_of_or_alone, only_with
from reeve.api.schema.fields import ANY_JSON, Duration, ObjectName, Schema
from reeve.api.schema.marks import Mark, fields_marked
from reeve.api.v1alpha1.gates import Gate, InputGate, Validation
from reeve.api.v1alpha1.patterns import Supervise
from reeve.api.v1alpha1.resource import Resource
from reeve.api.v1alpha1.retry import Retry
from reeve.api.v1alpha1.run import Run
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.api.v1alpha1.wait import Wait

# An input of null is not the same as none, which is {}.
Input = Annotated[Payload | None, PlainValidator(Payload.of), WithJsonSchema(ANY_JSON)]


class Call(Spec):
    """A program, with its time-out and retries. Steps, Tasks and compensations all have these fields."""

    worker: Annotated[ObjectName | None, Mark.STEP_KIND, Mark.IDENTITY] = None
    """The Worker to run."""
    run: Annotated[Run | None, Mark.STEP_KIND, Mark.IDENTITY] = None
    """A program to run, given inline."""
    timeout: Duration | None = None
    """The time limit for one attempt, from its container's start. Default 1h, but none for a `wait`."""
    retry: Retry | None = None
    """Further attempts after a failure, a time-out, an invalid output or an unknown outcome."""


class Work(Call):
    """The fields that a step passes on to its Tasks."""

    start_timeout: Duration | None = None
    """How long to wait for a missing Worker, a refused create or a pod that cannot start. Default 10m."""
    fallback: Annotated[tuple[ObjectName, ...], Field(max_length=8)] | None = None
    """Workers to try in order when the previous one has failed for good. Each gets the full `retry`."""
    output_schema: Annotated[Schema | None, Mark.IDENTITY] = None
    """JSON Schema for the output, checked in addition to the Worker's."""
    validation: Annotated[Validation | None, Mark.IDENTITY] = None
    """Checks on the output, by rules, a validator and people. No other step sees the output until all allow it."""
    approval: InputGate | None = None
    """People who must approve the worker's exact input first. A step with only `approval` just waits for them."""
    escalate: Gate | None = None
    """People to ask instead of failing: Approve tries again, Reject fails."""
    idempotency_key: Annotated[str, Field(min_length=1, max_length=1024)] | None = None
    """Within the namespace, a Worker runs once for each key. Other Tasks with that key reuse the result."""
    idempotency_ttl: Duration | None = None
    """How long the result for `idempotencyKey` is reused. Default 24h."""
    supervise: Annotated[Supervise | None, Mark.STEP_KIND, Mark.IDENTITY] = None
    """A bounded loop in which a planner proposes calls, and each runs as a Task of its own."""
    template: Annotated[ObjectName | None, Mark.STEP_KIND, Mark.IDENTITY] = None
    """A WorkflowTemplate to run as a child Workflow, whose output is the result. Not for a standalone Task."""
    wait: Annotated[Wait | None, Mark.STEP_KIND, Mark.IDENTITY] = None
    """Waits for a duration, a time or a signal, with no pod. Not for a standalone Task."""

    @property
    def kind_field(self) -> str | None:
        """Return the name of the field that chooses the kind. `approval` chooses it only if no other field does."""
        fields = (*fields_marked(type(self), Mark.STEP_KIND), "approval")
        return next((field for field in fields if getattr(self, field) is not None), None)

    @property
    def gates(self) -> dict[str, Gate]:
        """Return the approval gates that are set, by the name of their field."""
        of_output = self.validation.approval if self.validation else None
        gates = {"approval": self.approval, "escalate": self.escalate, "validate.approval": of_output}
        return {field: gate for field, gate in gates.items() if gate}


# The fields of the kinds that create Tasks: those that run a program, and the others.
TASK_KINDS = fields_marked(Work, Mark.STEP_KIND)
PROGRAM_KINDS = fields_marked(Call, Mark.STEP_KIND)
OTHER_TASK_KINDS = tuple(field for field in TASK_KINDS if field not in PROGRAM_KINDS)
PROGRAM_FIELDS = ("start_timeout", "retry", "fallback", "output_schema", "validation", "idempotency_key")
WORK_RULES: tuple[Rule, ...] = (
    *(only_with(field, *PROGRAM_KINDS) for field in PROGRAM_FIELDS),
    only_with("timeout", *PROGRAM_KINDS, "supervise", "wait"),
    only_with("escalate", *PROGRAM_KINDS, "supervise"),
    only_with("idempotency_ttl", "idempotency_key"),
    not_with("approval", *OTHER_TASK_KINDS),
)


class TaskSpec(Work):
    input: Input = None
    """What the worker is handed; default {}. Expressions in it are not evaluated."""
    checkpoint: Payload | None = None
    """The checkpoint that the first attempt is handed. Only a Workflow sets it, when it resumes a step."""
    scope: Payload | None = None
    """The variables that the Task's rules and messages can read. A Workflow sets them; the default is {input}."""
    suspend: bool | None = None
    """Holds back new attempts."""
    cancel: bool | None = None
    """Stops the running attempt and ends the Task."""

    rules = (
        one_of_or_alone(*TASK_KINDS, alone="approval"),
        *WORK_RULES,
        *(
            immutable(field, "cannot be changed: only suspend and cancel can; create a new Task")
            for field in (*Work.model_fields, "input", "checkpoint", "scope")
        ),
    )

    @property
    def input_value(self) -> Any:
        """Return the input as plain data, or {} if it is not set."""
        return {} if self.input is None else value_of(self.input)


class Task(Resource):
    """One piece of work, with all its attempts. A Workflow creates a Task for each step or item; you can too."""

    spec: TaskSpec
    """What to run. Only suspend and cancel can be changed."""
    status: TaskStatus = TaskStatus()
    """The Task's progress and result."""

    controls = ("cancel",)

    @property
    def corrected_spec(self) -> TaskSpec:
        """The spec with the input that the worker gets, which reviewers may have corrected."""
        correction = self.status.correction
        return self.spec.but(input=correction.applied_to(self.spec.input_value)) if correction else self.spec

    @property
    def has_operator_accepted_spec(self) -> bool:
        return bool(self.metadata.reeve_owner_uid or (self.status.conditions and not self.status.phase.ended))

    @property
    def original_uid(self) -> str:
        """The UID that goes into digests. It differs from the present UID after a restore."""
        return (self.status.restored and self.status.restored.original_uid) or self.metadata.uid
