"""These models are the gates on a Task: approval before its worker runs, and validation of its output afterwards."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from reeve.api.schema.base import Rule, Spec, at_least_one
from reeve.api.schema.fields import Duration, ObjectName
from reeve.api.web import SSO

People = Annotated[tuple[Annotated[str, Field(min_length=1, max_length=512)], ...], Field(min_length=1, max_length=64)]
FieldNames = Annotated[
    tuple[Annotated[str, Field(min_length=1, max_length=256)], ...], Field(min_length=1, max_length=32)
]
Message = Annotated[str, Field(max_length=4096)]
ACCOUNT_PREFIX = "system:serviceaccount:"
NOT_A_REVIEWER = "is not among the reviewers"


class Verdict(StrEnum):
    ALLOW = "Allow"
    BLOCK = "Block"
    REVISE = "Revise"


def _may_be_one_person(user: str, other: str) -> bool:
    """True if the names are equal, or would be but for the web server's prefix and the case of an email address."""
    if not (user.startswith(SSO) or other.startswith(SSO)):
        return user == other
    return user.removeprefix(SSO).casefold() == other.removeprefix(SSO).casefold()


class Reviewers(Spec):
    users: People | None = None
    """The users who may decide, by their Kubernetes user names, or as sso:NAME for the web server's."""
    groups: People | None = None
    """Groups whose members may decide. A ServiceAccount counts only if it is named in `users`."""
    exclude_users: People | None = None
    """The users who may not decide, whatever their groups."""
    quorum: Annotated[int, Field(ge=1, le=20)] | None = None
    """How many different people must approve. Default 1. A single Reject ends the request."""

    def why_not(self, user: str, groups: tuple[str, ...]) -> str | None:
        """Return why the user may not decide, as a phrase to follow the user's name, or None if the user may."""
        if any(_may_be_one_person(user, excluded) for excluded in self.exclude_users or ()):
            return "is in excludeUsers"
        if user in (self.users or ()):
            return None
        if user.startswith(ACCOUNT_PREFIX):
            return "is a ServiceAccount that `users` does not name"
        return NOT_A_REVIEWER if set(groups).isdisjoint(self.groups or ()) else None


class Gate(Reviewers):
    timeout: Duration | None = None
    """How long to wait for a decision before failing with ApprovalExpired. Default 7d."""
    message: Message | None = None
    """What to tell the reviewers. May hold expressions."""
    notify: ObjectName | None = None
    """A Worker that receives the request as its input, in order to notify the reviewers."""

    rules = (
        at_least_one("users", "groups"),
        Rule(
            "has(self.groups) || !has(self.quorum) || !has(self.users) || self.quorum <= size(self.users)",
            "quorum is more than there are users; lower it, or add users or groups",
            lambda gate: (
                bool(gate.groups) or (gate.quorum or 1) <= len({*(gate.users or ())} - {*(gate.exclude_users or ())})
            ),
        ),
    )


class InputGate(Gate):
    editable: FieldNames | None = None
    """The top-level fields of the input that a reviewer may correct when approving."""


class Check(Spec):
    check: Annotated[str, Field(max_length=4096)]
    """An expression that must be true. It can read `output`."""
    reason: Message | None = None
    """The message to give if the check fails. May hold expressions."""
    verdict: Literal["Block", "Revise"] | None = None
    """The verdict if the check fails: Block (default) or Revise."""


class Validation(Spec):
    checks: Annotated[tuple[Check, ...], Field(min_length=1, max_length=32)] | None = None
    """Expressions that are checked first. If several fail, a Block outweighs any Revise."""
    worker: ObjectName | None = None
    """A Worker to ask second. It gets {input, output}, and returns {verdict: Allow | Block | Revise, reasons}."""
    approval: Gate | None = None
    """The people who must approve the output. They are asked last."""
    max_revisions: Annotated[int, Field(ge=0, le=100)] | None = None
    """How many times Revise may run the worker again, with the reasons and its last output. Default 0."""
    backoff: Duration | None = None
    """The wait before a revision. Default none."""

    rules = (at_least_one("checks", "worker", "approval"),)
