"""The ClaimWorkerKey stage makes sure that a Worker with an `idempotencyKey` of its own runs once for each key.

The Worker's admin relies on this whoever calls, so the records are apart from those of steps' keys. Only an output of
this Worker is ever stored in one, and no compensation releases it.
"""

from reeve.api.data import as_text
from reeve.api.fault import Fault, located
from reeve.api.stored import record_name
from reeve.api.text import quote
from reeve.api.v1alpha1.idempotency_record import KeySpec
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task_status import Stage, TaskStatus, WorkerKeyUse
from reeve.engine.task_stages import refused_writes
from reeve.engine.task_stages.context import StageResult, TaskContext, worker_name
from reeve.engine.task_stages.gates import approval, records
from reeve.expressions.template import Template

KEY_LENGTH = 1024


def claim(context: TaskContext, status: TaskStatus) -> StageResult:
    """Acquire the current Worker's key, if it has one, and go to Install. Reuse the result if there is one."""
    worker, name = context.program(status), worker_name(context.spec, status)
    if name is None or worker.idempotency_key is None:
        return StageResult(status.but(stage=Stage.INSTALL, worker_key=None))
    with located(f"Worker {quote(name)}"):
        key = _key(context, worker.idempotency_key)
    use = WorkerKeyUse(record=record_name(name, key, of_worker=True), key=key)
    status = status.but(worker_key=use)
    if context.observed.task.status.worker_key != use:
        # Once the status names the record, reconciles are given that record, and are triggered when it changes.
        return StageResult(status)
    blank = KeySpec(worker=name, key=key, of_worker=True, ttl=worker.idempotency_ttl or records.DEFAULT_TTL)
    record = context.observed.worker_record
    if write := records.write_to_take(context, use.record, blank, record):
        return refused_writes.write_record(context, status, write)
    assert record
    records.check_usable(context, record)
    if record.spec.outcome == "Succeeded":
        if corrected := records.corrected_alike(context, status, record.spec):
            return corrected
        # The Worker's approval guards a run, and nothing runs. The step's own also guards the steps that follow.
        approved = approval.pass_gate(context, status, approval.OF_STEP, context.spec.approval, context.scope)
        return approved if isinstance(approved, StageResult) else records.reuse(context, approved, record.spec)
    return records.go_on_or_wait(context, status, record.spec, Stage.INSTALL)


def _key(context: TaskContext, written: str) -> str:
    value = Template.parse(written, "idempotencyKey").render({"input": context.spec.input_value}, context.evaluator)
    if value in (None, "") or len(key := as_text(value)) > KEY_LENGTH or not key.isprintable():
        message = f"idempotencyKey must give one line of 1 to {KEY_LENGTH} characters, and not null; check the input"
        raise Fault(Reason.INVALID_INPUT, message)
    return key
