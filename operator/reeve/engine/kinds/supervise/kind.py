"""How a `supervise` step differs from the other kinds that create Tasks."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from reeve.api.fault import located
from reeve.api.text import quote
from reeve.api.v1alpha1.budget import Budget
from reeve.api.v1alpha1.task import Task, TaskSpec, Work
from reeve.api.v1alpha1.task_status import Stage, TaskStatus
from reeve.api.v1alpha1.workflow import Step
from reeve.engine.kinds.interface import TaskKind
from reeve.engine.kinds.supervise import loop, resuming
from reeve.engine.task_stages.attempt import resolution
from reeve.engine.task_stages.context import StageFunction, StageResult, TaskContext

# These are part of a step's identity, but an edit of them keeps the finished rounds.
LIMITS = ("max_rounds", "max_calls", "history_rounds")


class SuperviseKind(TaskKind):
    stages: ClassVar[Mapping[Stage, StageFunction]] = {Stage.SUPERVISE: loop.supervise}
    continues = True

    def start(self, context: TaskContext, status: TaskStatus) -> StageResult:
        found = {snapshot.name for snapshot in status.workers}
        for name in self.workers(context.spec).values():
            if name not in found:
                with located(f"Worker {quote(name)}"):
                    return resolution.wait_for_worker(context, status, name)
        return StageResult(status.but(stage=Stage.SUPERVISE, since=None))

    def workers(self, work: Work) -> dict[str, str]:
        assert work.supervise
        offered = {f"supervise.workers[{index}]": name for index, name in enumerate(work.supervise.workers)}
        return {"supervise.planner": work.supervise.planner} | offered

    def programs_to_come(self, work: Work, status: TaskStatus | None) -> Sequence[str | None]:
        return [*self.workers(work).values()]

    def earlier_forms(self, step: Step, tasks: Iterable[Task]) -> list[Step]:
        current = step.supervise
        assert current
        tried = {
            tuple(getattr(task.spec.supervise, field) for field in LIMITS) for task in tasks if task.spec.supervise
        }
        forms = (current.but(**dict(zip(LIMITS, values, strict=True))) for values in tried)
        return [step.but(supervise=form) for form in forms if form != current]

    def is_safe_to_continue(self, task: Task) -> bool:
        # Superseding an unfinished supervisor would stop its calls halfway.
        return task.status.phase.ended and task.status.reason not in resuming.DOUBTFUL_ENDINGS

    def has_begun(self, status: TaskStatus) -> bool:
        return status.supervision is not None

    def can_replace(self, deleted: Task) -> bool:
        # A new supervisor would make its calls again.
        return not self.has_begun(deleted.status)

    def may_wait_for_owner(self, status: TaskStatus) -> bool:
        return status.stage is Stage.SUPERVISE and not self.has_begun(status)

    def after_escalation(self, context: TaskContext, status: TaskStatus, comment: str | None) -> TaskStatus:
        if not self.has_begun(status):
            return super().after_escalation(context, status, comment)
        assert status.failure
        return resuming.after_escalation(context, status, status.failure.message, comment)

    def budget(self, spec: TaskSpec) -> Budget | None:
        assert spec.supervise
        return spec.supervise.budget

    def progress(self, status: TaskStatus) -> list[str]:
        return [f"round {status.supervision.round}"] if status.supervision else []
