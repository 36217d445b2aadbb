"""The Escalate stage lets a person decide whether a failure is final."""

from collections.abc import Callable

from reeve.api.text import clip
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.engine.task_stages import subtasks, transitions
from reeve.engine.task_stages.context import StageResult, TaskContext
from reeve.engine.task_stages.gates import review
from reeve.engine.task_stages.gates.review import About, ApprovalRequest


def escalate(
    context: TaskContext, status: TaskStatus, on_approval: Callable[[TaskContext, TaskStatus, str | None], TaskStatus]
) -> StageResult:
    """Ask people about the failure. If they approve, `on_approval` gets their comment and returns the next status."""
    gate, failure = context.spec.escalate, status.failure
    assert gate
    assert failure
    if subtasks.unfinished(context):
        return StageResult(status.but(reason=Reason.STOPPING, message=failure.message))
    output = status.candidate.output if status.candidate else None
    request = ApprovalRequest(
        gate, About.FAILURE, context.scope, "escalate", output, f"{failure.reason}: {failure.message}"
    )
    result, answer = review.ask(context, status, request)
    if answer is None:
        return result
    if answer.decision != "Approve":
        reason, message = review.as_failure(answer, gate)
        return StageResult(transitions.ended(result.status, reason, clip(f"{message}; after {request.context}")))
    return StageResult(on_approval(context, result.status, answer.comment))
