"""Defines the Workflow resource and its steps. Its status is in `workflow_status.py`."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field

from reeve.api import limits
from reeve.api.data import Payload
from reeve.api.schema.base import Rule, Spec, exactly_one, not_with, one_of_or_alone, only_with
from reeve.api.schema.fields import Duration, ObjectName, Schema, StepName, StepReference
from reeve.api.schema.marks import Mark, fields_marked
from reeve.api.text import quote
from reeve.api.v1alpha1.budget import Budget
from reeve.api.v1alpha1.concurrency import Concurrency
from reeve.api.v1alpha1.patterns import Aggregate, Route
from reeve.api.v1alpha1.repeat import Repeat
from reeve.api.v1alpha1.resource import Resource
from reeve.api.v1alpha1.task import OTHER_TASK_KINDS, PROGRAM_KINDS, TASK_KINDS, WORK_RULES, Call, Work
from reeve.api.v1alpha1.workflow_status import WorkflowStatus

Parallelism = Annotated[int, Field(ge=1, le=limits.ITEMS)]


class Compensate(Call):
    input: Payload | None = None
    """The compensation's input. In expressions, `output` is the step's output, or null if that is not known."""

    rules = (exactly_one("worker", "run"),)


class Step(Work):
    # Otherwise managedFields would list every field of every step, and each write would pay for that.
    model_config = ConfigDict(json_schema_extra={"x-kubernetes-map-type": "atomic"})

    name: StepName
    """A DNS label. Expressions reach step fetch-docs as steps.fetch_docs or steps['fetch-docs']."""
    input: Payload | None = None
    """What the worker is handed; default {}. Any string in it may hold <% CEL %> expressions."""
    needs: Annotated[tuple[StepReference, ...], Field(max_length=limits.STEPS)] | None = None
    """Steps to run after, beyond those that expressions name. When one of them changes, this step runs again."""
    when: Payload | None = None
    """A boolean, or an expression that gives one. If false the step is skipped. Tested after `join`."""
    join: Literal["All", "Any", "Always"] | None = None
    """How many of the steps that it needs or reads the output of must succeed: All (default), Any (one) or
    Always (none; the default for `aggregate` and in `finally`). Otherwise it is skipped."""
    optional: bool | None = None
    """If true, a failure other than a spent budget does not fail the workflow. A failed `forEach` item gives null."""
    for_each: Payload | None = None
    """A list, or an expression that gives one. Each item is its own Task; `input` sees `item` and `index`."""
    batch_size: Annotated[int, Field(ge=1)] | None = None
    """Makes `item` a list of up to this many `forEach` items. Each batch must return a list of the same length."""
    parallelism: Parallelism | None = None
    """The most `forEach` items, or batches, that run at once."""
    repeat: Annotated[Repeat | None, Mark.IDENTITY] = None
    """Runs the program or template again and again, until a condition holds. Expressions see `iteration`."""
    compensate: Compensate | None = None
    """Undoes the step, or each item, when the workflow fails or is cancelled."""

    route: Annotated[Route | None, Mark.STEP_KIND] = None
    """Chooses a label by rules, with no pod. Gives {label}."""
    aggregate: Annotated[Aggregate | None, Mark.STEP_KIND] = None
    """Merges other steps' outputs, with no pod. Gives {result, missing, conflicts}."""

    @classmethod
    @cache
    def all_rules(cls) -> tuple[Rule, ...]:
        # A kind whose field is declared here, and not on Work, creates no Task.
        inline = [field for field in fields_marked(cls, Mark.STEP_KIND) if field not in TASK_KINDS]
        return (
            one_of_or_alone(*PROGRAM_KINDS, *inline, *OTHER_TASK_KINDS, alone="approval"),
            *WORK_RULES,
            not_with("approval", *inline),
            Rule(
                not_with("for_each", "wait").cel,
                "forEach does not apply with wait; put the wait in a template, and run that for each item",
                not_with("for_each", "wait").holds,
            ),
            only_with("for_each", *(field for field in TASK_KINDS if field != "wait")),
            only_with("batch_size", "for_each"),
            only_with("repeat", *PROGRAM_KINDS, "template"),
            only_with("parallelism", "for_each"),
            only_with("compensate", *PROGRAM_KINDS),
        )


def distinct(entries: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return the entries, or raise ValueError if two have the same name."""
    seen = set()
    for entry in entries:
        if entry.name in seen:
            raise ValueError(f"two {type(entry).__name__.lower()}s are named {quote(entry.name)}; rename one")
        seen.add(entry.name)
    return entries


BY_NAME = Field(json_schema_extra={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]})
Steps = Annotated[tuple[Step, ...], Field(max_length=limits.STEPS), BY_NAME, AfterValidator(distinct)]
MainSteps = Annotated[tuple[Step, ...], Field(min_length=1, max_length=limits.STEPS), BY_NAME, AfterValidator(distinct)]


class Retention(Spec):
    tasks: Duration | None = None
    """This long after the end, delete all that the Workflow created. Its status stays, and edits have no effect."""
    workflow: Duration | None = None
    """This long after the end, delete the Workflow. A GitOps tool would run it again: use `tasks` there."""


class Blueprint(Spec):
    """What a Workflow and a WorkflowTemplate have in common."""

    steps: MainSteps | None = None
    """The steps, in any order: each runs once those that it depends on have ended."""
    input: Payload | None = None
    """Data that expressions reach as `input`; default {}. Expressions in it are not evaluated."""
    input_schema: Schema | None = None
    """JSON Schema for `input`, checked before any step starts."""
    output: Payload | None = None
    """The result, built with expressions once the steps have succeeded."""
    output_schema: Schema | None = None
    """JSON Schema for the result."""
    finally_: Steps | None = None
    """Steps that run last, on every ending. Their expressions also see how it ended, as in workflow.phase."""
    timeout: Duration | None = None
    """The time limit for all the steps together. Compensation and `finally` are not counted."""
    parallelism: Parallelism | None = None
    """The most unfinished steps and items at once, those that wait for a person included, but no `wait`.
    Default 50."""
    budget: Budget | None = None
    """A spending limit. Once it is reached no new attempt starts, except for compensation and `finally`."""
    concurrency: Concurrency | None = None
    """Limits how many runs with the same key are under way at once in the namespace."""
    retention: Retention | None = None
    """When to clean up after the end. By default nothing is removed."""
    lookahead: bool | None = None
    """If false, no pod is started ahead of its step, here or in any child Workflow. Default true."""


class WorkflowSpec(Blueprint):
    template: ObjectName | None = None
    """A WorkflowTemplate to run, in place of `steps`. The top-level keys of `input` replace those of its input."""
    suspend: bool | None = None
    """Holds back new attempts; running ones finish."""
    cancel: bool | None = None
    """Stops running steps, then compensates and runs `finally`."""
    resumes: Annotated[int, Field(ge=0)] | None = None
    """A counter. Raise it to run again what has not succeeded, or to accept a refused edit."""
    reruns: Annotated[dict[str, Annotated[int, Field(ge=0)]], Field(max_length=limits.STEPS)] | None = None
    """A counter for each step, by name. Raise one to run that step again, with its Worker as it is now."""
    undo: Annotated[int, Field(ge=0)] | None = None
    """A counter that only a parent Workflow sets, to have its child compensate steps that succeeded."""

    rules = (
        exactly_one("steps", "template"),
        *(not_with(field, "template") for field in ("input_schema", "output", "output_schema", "finally_")),
    )


class Workflow(Resource):
    """A graph of steps, and its state. Apply a changed manifest and only what the change touches runs again."""

    spec: WorkflowSpec
    """The steps and their input."""
    status: WorkflowStatus = WorkflowStatus()
    """The Workflow's progress and result. Each step's details are in its Tasks."""

    controls = ("cancel",)

    @property
    def is_over(self) -> bool:
        """True if the Workflow is at rest, and is not merely stalled by an invalid or refused edit."""
        ending = self.status.ending
        return self.is_at_rest and (self.status.accepted_generation is None or bool(ending and ending.final))

    @property
    def is_at_rest(self) -> bool:
        """True if the Workflow has ended, and the operator has seen its latest edit."""
        return self.status.phase.ended and self.status.observed_generation == self.metadata.generation

    @property
    def has_operator_accepted_spec(self) -> bool:
        return self.status.accepted_generation == self.metadata.generation

    @property
    def original_uid(self) -> str:
        """The UID that goes into digests. It differs from the present UID after a restore."""
        return (self.status.restored and self.status.restored.original_uid) or self.metadata.uid
