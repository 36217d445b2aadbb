"""The Review stage: the step's approval, then the Worker's, of exactly what it will be handed."""

from reeve.api.data import Object, Payload, digest
from reeve.api.gates import Gate
from reeve.api.task_status import Stage, TaskStatus
from reeve.engine.task import recovery, review
from reeve.engine.task.context import Context, Progression, program
from reeve.engine.task.review import About, Question


def seek(context: Context, status: TaskStatus) -> Progression:
    spec, worker = context.spec, program(context.spec, status)
    for field, gate, scope in (
        ("approval", spec.approval, context.scope),
        ("Worker's approval", worker.approval if worker else None, {"input": spec.input_value}),
    ):
        approved = passed(context, status, field, gate, scope)
        if isinstance(approved, Progression):
            return approved
        status = approved
    return Progression(status.but(stage=Stage.ADMIT, since=context.now))


def passed(
    context: Context, status: TaskStatus, field: str, gate: Gate | None, scope: Object
) -> TaskStatus | Progression:
    """The status to go on with once the gate is open, or else what happens instead."""
    # The input cannot change, so another Worker or a revision is all that makes it another question.
    subject = digest(field, status.counters.fallbacks, status.revision and status.revision.number)
    if gate is None or subject in (status.approved or ()):
        return status
    step, answer = review.ask(context, status, Question(gate, About.INPUT, scope, field))
    if answer is None:
        return step
    if answer.decision != "Approve":
        return Progression(recovery.failed(context, step.status, *answer.as_failure(gate)))
    if not (context.spec.worker or context.spec.run):
        output = {"decision": answer.decision, "by": answer.by, "comment": answer.comment}
        return Progression(recovery.succeeded(step.status, Payload.of(output)))
    return step.status.but(approved=(*(status.approved or ()), subject))
