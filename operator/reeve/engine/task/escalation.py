"""The Escalate stage: a person decides whether a failure is final."""

from reeve.api.status import Reason
from reeve.api.task_status import TaskStatus
from reeve.api.text import clip
from reeve.engine.task import helpers, recovery, review, supervision
from reeve.engine.task.context import Context, Progression
from reeve.engine.task.review import About, Question


def consult(context: Context, status: TaskStatus) -> Progression:
    gate, failure = context.spec.escalate, status.failure
    assert gate
    assert failure
    if helpers.unfinished(context):
        return Progression(status.but(reason=Reason.STOPPING, message=failure.message))
    output = status.candidate.output if status.candidate else None
    question = Question(gate, About.FAILURE, context.scope, "escalate", output, f"{failure.reason}: {failure.message}")
    step, answer = review.ask(context, status, question)
    if answer is None:
        return step
    if answer.decision != "Approve":
        reason, message = answer.as_failure(gate)
        return Progression(recovery.ended(step.status, reason, clip(f"{message}; after {question.context}")))
    if status.supervision:
        return Progression(supervision.allowed_to_go_on(context, step.status, failure.message, answer.comment))
    return Progression(recovery.start_over(step.status))
