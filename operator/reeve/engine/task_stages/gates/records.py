"""Acquires and completes IdempotencyRecords, for a step's key (`idempotency.py`) and a Worker's (`worker_key.py`).

Every write to a record is conditional, which makes the record a lock. The Task that holds the record runs, and stores
its output there. Other Tasks with that key wait, and then reuse the output. `engine/idempotency_record.py` releases the
record if its holder fails.
"""

from collections.abc import Iterator

from reeve.api.fault import Fault
from reeve.api.schema.fields import parse_duration, time_text
from reeve.api.stored import digest
from reeve.api.text import quote
from reeve.api.v1alpha1.idempotency_record import Holder, IdempotencyRecord, KeySpec
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task_status import Stage, TaskStatus
from reeve.engine.decision import RecordWrite
from reeve.engine.task_stages import decision_log, transitions
from reeve.engine.task_stages.context import StageResult, TaskContext, work_key
from reeve.engine.task_stages.gates import corrections

DEFAULT_TTL = "24h"


def write_to_take(
    context: TaskContext, name: str, blank: KeySpec, record: IdempotencyRecord | None
) -> RecordWrite | None:
    """Return the write that makes the Task the record's holder, or None if the record is not free.

    A holder writes again if reviewers have corrected its input since it took the record.
    """
    task, held = context.observed.task, record.spec if record else blank
    me = Holder(name=task.metadata.name, uid=task.metadata.uid, work=work_key(task))
    expired = held.expires_at is not None and context.now >= held.expires_at
    # Only a person starts an atMostOnce Worker's work again, by a resume.
    resumed = held.outcome == "Unknown" and held.holder is not None and held.holder.work == me.work
    correction = task.status.correction
    stands_for = {
        "input_digest": digest(task.spec.input_value),
        "asked_digest": digest(context.asked_input) if correction else None,
        "correction": correction,
    }
    if record and held.holder == me and not held.outcome and held.input_digest != stands_for["input_digest"]:
        return RecordWrite(name, held.but(**stands_for), record.metadata)
    if not (held.holder is None or expired or resumed):
        return None
    mine = blank.but(
        holder=me,
        **stands_for,
        undone=max(held.undone, blank.undone),
        in_doubt=(resumed and not expired) or None,
    )
    return RecordWrite(name, mine, record.metadata if record else None)


def check_usable(context: TaskContext, record: IdempotencyRecord) -> None:
    """Raise Fault if a record that has a holder stands for other input, or if its outcome is unknown."""
    held = record.spec
    assert held.holder
    holder, key = f"Task {held.holder.name}", "the Worker's key" if held.of_worker else "the key"
    # Reviewers who have corrected this Task to what the holder asked for did not mean what the holder ran.
    versions = (held.input_digest, None if context.observed.task.status.correction else held.asked_digest)
    if digest(context.spec.input_value) not in versions:
        advice = "pass the same input, or have the Worker's admin change its key" if held.of_worker else None
        message = f"{key} {quote(held.key)} was used with other input by {holder}"
        raise Fault(Reason.IDEMPOTENCY_CONFLICT, f"{message}; {advice or 'make the key say what differs'}")
    if held.outcome == "Unknown" and held.expires_at:
        name, expiry = record.metadata.name, time_text(held.expires_at)
        advice = f"check, then delete the IdempotencyRecord {name}, which expires at {expiry}"
        raise Fault(Reason.OUTCOME_UNKNOWN, f"{holder} may have run this atMostOnce Worker for this key; {advice}")


def corrected_alike(context: TaskContext, status: TaskStatus, held: KeySpec) -> StageResult | None:
    """Take over the holder's correction if this Task asks what the holder did, since the result is for that input."""
    assert held.holder
    if held.correction is None or held.input_digest == digest(context.spec.input_value):
        return None
    values, about = held.correction.values.value, f"Task {held.holder.name}"
    return StageResult(corrections.applied(context, status, values, held.correction.by, about))


def reuse(context: TaskContext, status: TaskStatus, held: KeySpec) -> StageResult:
    """Take the record's output as the Task's own."""
    assert held.holder
    status = decision_log.record(context, status, "Reuse", "Reused", about=f"Task {held.holder.name}")
    return StageResult(transitions.produced(context, status, held.output))


def go_on_or_wait(context: TaskContext, status: TaskStatus, held: KeySpec, following: Stage) -> StageResult:
    """Go to the following stage if the Task holds the record, and otherwise wait for the Task that does."""
    assert held.holder
    if held.holder.uid == context.observed.task.metadata.uid:
        return StageResult(status.but(stage=following, reason=None, message=None, since=None))
    message = f"waiting for Task {held.holder.name}, which has the same key"
    return StageResult(status.but(reason=Reason.KEY_IN_USE, message=message))


def _own_records(context: TaskContext, status: TaskStatus) -> Iterator[IdempotencyRecord]:
    """Yield the records that this Task holds and that have no outcome yet, the Worker's own first."""
    observed = context.observed
    # The Task may have moved on to another Worker in this very reconcile.
    of_worker = observed.worker_record if status.worker_key == observed.task.status.worker_key else None
    for record in filter(None, (of_worker, observed.record)):
        if record.spec.holder and record.spec.holder.uid == observed.task.metadata.uid and not record.spec.outcome:
            yield record


def mark_started(context: TaskContext, status: TaskStatus) -> RecordWrite | None:
    """Return the next write that marks one of the Task's records as started, if that is still to do.

    It is made before an `atMostOnce` Worker starts, so that the fact survives if the Task is deleted.
    """
    record = next((one for one in _own_records(context, status) if not one.spec.started), None)
    return RecordWrite(record.metadata.name, record.spec.but(started=True), record.metadata) if record else None


def publish_result(context: TaskContext, status: TaskStatus) -> RecordWrite | None:
    """Return the next write that stores the Task's output in one of its records, if that is still to do.

    The output is stored before it is validated: the work is done, whatever this Task's gates decide.
    """
    if status.candidate is None or (record := next(_own_records(context, status), None)) is None:
        return None
    expires_at = context.now + parse_duration(record.spec.ttl)
    done = record.spec.but(outcome="Succeeded", output=status.candidate.output, expires_at=expires_at)
    return RecordWrite(record.metadata.name, done, record.metadata)
