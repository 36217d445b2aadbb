"""Checks the progress, checkpoint and usage in a worker's TaskReport, and copies them to the Task's status."""

from contextlib import suppress
from decimal import Decimal, InvalidOperation

from reeve.api import files, limits, names
from reeve.api.data import BadData, Payload, as_text, decode, payload_or_none, value_of
from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.observed import Pod
from reeve.api.v1alpha1.status import Usage
from reeve.api.v1alpha1.task_report import ReportedUsage, ReportStatus
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.api.v1alpha1.worker import WorkerSpec
from reeve.engine.task_stages import transitions
from reeve.engine.task_stages.attempt import file_guard
from reeve.engine.task_stages.context import TaskContext, with_attempt

LARGEST_COST = Decimal("1e18")
COST_DECIMALS = 30


def observe(context: TaskContext, status: TaskStatus, pod: Pod | None) -> TaskStatus:
    """Return the status with the time at which the work started, and the contents of the observed report."""
    attempt = status.attempts[-1]
    report = context.observed.report_of(attempt)
    assigned_at = report.spec.assignment.at if report and report.spec.assignment else None
    started_at = assigned_at if attempt.standby else pod and pod.started_at
    if started_at and not attempt.started_at:
        status = with_attempt(status, attempt.but(started_at=started_at))
    return _copy_report(context, status, report.status) if report else status


def may_be_final(worker: WorkerSpec) -> bool:
    """True if the program's report can end its attempt. Python may write to a volume for as long as it is exiting."""
    has_volume = worker.run.python is not None and worker.access and worker.access.volumes
    return worker.run.uses_sdk and worker.run.has_report and not has_volume


def is_final(context: TaskContext, status: TaskStatus) -> bool:
    """True if the runner has reported that the latest attempt has succeeded, and that only its exit is left."""
    report = context.observed.report_of(status.attempts[-1])
    is_marked = report and report.status.final and report.status.output is not None
    # No log can be read until the kubelet has reported the start. A Workflow waits for that itself, before it ends.
    has_log = status.attempts[-1].started_at or names.WORKFLOW in context.observed.task.metadata.labels
    return bool(is_marked and has_log) and may_be_final(context.program(status))


def read_final(context: TaskContext, status: TaskStatus) -> TaskStatus:
    """Return the status with the attempt's final report.

    The cache may lack the worker's last write, so the report is read live. That is not needed if the cached report has
    an output from the SDK, which sends nothing after it.
    """
    run = context.program(status).run
    if run.has_report and not (run.uses_sdk and output_text(context, status) is not None):
        context.observed.require_live_read(Kind.TASK_REPORT)
    return observe(context, status, None)


def output_text(context: TaskContext, status: TaskStatus) -> str | None:
    """Return the output in the latest attempt's report, if there is any."""
    report = context.observed.report_of(status.attempts[-1])
    return report.status.output if report else None


def check_checkpoint(context: TaskContext, status: TaskStatus) -> None:
    """Raise Fault if the reported checkpoint holds a forged file, or Unconfirmed if that cannot be told yet."""
    report = context.observed.report_of(status.attempts[-1])
    if report and report.status.checkpoint is not None:
        with suppress(BadData):  # `observe` has made a warning of it
            file_guard.check(context, status, _checkpoint(report.status.checkpoint), "checkpoint")


def _copy_report(context: TaskContext, status: TaskStatus, report: ReportStatus) -> TaskStatus:
    """Copy the report into the status. An invalid part is left out with a warning, and does not fail the attempt."""
    warning = None
    status = status.but(progress=report.progress or status.progress)
    try:
        if report.checkpoint is not None:
            checkpoint = _checkpoint(report.checkpoint)
            file_guard.check(context, status, checkpoint, "checkpoint")
            status = transitions.with_checkpoint(status, checkpoint)
    except BadData as error:
        warning = str(error)
    except (Fault, file_guard.Unconfirmed):
        pass  # The last checkpoint stays. The stages act on this through `check_checkpoint`.
    try:
        if report.usage:
            status = _with_usage(status, report.usage)
    except BadData as error:
        warning = str(error)
    attempt = status.attempts[-1]
    try:
        if report.transcript and attempt.file_service:
            attempt = attempt.but(transcript=_transcript(report.transcript))
    except BadData as error:
        warning = str(error)
    return with_attempt(status, attempt.but(warning=warning or attempt.warning))


def _transcript(text: str) -> Payload:
    """Return the file value in the text. No step is ever handed it, so the file service need not vouch for it."""
    value = decode(text, "transcript")
    if not (isinstance(value, dict) and files.FILE_KEY in value):
        raise BadData("transcript is not a file value")
    return Payload.of(files.FileValue.parse(value, "transcript").to_json())


def _checkpoint(text: str) -> Payload | None:
    checkpoint = payload_or_none(decode(text, "checkpoint"))
    if checkpoint and checkpoint.size > limits.CHECKPOINT_BYTES:
        size, limit = map(limits.size_text, (checkpoint.size, limits.CHECKPOINT_BYTES))
        raise BadData(f"checkpoint is {size}, over the limit of {limit}; save a position, not the data")
    return checkpoint


def _with_usage(status: TaskStatus, reported: ReportedUsage) -> TaskStatus:
    """Add what the attempt has newly spent. A report holds a running total, and a lower total is ignored."""
    attempt = status.attempts[-1]
    before = attempt.usage
    tokens = reported.tokens or 0
    estimated = min(reported.estimated_tokens or 0, tokens)
    unpriced = int(bool(reported.unpriced) and "cost" in (value_of(attempt.remaining) or ()))
    after = before.at_least(
        Usage(tokens=tokens, estimated_tokens=estimated, unpriced_attempts=unpriced, cost=_cost(reported.cost))
    )
    return (
        status
        if after == before
        else with_attempt(status.but(usage=status.usage + (after - before)), attempt.but(usage=after))
    )


def _cost(reported: Payload | None) -> str:
    try:
        cost = Decimal(as_text(reported.value)[:100] if reported else 0)
        if 0 <= cost < LARGEST_COST and int(cost.as_tuple().exponent) >= -COST_DECIMALS:
            return f"{cost.copy_abs():f}"
    except InvalidOperation:
        pass
    raise BadData('usage.cost is not a decimal number like "0.012", from 0 to below 1e18')
