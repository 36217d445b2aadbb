"""The Review stage: the step's approval, then the Worker's, of exactly what it will be handed."""

from reeve.api.data import Payload, digest
from reeve.api.task_status import Stage, TaskStatus
from reeve.engine.task import recovery, review
from reeve.engine.task.context import Context, Progression, program
from reeve.engine.task.review import About, Question


def seek(context: Context, status: TaskStatus) -> Progression:
    spec, worker = context.spec, program(context.spec, status)
    gates = {
        "approval": (spec.approval, context.scope),
        "Worker's approval": (worker and worker.approval, {"input": spec.input_value}),
    }
    for field, (gate, scope) in gates.items():
        if not gate:
            continue
        # The input cannot change, so another Worker or a revision is all that makes it another question.
        subject = digest(field, status.counters.fallbacks, status.revision and status.revision.number)
        if subject in (status.approved or ()):
            continue
        step, answer = review.ask(context, status, Question(gate, About.INPUT, scope, field))
        if answer is None:
            return step
        if answer.decision != "Approve":
            return Progression(recovery.failed(context, step.status, *answer.as_failure(gate)))
        if worker is None:
            output = {"decision": answer.decision, "by": answer.by, "comment": answer.comment}
            return Progression(recovery.succeeded(step.status, Payload.of(output)))
        status = step.status.but(approved=(*(status.approved or ()), subject))
    return Progression(status.but(stage=Stage.ADMIT, since=context.now))
