"""Counts the Approvals for a Task's open request.

The API server vouches for an Approval's `by` and `groups`, so they are trusted here. Each person stands behind one
version of the input, that of their latest Approval, and the request is approved when a quorum stands behind the same.
"""

from dataclasses import dataclass, field

from reeve.api.data import Object, Payload, value_of
from reeve.api.text import clip, printable
from reeve.api.v1alpha1.approval import Approval
from reeve.api.v1alpha1.correction import Correction
from reeve.api.v1alpha1.gates import Reviewers
from reeve.api.v1alpha1.task_status import Review, TaskStatus
from reeve.api.web import SSO
from reeve.engine.task_stages import decision_log
from reeve.engine.task_stages.context import TaskContext, program
from reeve.engine.task_stages.gates import corrections

IGNORED_KEPT = 10
MOST_PROPOSALS = 8
# Approvals are read in this order: one Reject ends the request, and a Revise outweighs any Approve.
PRECEDENCE = {"Reject": 0, "Revise": 1, "Approve": 2}
UNCHANGED = Payload.of({})


@dataclass(frozen=True)
class Answer:
    """How a request was decided."""

    # Approve, Reject, Revise or Expired.
    decision: str
    by: tuple[str, ...] = ()
    comment: str | None = None
    # The request's ID, and the fields of its input that the approvers have changed.
    request: str = ""
    changes: Object = field(default_factory=dict)


def why_not(review: Review, user: str, groups: tuple[str, ...], decision: str) -> str | None:
    """Return why the user may not make this decision, as a phrase to follow the user's name, or None."""
    reviewers = Reviewers.model_construct(users=review.users, groups=review.groups, exclude_users=review.exclude_users)
    if refusal := reviewers.why_not(user, groups):
        return refusal
    other = next((one for one in review.approvers if one.startswith(SSO) != user.startswith(SSO)), None)
    if other and decision == "Approve":
        return f"could be the same person as {other}, so a quorum takes only {SSO} names or only Kubernetes names"
    return None


def versions(review: Review) -> dict[str, Payload]:
    """Return the changes that each approver stands behind, by user."""
    proposed = {user: proposal.values for proposal in review.proposals or () for user in proposal.by}
    return dict.fromkeys(review.approved_by, UNCHANGED) | proposed


def _with_vote(review: Review, user: str, changed: Payload) -> Review:
    agreeing: dict[Payload, list[str]] = {}
    for one, version in (versions(review) | {user: changed}).items():
        agreeing.setdefault(version, []).append(one)
    as_asked = tuple(agreeing.pop(UNCHANGED, ()))
    proposals = tuple(Correction(values=values, by=tuple(users)) for values, users in agreeing.items())
    return review.but(approved_by=as_asked, proposals=proposals or None)


def _changes(review: Review, approval: Approval) -> Object:
    is_correction = approval.spec.set and approval.spec.decision == "Approve"
    return corrections.changes(review, value_of(approval.spec.set)) if is_correction else {}


def _why_ignored(context: TaskContext, status: TaskStatus, review: Review, approval: Approval) -> str | None:
    spec, made_at, changed = approval.spec, approval.metadata.created_at, _changes(review, approval)
    if refusal := why_not(review, spec.by, spec.groups or (), spec.decision):
        return f"{spec.by} {refusal}"
    if made_at and made_at > review.expires_at:
        return "it came after the request had expired"
    if spec.decision == "Revise" and review.about != "Output":
        return "only an output can be revised; approve or reject"
    if not changed:
        return None
    if len(_with_vote(review, spec.by, Payload.of(changed)).proposals or ()) > MOST_PROPOSALS:
        return f"there are {MOST_PROPOSALS} different corrections already; agree with one of them, or reject"
    return corrections.why_refused(review, changed, program(context.spec, status), context.evaluator)


def count(context: TaskContext, status: TaskStatus) -> tuple[TaskStatus, Answer | None]:
    """Record the Approvals for the open request, and return the answer if they settle it."""
    review = status.review
    assert review
    theirs = (one for one in context.observed.approvals if not one.problem and one.spec.request == review.id)
    recorded, latest = versions(review), dict[str, Approval]()
    comments: dict[Payload, list[str | None]] = {}
    for approval in sorted(theirs, key=lambda one: (PRECEDENCE[one.spec.decision], one.metadata.version)):
        spec = approval.spec
        if why := _why_ignored(context, status, review, approval):
            note = printable(clip(f"{approval.metadata.name}: {why}"))
            if note not in review.ignored and len(review.ignored) < IGNORED_KEPT:
                review = review.but(ignored=(*review.ignored, note))
        elif spec.decision != "Approve":
            return _logged(context, status, review, approval), Answer(spec.decision, (spec.by,), spec.comment)
        else:
            changed = Payload.of(_changes(review, approval))
            review, latest[spec.by] = _with_vote(review, spec.by, changed), approval
            comments.setdefault(changed, []).append(spec.comment)
    standing = versions(review)
    for user, approval in latest.items():
        if standing[user] != recorded.get(user):
            status = _logged(context, status, review, approval)
    agreed = [(UNCHANGED, review.approved_by), *((one.values, one.by) for one in review.proposals or ())]
    for values, users in agreed:
        if len(users) >= review.quorum:
            comment = "\n".join(dict.fromkeys(filter(None, comments.get(values, ())))) or None
            return status.but(review=review), Answer("Approve", users, comment, review.id, values.value)
    # An earlier Approval that is read again can reorder the people, which would be a write for nothing.
    kept = status.review if standing == recorded else None
    return status.but(review=kept.but(ignored=review.ignored) if kept else review), None


def _logged(context: TaskContext, status: TaskStatus, review: Review, approval: Approval) -> TaskStatus:
    spec = approval.spec
    reasons = [spec.comment, *corrections.describe(value_of(review.input), _changes(review, approval))]
    return decision_log.record(context, status, "Approval", spec.decision, by=spec.by, about=review.id, reasons=reasons)
