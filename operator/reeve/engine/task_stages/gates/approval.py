"""The Review stage waits for people to approve exactly the input that the worker will be given."""

from reeve.api.data import Object
from reeve.api.stored import digest
from reeve.api.v1alpha1.gates import Gate
from reeve.api.v1alpha1.task_status import Stage, TaskStatus
from reeve.engine.task_stages import transitions
from reeve.engine.task_stages.context import StageResult, TaskContext, program
from reeve.engine.task_stages.gates import corrections, review
from reeve.engine.task_stages.gates.review import About, ApprovalRequest

# These are hashed into `status.approved`, so they must not change.
OF_STEP, OF_WORKER = "approval", "Worker's approval"


def wait_for_approvals(context: TaskContext, status: TaskStatus) -> StageResult:
    """Wait for the step's approval and then the Worker's, and go on to Admit."""
    spec, worker = context.spec, program(context.spec, status)
    for field, gate, scope in (
        (OF_STEP, spec.approval, context.scope),
        (OF_WORKER, worker.approval if worker else None, {"input": spec.input_value}),
    ):
        approved = pass_gate(context, status, field, gate, scope)
        if isinstance(approved, StageResult):
            return approved
        status = approved
    return StageResult(status.but(stage=Stage.ADMIT, since=context.now))


def pass_gate(
    context: TaskContext, status: TaskStatus, field: str, gate: Gate | None, scope: Object
) -> TaskStatus | StageResult:
    """Return the status to go on with if the gate is absent or approved, or else the stage's result.

    That result waits, fails, or starts again with an input that the reviewers have corrected.
    """
    if gate is None or _subject(field, status) in (status.approved or ()):
        return status
    result, answer = review.ask(context, status, ApprovalRequest(gate, About.INPUT, scope, field))
    if answer is None:
        return result
    if answer.decision != "Approve":
        return StageResult(transitions.failed(context, result.status, *review.as_failure(answer, gate)))
    if not answer.changes:
        return result.status.but(approved=(*(status.approved or ()), _subject(field, status)))
    corrected = corrections.applied(context, result.status, answer.changes, answer.by, answer.request)
    # The Worker's reviewers have the last word. They see the step's correction, and the step's never overrule theirs.
    passed = dict.fromkeys((OF_STEP, field))
    return StageResult(corrected.but(approved=tuple(_subject(one, status) for one in passed)))


def has_passed_steps_gate(status: TaskStatus) -> bool:
    """True if the step's own reviewers have approved, so that an open request for the input is the Worker's."""
    return _subject(OF_STEP, status) in (status.approved or ())


def _subject(field: str, status: TaskStatus) -> str:
    """Return what an approval is remembered by. Only a fallback or a revision needs a new one."""
    return digest(field, status.counters.fallbacks, status.revision and status.revision.number)
