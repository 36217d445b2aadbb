"""An IdempotencyRecord is the lock on one idempotency key of one worker, and afterwards holds the result."""

from typing import Literal

from reeve.api.data import Payload
from reeve.api.schema.base import Spec
from reeve.api.schema.fields import Duration, Time
from reeve.api.v1alpha1.correction import Correction
from reeve.api.v1alpha1.resource import Resource


class Holder(Spec):
    name: str
    """The Task's name."""
    uid: str
    """The Task's UID."""
    work: str
    """The Task's reeve.dev/work identifier, which a Task that resumes the same work shares."""


class KeySpec(Spec):
    worker: str
    """The Worker, or a digest of the inline program."""
    key: str
    """The idempotency key."""
    of_worker: bool | None = None
    """True for a key from the Worker's own `idempotencyKey`, which no step's key can name."""
    ttl: Duration
    """How long a result is kept."""
    undone: int = 0
    """How many times the work has been compensated. After each time, workers receive a new key."""
    input_digest: str | None = None
    """A digest of the input that the key stands for."""
    asked_digest: str | None = None
    """If reviewers corrected that input, a digest of what was asked for. The key stands for that too."""
    correction: Correction | None = None
    """What those reviewers changed."""
    holder: Holder | None = None
    """The Task that does, or did, the work. Absent while the key is free."""
    started: bool | None = None
    """True once an atMostOnce Worker may have started."""
    in_doubt: bool | None = None
    """True if an earlier holder's outcome is unknown. Only a success clears this."""
    outcome: Literal["Succeeded", "Unknown"] | None = None
    """How the work ended. It is absent while the work is under way."""
    output: Payload | None = None
    """The output of the Task that succeeded."""
    expires_at: Time | None = None
    """When this record is removed."""


class IdempotencyRecord(Resource):
    """The lock on one idempotency key, and then its result. It has no owner, so it outlives the Workflow."""

    spec: KeySpec
    """The state of the key, which only the operator writes. Deleting the record frees the key."""

    @property
    def has_operator_accepted_spec(self) -> bool:
        return True
