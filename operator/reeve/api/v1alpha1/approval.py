"""An Approval is one person's decision on one approval request."""

from typing import Annotated, Literal

from pydantic import Field

from reeve.api.schema.base import Rule, Spec
from reeve.api.schema.fields import Members, ObjectName
from reeve.api.v1alpha1.gates import Message
from reeve.api.v1alpha1.resource import Resource

Name = Annotated[str, Field(min_length=1, max_length=512)]


class ApprovalSpec(Spec):
    task: ObjectName
    """The name of the Task that is waiting for the decision."""
    request: Annotated[str, Field(max_length=64)]
    """The Task's status.review.id, which identifies exactly what is being decided, on this one occasion."""
    decision: Literal["Approve", "Reject", "Revise"]
    """Approve, Reject, or for an output under validation, Revise."""
    by: Name
    """Your own user name, as `kubectl auth whoami` prints it. The API server refuses any other name."""
    groups: Annotated[tuple[Name, ...], Field(max_length=256)] | None = None
    """The groups that make you a reviewer. The API server refuses a group that you are not in."""
    comment: Message | None = None
    """The reason for the decision. With Revise, the worker receives this as feedback."""
    set: Members | None = None
    """With Approve, new values for fields of the input that the gate lists as `editable`."""

    rules = (Rule("self == oldSelf", "a decision cannot be changed"),)


class Approval(Resource):
    """One person's decision on one request. `reeve approve` fills it in for you."""

    spec: ApprovalSpec
    """The decision."""
