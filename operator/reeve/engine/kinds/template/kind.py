"""How a `template` step differs from the other kinds that create Tasks."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from reeve.api import names
from reeve.api.data import NULL, value_of
from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.stored import child_name, digest
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task import Call, Task, TaskSpec, Work
from reeve.api.v1alpha1.task_status import Stage, TaskStatus
from reeve.api.v1alpha1.workflow import Step, Workflow
from reeve.api.v1alpha1.workflow_status import Ledger
from reeve.engine import children
from reeve.engine.decision import Patch
from reeve.engine.kinds.interface import Definitions, Item, TaskKind
from reeve.engine.kinds.template import child_workflow
from reeve.engine.task_stages.context import StageFunction, StageResult, TaskContext


class TemplateKind(TaskKind):
    stages: ClassVar[Mapping[Stage, StageFunction]] = {Stage.DELEGATE: child_workflow.follow}
    stages_that_handle_cancel = (Stage.DELEGATE,)

    def start(self, context: TaskContext, status: TaskStatus) -> StageResult:
        return StageResult(status.but(stage=Stage.DELEGATE, since=None))

    def check_standalone(self, spec: TaskSpec) -> None:
        raise Fault(Reason.INVALID_SPEC, "spec.template is set only by a Workflow; make this a Workflow instead")

    def output_schema(self, step: Step, known: Definitions) -> Any:
        template = known.templates.get(step.template or "")
        return value_of(template.output_schema) if template else None

    def caption(self, step: Step) -> str:
        return f"template {step.template}"

    def item_annotations(self, workflow: Meta, step: Step, place: Sequence[Any]) -> dict[str, str]:
        # A compensated child is resumed, not replaced, since only the child knows which of its steps were undone.
        return {names.CHILD: child_name(workflow.name, step.name, digest(*place))}

    def task_annotations(self, workflow: Workflow, *, undoing: Ledger | None = None) -> dict[str, str]:
        meta = workflow.metadata
        depth = meta.number(names.DEPTH) if meta.workflow_uid else 0
        resumes = (undoing.resumed_at or 0) if undoing else max(workflow.spec.resumes or 0, workflow.status.resumes)
        scheduled = {key: value for key, value in meta.annotations.items() if key == names.SCHEDULED_AT}
        return scheduled | {names.RESUMES: str(resumes), names.DEPTH: str(depth + 1)}

    def undo_call(self, step: Step) -> Call:
        return Work(template=step.template)

    def undo_items(self, ledger: Ledger, tasks: Iterable[Task], workflows: Mapping[str, Workflow]) -> tuple[Item, ...]:
        """Return an item for each child that has steps to undo, or has been told to undo them.

        Both the children and their Tasks are asked, since someone may have deleted either.
        """
        if not ledger.created:
            return ()
        tasks = list(tasks)
        standing = [task for task in tasks if not children.is_superseded(task)]
        replaced = set(map(children.child_of, tasks)) - set(map(children.child_of, standing))
        owed = {name for name, child in workflows.items() if child.status.undoable or child.spec.undo} - replaced
        owed |= {children.child_of(task) for task in standing if task.status.undoable}
        turns = {name: child.metadata for name, child in workflows.items() if names.TURN in child.metadata.annotations}
        turns |= {children.child_of(task): task.metadata for task in standing if children.is_turn(task)}
        newest_first = sorted(owed, key=lambda name: (-turns[name].number(names.TURN) if name in turns else 0, name))
        return tuple(
            Item(
                digest(name, ledger.epoch),
                NULL,
                annotations={names.CHILD: name},
                lane=turns[name].number(names.ITEM) if name in turns else None,
            )
            for name in newest_first
        )

    def is_running(self, status: TaskStatus) -> bool:
        return status.workflow is not None

    def can_replace(self, deleted: Task) -> bool:
        # A new Task would resume the child, which only a person may do.
        return False

    def may_wait_for_owner(self, status: TaskStatus) -> bool:
        return status.stage is Stage.DELEGATE

    def pass_on_resumes(self, task: Task, resumes: int) -> list[Patch]:
        # A child that is still under way may have steps that failed.
        annotations = task.metadata.annotations
        if children.is_compensation(task) or int(annotations[names.RESUMES]) >= resumes:
            return []
        return [Patch(Kind.TASK, task.metadata, {"metadata": {"annotations": {names.RESUMES: str(resumes)}}})]
