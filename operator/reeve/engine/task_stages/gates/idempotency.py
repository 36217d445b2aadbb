"""The Claim stage makes sure that a Worker runs only once for each idempotency key that steps give it.

Each pair of Worker and key has one IdempotencyRecord, which `records.py` uses as a lock and then for the result.
"""

import json

from reeve.api import names
from reeve.api.data import NULL
from reeve.api.schema.marks import identity_of
from reeve.api.stored import digest, record_name
from reeve.api.v1alpha1.idempotency_record import IdempotencyRecord, KeySpec
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import KeyUse, Stage, TaskStatus
from reeve.engine.decision import RecordWrite
from reeve.engine.idempotency_record import released
from reeve.engine.task_stages import refused_writes
from reeve.engine.task_stages.context import StageResult, TaskContext, work_key
from reeve.engine.task_stages.gates import approval, records


def _times_undone(status: TaskStatus) -> int:
    return status.key.undone if status.key else 0


def _key(task: Task, status: TaskStatus) -> str:
    """Return the record's key. A revision counts as other work, shared only by the same feedback on the same output."""
    key, revision = task.spec.idempotency_key or work_key(task), status.revision
    return f"{key}-r{digest(revision.to_json(), _times_undone(status))[:8]}" if revision else key


def key_for_worker(task: Task, status: TaskStatus) -> str:
    """Return the idempotency key that the worker is given. A step's changes each time its work has been undone."""
    if status.worker_key:
        return status.worker_key.key
    undone = _times_undone(status) if task.spec.idempotency_key else 0
    return _key(task, status) + (f"-{undone}" if undone else "")


def blank_record(task: Task, status: TaskStatus) -> KeySpec:
    """Return the spec of the record for the Task's Worker and key, without a holder."""
    spec = task.spec
    worker = spec.worker or f"inline-{digest(spec.run and identity_of(spec.run))}"
    return KeySpec(worker=worker, key=_key(task, status), ttl=spec.idempotency_ttl or records.DEFAULT_TTL)


def _record_to_release(task: Task) -> KeySpec | None:
    """Return the record of the work that this Task compensates, if that work had a key."""
    written = task.metadata.annotations.get(names.FREES) if task.metadata.workflow_uid else None
    return KeySpec.model_validate(json.loads(written)) if written else None


def claim(context: TaskContext, status: TaskStatus) -> StageResult:
    """Acquire the Task's idempotency key, if it has one, and go to Resolve. A compensation releases a key instead."""
    task, resolving = context.observed.task, status.but(stage=Stage.RESOLVE, reason=None, message=None)
    undoes = _record_to_release(task)
    if undoes is None and task.spec.idempotency_key is None:
        return StageResult(resolving)
    blank = undoes or blank_record(task, status)
    name = record_name(blank.worker, blank.key)
    if not (status.key and status.key.record == name):
        # Once the status names the record, reconciles are given that record, and are triggered when it changes.
        return StageResult(status.but(key=KeyUse(record=name, undone=_times_undone(status))))
    record = context.observed.record
    if undoes is None:
        return _acquire(context, status, blank, name, record)
    # Release the key before the compensation starts, so that no Task reuses a result that is being undone.
    if record and (record.spec.undone > undoes.undone or (record.spec.holder and not record.spec.outcome)):
        return StageResult(resolving)
    write = RecordWrite(name, released(undoes, context.now, undoes.undone + 1), record.metadata if record else None)
    return refused_writes.write_record(context, status, write)


def _acquire(
    context: TaskContext, status: TaskStatus, blank: KeySpec, name: str, record: IdempotencyRecord | None
) -> StageResult:
    """Take the record if it is free. Otherwise reuse its output, wait for its holder, or raise Fault on a conflict."""
    undone = max(_times_undone(status), context.observed.task.metadata.number(names.UNDONE))
    if write := records.write_to_take(context, name, blank.but(undone=undone), record):
        return refused_writes.write_record(context, status, write)
    assert record
    records.check_usable(context, record)
    held = record.spec
    status = status.but(key=KeyUse(record=name, undone=held.undone))
    if held.outcome != "Succeeded":
        return records.go_on_or_wait(context, status, held, Stage.RESOLVE)
    if corrected := records.corrected_alike(context, status, held):
        return corrected
    # Nothing runs, but the step's approval is still needed, because it also guards the steps that follow.
    approved = approval.pass_gate(context, status, approval.OF_STEP, context.spec.approval, context.scope)
    if isinstance(approved, StageResult):
        return approved
    context.evaluator.validate(context.spec.output_schema, held.output or NULL, "output", Reason.INVALID_OUTPUT)
    # This output may be a fallback's, so it must not reach the record of a Worker's own key.
    return records.reuse(context, approved.but(worker_key=None), held)
