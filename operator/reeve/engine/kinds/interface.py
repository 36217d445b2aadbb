"""What the engine may ask of a step kind.

Every kind is one of two sorts. An `InlineKind` is worked out within the Workflow's reconcile, and needs no Task. A
`TaskKind` gets one Task, or one for each `forEach` item, and says which stages that Task goes through. Dependencies,
`when`, `join`, `forEach`, edits and resumes are the same for all kinds, so a simple kind need not deal with them.

A kind holds no state. Most methods have a default, so a kind overrides only those that apply to it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Protocol, TypeVar

from reeve.api.data import Object, Payload
from reeve.api.kubernetes.meta import Meta
from reeve.api.text import quote
from reeve.api.v1alpha1.budget import Budget
from reeve.api.v1alpha1.task import Call, Task, TaskSpec, Work
from reeve.api.v1alpha1.task_status import Stage, TaskStatus
from reeve.api.v1alpha1.worker import WorkerSpec
from reeve.api.v1alpha1.workflow import Step, Workflow
from reeve.api.v1alpha1.workflow_status import Ledger, StepStatus
from reeve.api.v1alpha1.workflow_template import TemplateSpec
from reeve.engine import children
from reeve.engine.decision import Event, Patch
from reeve.engine.formulas import Formula, FormulaCompiler
from reeve.engine.task_stages import transitions
from reeve.engine.task_stages.context import StageFunction, StageResult, TaskContext

T = TypeVar("T")
NO_FIELDS = Payload.of({})


@dataclass(frozen=True)
class Compiled:
    """A kind's own fields, compiled. The step runs after all the steps that they name."""

    formulas: tuple[Formula, ...] = ()
    # Steps that are named outside expressions, and the field that names them.
    sources: tuple[str, ...] = ()
    sources_field: str = ""


@dataclass(frozen=True)
class Definitions:
    """The Workers and WorkflowTemplates that `reeve lint` has found in the files, by name."""

    workers: Mapping[str, WorkerSpec]
    templates: Mapping[str, TemplateSpec]


@dataclass(frozen=True)
class StepResult:
    """The result of one step, or of one of its items: a value, or the reason why it failed."""

    step: str
    index: int | None
    value: Any = None
    failure: str | None = None

    def __str__(self) -> str:
        return f"step {quote(self.step)}" + ("" if self.index is None else f", item {self.index}")


@dataclass(frozen=True)
class Item:
    """One piece of a step's work, for which the Workflow creates a Task."""

    # A digest that all Tasks that try this same work share. Workers get it as their idempotency key.
    work: str
    input: Payload
    # Further fields and annotations of its Task.
    spec: Payload = NO_FIELDS
    annotations: Mapping[str, str] = field(default_factory=dict)
    # The work keys that the item had under each of its kind's `earlier_forms`.
    earlier_works: tuple[str, ...] = ()
    # Items that undo the turns of one loop have the same lane, and run one after another.
    lane: int | None = None

    @property
    def size(self) -> int:
        """The bytes of data that the item puts in its Task."""
        return self.input.size + self.spec.size


class StepValues(Protocol):
    """What an inline kind can read of the Workflow. A read raises Fault if an expression fails."""

    def evaluate(self, formula: Formula) -> Any:
        """Return the formula's value."""

    def holds(self, condition: Formula) -> bool:
        """Return the value of a formula that must give a boolean."""

    def results_of(self, step: str) -> list[StepResult]:
        """Return the step's result, or one for each of its items. A skipped step has none."""

    def cached(self, record: StepStatus, compute: Callable[[], T]) -> T:
        """Return what `compute` gives, calling it again only when what the step depends on has changed."""


# Marks the schema of an object that may well have further fields. Only a near miss of a listed field is suspect.
OPEN_ENDED = "x-open-ended"


def closed_object(*fields: str) -> Object:
    """Return the JSON Schema of an object that has these fields and no others."""
    return {"properties": {name: {} for name in fields}, "additionalProperties": False}


class StepKind:
    """What every kind says about a step. Subclass `InlineKind` or `TaskKind`, not this class."""

    # How many of the steps before it must succeed, unless the step sets `join`.
    default_join: ClassVar[Literal["All", "Any", "Always"]] = "All"
    # True if the step does no work. It then needs no slot of `parallelism`, and can be withdrawn at no cost.
    only_waits: ClassVar[bool] = False

    def compile(self, step: Step, compiler: FormulaCompiler) -> Compiled:
        """Check and compile the kind's own fields, or raise Fault."""
        return Compiled()

    def check_in_graph(self, step: Step, compiled: Compiled, steps: Mapping[str, Step]) -> None:
        """Raise Fault if the step does not fit with the Workflow's other steps."""
        return

    def labels(self, step: Step) -> tuple[str, ...]:
        """Return every value that `output.label` can have, so that a comparison with any other is refused."""
        return ()

    def workers(self, work: Work) -> dict[str, str]:
        """Return the Workers that the step may run, by the field that names each."""
        return {}

    def output_schema(self, step: Step, known: Definitions) -> Any:
        """Return the JSON Schema of the output of the step or of one item, or None if it is not known."""
        return None

    def caption(self, step: Step) -> str:
        """Return a few words that stand for the step's work in a picture."""
        return step.kind_field or ""

    def undo_call(self, step: Step) -> Call | None:
        """Return what a Task that undoes the step runs, or None if there is nothing to undo."""
        return step.compensate

    def undo_items(
        self, ledger: Ledger, tasks: Iterable[Task], workflows: Mapping[str, Workflow]
    ) -> tuple[Item, ...] | None:
        """Return what there is to undo, given the step's Tasks and child Workflows.

        None stands for the usual rule: `compensate` runs once for each item that may have had an effect.
        """
        return None

    def task_annotations(self, workflow: Workflow, *, undoing: Ledger | None = None) -> dict[str, str]:
        """Return further annotations for the step's Tasks. `undoing` is given for the Tasks that undo it."""
        return {}


class InlineKind(StepKind, ABC):
    """A kind that needs no Task. Its step ends in the reconcile that reaches it."""

    @abstractmethod
    def evaluate(
        self, step: Step, compiled: Compiled, record: StepStatus, values: StepValues
    ) -> tuple[StepStatus, str]:
        """Return the step's status, and its result as text. Raise Fault to fail the step.

        The text is hashed into the step's identity, so the steps that `need` this one run again when it changes.
        """

    @abstractmethod
    def output(self, step: Step, compiled: Compiled, record: StepStatus, values: StepValues) -> Any:
        """Return the output of a step that has succeeded. It is not stored, so it must follow from the arguments."""

    def has_written(self, record: StepStatus) -> bool:
        """True if the status holds a result of this kind, which stands even after an edit to the step's kind."""
        return False

    def success_events(self, before: StepStatus | None, after: StepStatus) -> list[Event]:
        """Return the Events that replace StepSucceeded, for a status of which `has_written` is true."""
        return []


class TaskKind(StepKind, ABC):
    """A kind whose work is done by Tasks. Its field is declared on `Work`, so that a Task's spec has it too."""

    # Stages of its own. They add to the table in `engine/task/reconcile.py`, or replace its entries.
    stages: ClassVar[Mapping[Stage, StageFunction]] = {}
    # Those of its stages that have something to stop before the Task can end as cancelled.
    stages_that_handle_cancel: ClassVar[tuple[Stage, ...]] = ()
    # True if a new Task goes on from where the last one stopped. See `workflow/steps/continuation.py`.
    continues: ClassVar[bool] = False

    @abstractmethod
    def start(self, context: TaskContext, status: TaskStatus) -> StageResult:
        """Move a Task to the first stage of its work. The Workers that exist have been copied into its status."""

    def programs_to_come(self, work: Work, status: TaskStatus | None) -> Sequence[str | None]:
        """Return the Workers that a Task with this status is yet to run, or with None one that is not created yet.

        The likeliest come first, and None stands for the inline program. Their pods may be started ahead.
        """
        return ()

    def check_standalone(self, spec: TaskSpec) -> None:
        """Raise Fault if only a Workflow may create a Task of this kind."""
        return

    def has_gates_in_identity(self, step: Step) -> bool:
        """True if the values that the step's rules and messages read are part of its identity."""
        return step.validation is not None

    def item_annotations(self, workflow: Meta, step: Step, place: Sequence[Any]) -> dict[str, str]:
        """Return further annotations for one item's Task.

        `place` holds values that identify the item, for a digest. They stay the same when it is undone and redone.
        """
        return {}

    def earlier_forms(self, step: Step, tasks: Iterable[Task]) -> list[Step]:
        """Return the step with each set of limits that its Tasks had, where an edit of those keeps finished work."""
        return []

    def is_safe_to_continue(self, task: Task) -> bool:
        """True if a Task that goes on from this one could repeat none of its effects, so no person need allow it."""
        return False

    def has_begun(self, status: TaskStatus) -> bool:
        """True if the Task's own work has begun, so that it may have had an effect."""
        return any(attempt.started_at for attempt in status.attempts)

    def is_running(self, status: TaskStatus) -> bool:
        """True if an unfinished Task shows as Running, and not as Pending."""
        return bool(status.outputs) or self.has_begun(status)

    def can_replace(self, deleted: Task) -> bool:
        """True if a new Task may take over from one that was deleted before it ended."""
        return not (deleted.status.attempts and children.is_at_most_once(deleted))

    def may_wait_for_owner(self, status: TaskStatus) -> bool:
        """True if a stage of its own may be waiting for the Task's owner to record the Task."""
        return False

    def pass_on_resumes(self, task: Task, resumes: int) -> list[Patch]:
        """Return the patches that tell an unfinished Task of its Workflow's `resumes` counter."""
        return []

    def after_escalation(self, context: TaskContext, status: TaskStatus, comment: str | None) -> TaskStatus:
        """Return the status to go on with when a person has approved an escalated failure."""
        return transitions.start_over(status)

    def budget(self, spec: TaskSpec) -> Budget | None:
        """Return the most that the Task's subtasks may spend, if it sets a limit."""
        return None

    def progress(self, status: TaskStatus) -> list[str]:
        """Return short facts about how far the Task is, for `reeve status`."""
        return []
