"""The step kind `approval` only waits for people, and gives their decision as its output.

An `approval` beside `worker` or `run` is not this kind, but a gate before the program: see `task_stages/gates`.
"""

from collections.abc import Mapping
from typing import ClassVar

from reeve.api.data import Object, Payload
from reeve.api.v1alpha1.task_status import Stage, TaskStatus
from reeve.api.v1alpha1.workflow import Step
from reeve.engine.kinds.interface import TaskKind
from reeve.engine.task_stages import transitions
from reeve.engine.task_stages.context import StageFunction, StageResult, TaskContext
from reeve.engine.task_stages.gates import corrections, review
from reeve.engine.task_stages.gates.review import About, ApprovalRequest


def _ask(context: TaskContext, status: TaskStatus) -> StageResult:
    gate = context.spec.approval
    assert gate
    result, answer = review.ask(context, status, ApprovalRequest(gate, About.INPUT, context.scope, "approval"))
    if answer is None:
        return result
    if answer.decision != "Approve":
        return StageResult(transitions.failed(context, result.status, *review.as_failure(answer, gate)))
    output: Object = {"decision": answer.decision, "by": answer.by, "comment": answer.comment}
    status = result.status
    if answer.changes:
        status = corrections.applied(context, status, answer.changes, answer.by, answer.request)
    if gate.editable:
        asked = context.spec.input_value
        output["input"] = asked | answer.changes if answer.changes else asked
    return StageResult(transitions.succeeded(status, Payload.of(output)))


class ApprovalKind(TaskKind):
    stages: ClassVar[Mapping[Stage, StageFunction]] = {Stage.REVIEW: _ask}

    def start(self, context: TaskContext, status: TaskStatus) -> StageResult:
        return StageResult(status.but(stage=Stage.REVIEW))

    def has_gates_in_identity(self, step: Step) -> bool:
        # What people are shown is the whole of the step's work.
        return True
