"""These are the parts of status that the kinds share: phases, reasons, conditions and usage."""

import operator
from collections.abc import Iterable
from decimal import Context, Decimal
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from reeve.api.data import INT64, Payload
from reeve.api.schema.base import SHARED, Model
from reeve.api.schema.fields import Time

EXACT = Context(prec=60)


class Phase(StrEnum):
    PENDING = "Pending"
    RUNNING = "Running"
    WAITING = "Waiting"
    SUSPENDED = "Suspended"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    CANCELLED = "Cancelled"
    SKIPPED = "Skipped"

    @property
    def ended(self) -> bool:
        return self in _ENDED


_ENDED = frozenset({Phase.SUCCEEDED, Phase.FAILED, Phase.CANCELLED, Phase.SKIPPED})


class Reason(StrEnum):
    """The values of status.reason. Status holds plain strings, so an older operator can read a newer one's."""

    # Why something failed.
    INVALID_SPEC = "InvalidSpec"
    INVALID_INPUT = "InvalidInput"
    EXPRESSION_ERROR = "ExpressionError"
    WORKER_NOT_FOUND = "WorkerNotFound"
    TEMPLATE_NOT_FOUND = "TemplateNotFound"
    ACCESS_DENIED = "AccessDenied"
    CANNOT_START = "CannotStart"
    REQUIREMENTS_FAILED = "RequirementsFailed"
    ENVIRONMENT_MISSING = "EnvironmentMissing"
    WORKER_FAILED = "WorkerFailed"
    OUT_OF_MEMORY = "OutOfMemory"
    TIMED_OUT = "TimedOut"
    DISRUPTED = "Disrupted"
    OUTCOME_UNKNOWN = "OutcomeUnknown"
    INVALID_OUTPUT = "InvalidOutput"
    TOO_LARGE = "TooLarge"
    FILE_MISSING = "FileMissing"
    FILES_UNAVAILABLE = "FilesUnavailable"
    BLOCKED = "Blocked"
    REVISIONS_EXHAUSTED = "RevisionsExhausted"
    VALIDATOR_FAILED = "ValidatorFailed"
    REJECTED = "Rejected"
    APPROVAL_EXPIRED = "ApprovalExpired"
    ESCALATED = "Escalated"
    CONFLICT = "Conflict"
    TOO_FEW_RESULTS = "TooFewResults"
    ROUNDS_EXHAUSTED = "RoundsExhausted"
    BUDGET_EXCEEDED = "BudgetExceeded"
    IDEMPOTENCY_CONFLICT = "IdempotencyConflict"
    CHECKPOINT_LOST = "CheckpointLost"
    EDIT_REFUSED = "EditRefused"
    COMPENSATION_FAILED = "CompensationFailed"
    CONCURRENCY_FORBIDDEN = "ConcurrencyForbidden"
    REPLACED = "Replaced"
    REPEAT_LIMIT_REACHED = "RepeatLimitReached"
    RECEIVER_NOT_FOUND = "ReceiverNotFound"
    SECRET_UNUSABLE = "SecretUnusable"
    STEP_FAILED = "StepFailed"
    CANCELLED = "Cancelled"
    # Why something waits.
    QUEUED = "Queued"
    QUOTA_EXCEEDED = "QuotaExceeded"
    CONCURRENCY_LIMIT = "ConcurrencyLimit"
    AWAITING_APPROVAL = "AwaitingApproval"
    AWAITING_SIGNAL = "AwaitingSignal"
    SLEEPING = "Sleeping"
    KEY_IN_USE = "KeyInUse"
    INSTALLING = "Installing"
    WRITE_REFUSED = "WriteRefused"
    MOVING_FILES = "MovingFiles"
    BACKOFF = "Backoff"
    SUSPENDED = "Suspended"
    STOPPING = "Stopping"
    COMPENSATING = "Compensating"
    FINALIZING = "Finalizing"
    RESTORED = "Restored"
    NEWER_VERSION = "NewerVersion"
    # Why a step was skipped.
    CONDITION_FALSE = "ConditionFalse"
    JOIN_NOT_MET = "JoinNotMet"
    NOT_REACHED = "NotReached"


# These reasons keep work from starting, and deserve a warning for as long as they do. They are not retried.
OBSTACLES = (
    Reason.WORKER_NOT_FOUND,
    Reason.TEMPLATE_NOT_FOUND,
    Reason.RECEIVER_NOT_FOUND,
    Reason.ACCESS_DENIED,
    Reason.CANNOT_START,
    Reason.QUOTA_EXCEEDED,
)


class Condition(Model):
    type: str
    """Ready (succeeded), Reconciling (under way), Stalled (failed or cancelled) or Finished (any ending)."""
    status: Literal["True", "False"]
    """Whether the condition holds."""
    reason: str
    """The object's reason, or its phase if it has no reason."""
    message: str = ""
    """The object's message, if the condition is true."""
    last_transition_time: Time
    """When the condition's status last changed."""
    observed_generation: int
    """The generation that this condition is about."""


class Usage(Model):
    attempts: int = 0
    """Attempts started, failed and superseded ones included."""
    tokens: int = 0
    """Tokens that workers reported."""
    estimated_tokens: int | None = None
    """How many of those tokens are an estimate, because a model's reply did not say. Their cost is one too."""
    unpriced_attempts: int | None = None
    """Attempts under a cost budget that called a model with no price, and so added nothing to `cost`."""
    cost: str = "0"
    """Cost that workers reported, as a decimal number."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage.total([self, other])

    def __sub__(self, other: "Usage") -> "Usage":
        cost = EXACT.subtract(Decimal(self.cost), Decimal(other.cost))
        return Usage._of(map(operator.sub, self._counts(), other._counts()), cost)

    @staticmethod
    def total(parts: "list[Usage]") -> "Usage":
        cost = Decimal(0)
        for part in parts:
            if part.cost != "0":
                cost = EXACT.add(cost, Decimal(part.cost))
        columns = zip((0, 0, 0, 0), *(part._counts() for part in parts), strict=True)
        return Usage._of((min(sum(column), INT64.stop - 1) for column in columns), cost)

    def at_least(self, other: "Usage") -> "Usage":
        """Return a usage with the higher of the two values for each field."""
        return Usage._of(map(max, self._counts(), other._counts()), max(Decimal(self.cost), Decimal(other.cost)))

    def _counts(self) -> tuple[int, int, int, int]:
        return self.attempts, self.tokens, self.estimated_tokens or 0, self.unpriced_attempts or 0

    @staticmethod
    def _of(counts: Iterable[int], cost: Decimal) -> "Usage":
        attempts, tokens, estimated, unpriced = counts
        return Usage(
            attempts=attempts,
            tokens=tokens,
            estimated_tokens=estimated or None,
            unpriced_attempts=unpriced or None,
            cost=f"{cost or Decimal(0):f}",
        )


class Status(Model):
    reason: str | None = None
    """One word that says why the object failed, or what it is waiting for."""
    message: str | None = None
    """What happened, where, and what to change."""
    observed_generation: int = -1
    """The generation that this status is about; -1 until the operator has seen the object."""
    conditions: Annotated[
        tuple[Annotated[Condition, SHARED], ...],
        Field(json_schema_extra={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]}),
    ] = ()
    """The same state as standard conditions, for `kubectl wait` and GitOps tools."""


class Restored(Model):
    original_uid: Annotated[str | None, Field(alias="originalUID")] = None
    """The UID that the object first had. Identities, idempotency keys and `workflow.uid` still use it."""
    backed_up_at: Time | None = None
    """When the backup was taken. It is removed once the time since then has been taken off the time-outs."""
    resumes: int | None = None
    """spec.resumes when the hold began. Raising it releases the Workflow."""
    released_as: str | None = None
    """The UID under which the object was allowed to go on. While this is not its present UID, it is held."""


class RunStatus(Status):
    """The status fields that a Workflow and a Task have in common."""

    phase: Phase = Phase.PENDING
    """Pending, Running, Waiting (for a person), Suspended, Succeeded, Failed or Cancelled."""
    output: Payload | None = None
    """The result; absent if it is null."""
    usage: Annotated[Usage, SHARED] = Usage()
    """The attempts, tokens and cost spent so far."""
    warning: str | None = None
    """Something that does not stop the run, but that its owner should put right."""
    started_at: Time | None = None
    """When the operator began to work on the object."""
    finished_at: Time | None = None
    """When the run ended."""
    restored: Restored | None = None
    """Present if the object was restored from a backup."""
