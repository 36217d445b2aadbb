"""How a `wait` step differs from the other kinds that create Tasks."""

from collections.abc import Mapping
from typing import Any, ClassVar

from reeve.api.data import value_of
from reeve.api.fault import Fault
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task import Task, TaskSpec
from reeve.api.v1alpha1.task_status import Stage, TaskStatus
from reeve.api.v1alpha1.wait import WaitStatus
from reeve.api.v1alpha1.workflow import Step
from reeve.engine.formulas import FormulaCompiler
from reeve.engine.kinds.interface import Compiled, Definitions, TaskKind
from reeve.engine.kinds.wait import signals, timer
from reeve.engine.task_stages import transitions
from reeve.engine.task_stages.context import StageFunction, StageResult, TaskContext
from reeve.expressions.template import OPEN


def _wait(context: TaskContext, status: TaskStatus) -> StageResult:
    wait = context.spec.wait
    assert wait
    if status.wait is None:
        if context.spec.cancel:
            return StageResult(transitions.cancelled(status))
        # A Task that its Workflow has not recorded may yet be withdrawn, so it must not use up a signal.
        if not context.observed.is_on_record:
            return StageResult(status)
        status = status.but(since=context.now, wait=WaitStatus(until=timer.end_of(context, wait)))
    return signals.listen(context, status, wait.signal) if wait.signal else timer.sleep(context, status)


class WaitKind(TaskKind):
    stages: ClassVar[Mapping[Stage, StageFunction]] = {Stage.WAIT: _wait, Stage.DISCARD_SIGNALS: signals.discard}
    stages_that_handle_cancel = (Stage.WAIT, Stage.DISCARD_SIGNALS)
    continues = True
    only_waits = True

    def compile(self, step: Step, compiler: FormulaCompiler) -> Compiled:
        wait = step.wait
        assert wait
        if wait.for_ and OPEN not in wait.for_:
            timer.duration_of(wait.for_, Reason.INVALID_SPEC)
        if wait.until and OPEN not in wait.until:
            timer.time_of(wait.until, Reason.INVALID_SPEC)
        compiler.evaluator.check_schema(wait.signal.data_schema if wait.signal else None, "wait.signal.schema")
        return Compiled()

    def output_schema(self, step: Step, known: Definitions) -> Any:
        return value_of(step.wait.signal.data_schema) if step.wait and step.wait.signal else None

    def caption(self, step: Step) -> str:
        assert step.wait
        return f"wait until {step.wait.until}" if step.wait.until else f"wait for {step.wait.for_ or 'a signal'}"

    def start(self, context: TaskContext, status: TaskStatus) -> StageResult:
        return StageResult(status.but(stage=Stage.WAIT, since=None))

    def check_standalone(self, spec: TaskSpec) -> None:
        raise Fault(Reason.INVALID_SPEC, "spec.wait is set only by a Workflow; make this a Workflow instead")

    def has_gates_in_identity(self, step: Step) -> bool:
        # What its expressions read is the whole of the step's work.
        return True

    def has_begun(self, status: TaskStatus) -> bool:
        return status.wait is not None

    def can_replace(self, deleted: Task) -> bool:
        # The signal that ended the wait may be gone already.
        return deleted.status.stage is not Stage.DISCARD_SIGNALS

    def may_wait_for_owner(self, status: TaskStatus) -> bool:
        return status.stage is Stage.WAIT and status.wait is None
