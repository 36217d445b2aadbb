"""The step kinds. Every decision that is particular to a kind lives in its module or package here.

`interface.py` says what the rest of the engine may ask of a kind; start reading there. A new kind takes one module, one
field on the model that is marked `Mark.STEP_KIND`, and one entry in `STEP_KINDS`. CONTRIBUTING.md has an example.
"""

from collections.abc import Iterator

from reeve.api.fault import Fault
from reeve.api.schema.base import wire_name
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task import Task, Work
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.api.v1alpha1.workflow import Step
from reeve.api.v1alpha1.workflow_status import StepStatus
from reeve.engine.kinds.aggregate.kind import AggregateKind
from reeve.engine.kinds.approval import ApprovalKind
from reeve.engine.kinds.interface import InlineKind, StepKind, TaskKind
from reeve.engine.kinds.program import ProgramKind
from reeve.engine.kinds.route import RouteKind
from reeve.engine.kinds.supervise.kind import SuperviseKind
from reeve.engine.kinds.template.kind import TemplateKind
from reeve.engine.kinds.wait.kind import WaitKind
from reeve.engine.task_stages.context import StageResult, TaskContext

# By the field that chooses the kind.
STEP_KINDS: dict[str, StepKind] = {
    "worker": ProgramKind(),
    "run": ProgramKind(),
    "approval": ApprovalKind(),
    "route": RouteKind(),
    "aggregate": AggregateKind(),
    "supervise": SuperviseKind(),
    "template": TemplateKind(),
    "wait": WaitKind(),
}
INLINE_KINDS = [kind for kind in STEP_KINDS.values() if isinstance(kind, InlineKind)]


def _unknown(work: Work) -> Fault:
    field = f"{wire_name(work.kind_field)}: " if work.kind_field else ""
    return Fault(Reason.INVALID_SPEC, f"{field}this operator knows no such kind of step; upgrade the operator")


class UnknownKind(TaskKind):
    """Stands in for the kind of a Task that cannot be run, so that only that Task fails, and not its readers."""

    def start(self, context: TaskContext, status: TaskStatus) -> StageResult:
        problem = context.observed.task.problem
        raise Fault(Reason.INVALID_SPEC, problem) if problem else _unknown(context.spec)


def kind_of(work: Work) -> StepKind:
    """Return the kind of a step, or raise Fault if none is registered for it."""
    if (kind := STEP_KINDS.get(work.kind_field or "")) is None:
        raise _unknown(work)
    return kind


def kind_of_task(task: Task) -> TaskKind:
    """Return the kind of a Task. A Task of an unknown kind fails when it starts."""
    kind = STEP_KINDS.get(task.spec.kind_field or "")
    return kind if isinstance(kind, TaskKind) else UnknownKind()


def kind_that_wrote(record: StepStatus) -> InlineKind | None:
    """Return the inline kind whose result the step's status holds, if any."""
    return next((kind for kind in INLINE_KINDS if kind.has_written(record)), None)


def workers_of_task(task: Task) -> tuple[str, ...]:
    """Return the names of the Workers that the Task keeps a copy of, for itself and its subtasks."""
    return tuple(dict.fromkeys(kind_of_task(task).workers(task.spec).values()))


def workers_of_step(step: Step) -> Iterator[tuple[str, str]]:
    """Yield each field of the step that names a Worker, with the name. Notifiers and compensation are included."""
    yield from kind_of(step).workers(step).items()
    others = {f"{field}.notify": gate.notify for field, gate in step.gates.items()}
    others["compensate.worker"] = step.compensate.worker if step.compensate else None
    yield from ((field, name) for field, name in others.items() if name)
