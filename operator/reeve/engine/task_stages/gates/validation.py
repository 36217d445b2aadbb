"""The Validate stage passes an output through rules, then a validator Worker, then people.

It fails closed: the Task succeeds only if every gate that is set allows the output.
"""

from collections.abc import Callable
from dataclasses import dataclass

from reeve.api import limits
from reeve.api.data import NULL, Object, Payload, as_text, value_of
from reeve.api.fault import Fault, too_large
from reeve.api.text import clip, printable, quote
from reeve.api.v1alpha1.gates import Validation, Verdict
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.task_status import Candidate, TaskStatus
from reeve.engine.checks import rule_template
from reeve.engine.children import SubtaskRole
from reeve.engine.task_stages import decision_log, output_schemas, refused_writes, subtasks, transitions
from reeve.engine.task_stages.context import StageResult, TaskContext, program
from reeve.engine.task_stages.gates import records, review
from reeve.engine.task_stages.gates.review import About, ApprovalRequest
from reeve.expressions.template import Template

ANY_CASE = "|".join("".join(f"[{letter.upper()}{letter.lower()}]" for letter in verdict) for verdict in Verdict)
VERDICT_SCHEMA = {
    "type": "object",
    "required": ["verdict"],
    "properties": {
        "verdict": {"type": "string", "description": "Allow, Block or Revise", "pattern": f"^({ANY_CASE})$"},
        "reasons": {"type": ["array", "null"], "items": {"type": "string"}},
    },
}


@dataclass(frozen=True)
class Judgement:
    """One gate's verdict, with the status to go on with."""

    status: TaskStatus
    verdict: Verdict
    by: str
    reasons: tuple[str, ...] = ()


def validate(context: TaskContext, status: TaskStatus) -> StageResult:
    """Ask each gate that has not yet allowed the output. Succeed if all allow it; otherwise wait, revise or fail."""
    if write := records.publish_result(context, status):
        return refused_writes.write_record(context, status, write)
    spec, candidate = context.spec.validation or Validation.model_construct(), status.candidate
    assert candidate
    if status.worker_key:
        output_schemas.check_for_caller(context, candidate.output or NULL)
    for name, gate in GATES.items():
        if getattr(spec, name) is None or name in candidate.allowed_by:
            continue
        judged = gate(context, status, spec, candidate)
        if isinstance(judged, StageResult):
            return judged
        about = f"revision {status.revision.number if status.revision else 0}"
        status = decision_log.record(
            context, judged.status, "Verdict", judged.verdict, by=judged.by, about=about, reasons=judged.reasons
        )
        if judged.verdict is not Verdict.ALLOW:
            return StageResult(_block_or_revise(context, status, spec, judged, by_a_person=name == "approval"))
        candidate = candidate.but(allowed_by=(*candidate.allowed_by, name))
        status = status.but(candidate=candidate)
    return StageResult(transitions.succeeded(status, candidate.output))


def _block_or_revise(
    context: TaskContext, status: TaskStatus, spec: Validation, judged: Judgement, *, by_a_person: bool
) -> TaskStatus:
    said = printable(clip("; ".join(judged.reasons) or "no reason given", 800))
    if judged.verdict is Verdict.BLOCK:
        return transitions.failed(context, status, Reason.BLOCKED, f"blocked by {printable(judged.by)}: {said}")
    status, worker = transitions.with_feedback(status, judged.reasons), program(context.spec, status)
    if status.worker_key:
        limit = "the Worker runs once for each idempotencyKey"
    elif worker and worker.at_most_once and not by_a_person:
        limit = "the Worker is atMostOnce"
    elif status.counters.revisions >= (spec.max_revisions or 0):
        limit = f"maxRevisions is {spec.max_revisions or 0}"
    else:
        return transitions.revise(context, status, spec.backoff)
    message = f"{printable(judged.by)} asked for a revision, but {limit}: {said}"
    return transitions.failed(context, status, Reason.REVISIONS_EXHAUSTED, message)


def _scope(context: TaskContext, candidate: Candidate) -> Object:
    return context.scope | {"output": value_of(candidate.output)}


def _by_rules(context: TaskContext, status: TaskStatus, spec: Validation, candidate: Candidate) -> Judgement:
    scope, broken = _scope(context, candidate), []
    for index, rule in enumerate(spec.checks or ()):
        if not rule_template(rule, index).holds(scope, context.evaluator):
            reason = Template.parse(rule.reason, f"validate.rules[{index}].reason").render(scope, context.evaluator)
            broken.append((Verdict(rule.verdict or "Block"), index, as_text(reason or f"not true: {rule.check}")))
    verdict = next(
        (one for one in (Verdict.BLOCK, Verdict.REVISE) if any(one is rule[0] for rule in broken)), Verdict.ALLOW
    )
    deciding = [rule for rule in broken if rule[0] is verdict]
    by = ", ".join(f"rules[{index}]" for _, index, _ in deciding) or "rules"
    return Judgement(status, verdict, by, tuple(reason for _, _, reason in deciding))


def _by_worker(
    context: TaskContext, status: TaskStatus, spec: Validation, candidate: Candidate
) -> Judgement | StageResult:
    number, by = status.outputs or 0, f"validator {quote(spec.worker or '')}"
    validator = subtasks.find(context, SubtaskRole.VALIDATOR, number)
    if validator is None:
        if subtasks.was_deleted(context, status, number):
            raise Fault(Reason.VALIDATOR_FAILED, f"{by}: its Task was deleted")
        given = Payload.of({"input": context.spec.input_value, "output": value_of(candidate.output)})
        if given.size > limits.HANDED_BYTES:
            raise too_large(f"what {by} is handed (input and output)", given.size, limits.HANDED_BYTES)
        tries = context.spec.model_dump(mode="json", include={"retry", "timeout", "start_timeout"}, exclude_none=True)
        call = tries | {"worker": spec.worker, "input": given.value, "outputSchema": VERDICT_SCHEMA}
        made = subtasks.manifest(context, SubtaskRole.VALIDATOR, number, call)
        try:
            return subtasks.create(context, status, (made,))
        except Fault as fault:
            raise Fault(Reason.VALIDATOR_FAILED, f"{by}: {fault.message}") from None
    if not validator.status.phase.ended:
        return StageResult(subtasks.waiting_on(context, status, [validator]))
    if validator.status.phase is not Phase.SUCCEEDED:
        raise Fault(
            subtasks.failure_reason(validator, Reason.VALIDATOR_FAILED), clip(f"{by}: {validator.status.message}")
        )
    answer = value_of(validator.status.output)
    return Judgement(status, Verdict(answer["verdict"].strip().capitalize()), by, tuple(answer.get("reasons") or ()))


def _by_people(
    context: TaskContext, status: TaskStatus, spec: Validation, candidate: Candidate
) -> Judgement | StageResult:
    assert spec.approval
    request = ApprovalRequest(
        spec.approval, About.OUTPUT, _scope(context, candidate), "validate.approval", candidate.output
    )
    result, answer = review.ask(context, status, request)
    if answer is None:
        return result
    if answer.decision not in ("Approve", "Revise"):
        return StageResult(transitions.failed(context, result.status, *review.as_failure(answer, spec.approval)))
    verdict = Verdict.ALLOW if answer.decision == "Approve" else Verdict.REVISE
    return Judgement(result.status, verdict, ", ".join(answer.by), (answer.comment,) if answer.comment else ())


GATES: dict[str, Callable[[TaskContext, TaskStatus, Validation, Candidate], Judgement | StageResult]] = {
    "checks": _by_rules,
    "worker": _by_worker,
    "approval": _by_people,
}
