"""Asks people for a decision, on behalf of the Review, Validate and Escalate stages.

A Task has at most one open request, in `status.review`. People answer by creating Approvals that name the request's ID.
`quorum.py` counts those.
"""

from dataclasses import dataclass
from enum import StrEnum

from reeve.api import limits, names, web
from reeve.api.data import Object, Payload, as_text, value_of
from reeve.api.kubernetes.kinds import Kind
from reeve.api.schema.fields import parse_duration
from reeve.api.stored import digest
from reeve.api.text import clip, printable
from reeve.api.v1alpha1.gates import Gate, InputGate
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task_status import Review, TaskStatus
from reeve.engine.children import SubtaskRole
from reeve.engine.refusal import Verb
from reeve.engine.task_stages import decision_log, subtasks
from reeve.engine.task_stages.context import StageResult, TaskContext, program, worker_name
from reeve.engine.task_stages.gates import quorum
from reeve.engine.task_stages.gates.quorum import Answer
from reeve.engine.web_server import address_of
from reeve.expressions.template import Template

DEFAULT_TIMEOUT = "7d"


class About(StrEnum):
    """What people are asked to decide on."""

    INPUT = "Input"
    OUTPUT = "Output"
    FAILURE = "Failure"


@dataclass(frozen=True)
class ApprovalRequest:
    """What a stage wants to ask, and of whom."""

    gate: Gate
    about: About
    # The variables that the gate's message can read.
    scope: Object
    # The field that holds the gate, for error messages.
    field: str
    output: Payload | None = None
    # Text to show below the gate's message.
    context: str | None = None


def as_failure(answer: Answer, gate: Gate) -> tuple[Reason, str]:
    """Return the reason and message for a Task whose request was rejected or has expired."""
    if answer.decision == "Expired":
        return Reason.APPROVAL_EXPIRED, f"nobody decided within {gate.timeout or DEFAULT_TIMEOUT}"
    said = f": {answer.comment}" if answer.comment else ""
    return Reason.REJECTED, printable(clip(f"rejected by {answer.by[0]}{said}"))


def ask(context: TaskContext, status: TaskStatus, request: ApprovalRequest) -> tuple[StageResult, Answer | None]:
    """Open the request if none is open, and return the stage's result and the answer, or None while there is none.

    An answer closes the request. Raises Fault if the gate's message cannot be evaluated.
    """
    if status.review is None:
        status = _open_request(context, status, request)
    status, answer = quorum.count(context, status)
    review = status.review
    assert review
    if answer is None and context.now >= review.expires_at:
        context.observed.require_live_read(Kind.APPROVAL)
        status, answer = decision_log.record(context, status, "Approval", "Expired", about=review.id), Answer("Expired")
    if answer:
        return StageResult(status.but(review=None, reason=None, message=None)), answer
    more = f"{review.quorum - review.approvals} of " if review.quorum > 1 else ""
    reviewers = clip(printable(review.reviewers), 300)
    message = f"waiting for {more}{reviewers}: reeve approve {context.observed.task.metadata.name}"
    notifier = subtasks.find(context, SubtaskRole.NOTIFIER, status.requests or 0)
    if notifier and notifier.status.reason:
        message += clip(f"; they have not been told: {notifier.status.message}", 400)
    elif notifier is None and (refusal := context.observed.refusal(Verb.CREATE, Kind.TASK)):
        message += f"; they have not been told: {refusal.message}"
    waiting = status.but(reason=Reason.AWAITING_APPROVAL, message=message)
    return StageResult(waiting, review.expires_at, creations=_notifier_to_create(context, status, review)), None


def _open_request(context: TaskContext, status: TaskStatus, request: ApprovalRequest) -> TaskStatus:
    gate, task, number = request.gate, context.observed.task, (status.requests or 0) + 1
    written = Template.parse(gate.message, f"{request.field}.message").render(request.scope, context.evaluator)
    message = "\n".join(filter(None, (None if written is None else clip(as_text(written), 8000), request.context)))
    worker, revision = program(task.spec, status), status.revision if request.about is About.INPUT else None
    output = revision.previous_output if revision else request.output
    shown = [task.spec.input_value, value_of(output), revision and revision.feedback, message]
    review = Review(
        id=digest(
            task.metadata.uid, number, context.now.isoformat(), request.about, shown, worker and worker.to_json()
        ),
        about=request.about,
        message=message or None,
        worker=worker_name(task.spec, status),
        input=None if task.spec.input_value is None else Payload.of(task.spec.input_value),
        output=output,
        feedback=revision.feedback if revision else None,
        users=gate.users,
        groups=gate.groups,
        exclude_users=gate.exclude_users,
        quorum=gate.quorum or 1,
        editable=gate.editable if isinstance(gate, InputGate) else None,
        notify=gate.notify,
        expires_at=context.now + parse_duration(gate.timeout or DEFAULT_TIMEOUT),
    )
    return status.but(review=review, requests=number)


def _notifier_to_create(context: TaskContext, status: TaskStatus, review: Review) -> tuple[Object, ...]:
    """Return the manifest of the subtask that notifies the reviewers, if it is still to be created."""
    task, number = context.observed.task, status.requests or 0
    # A notifier's own approval notifies nobody, or two Workers could notify each other for ever.
    if review.notify is None or subtasks.is_notifier(task) or (status.helpers and status.helpers.notified >= number):
        return ()
    shown = review.model_dump(mode="json", exclude_none=True, exclude={"approved_by", "proposals", "ignored", "notify"})
    if Payload.of(shown).size > limits.OUTPUT_BYTES:  # better to be told without the data than not at all
        shown = {key: value for key, value in shown.items() if key not in ("input", "output", "feedback")}
    place = {"task": task.metadata.name, "namespace": task.metadata.namespace}
    place |= {
        key.partition("/")[2]: task.metadata.labels[key]
        for key in (names.WORKFLOW, names.STEP)
        if key in task.metadata.labels
    }
    if address := address_of(context.observed.web_address, context.observed.grants):
        place["url"] = address + web.request_path(task.metadata.namespace, task.metadata.name, review.id)
    spec = {"worker": review.notify, "input": shown | place, "retry": {"limit": 2}}
    return (subtasks.manifest(context, SubtaskRole.NOTIFIER, number, spec),)
