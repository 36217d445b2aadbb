"""Works out how an attempt ended, from its pod and its report, and checks the output of a successful attempt."""

from dataclasses import replace
from datetime import datetime, timedelta

from reeve.api import limits, names
from reeve.api.data import BadData, Payload, decode
from reeve.api.fault import Fault, too_large
from reeve.api.kubernetes.observed import Exit, Pod
from reeve.api.text import printable
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.engine.task_stages import output_schemas, retry
from reeve.engine.task_stages.attempt import file_failures, file_guard, reports
from reeve.engine.task_stages.context import StageResult, TaskContext
from reeve.engine.task_stages.retry import Outcome

MESSAGE_BYTES = 4 * limits.KIB
POD_MESSAGE_BYTES = 12 * limits.KIB
PERMANENT_EXIT = 65
# How often the file service is asked while it does not answer.
ASK_AGAIN = timedelta(seconds=5)
SIGNAL_EXITS = range(129, 160)
KILLED_EXIT = 137
# A standby pod that ends with no assignment has this start to its error text, and this exit code.
UNASSIGNED = ("Unassigned", 75)
# A worker that may have done its work, but cannot deliver the output, starts its error text with one of these.
OUTPUT_FAULTS = (Reason.TOO_LARGE, Reason.INVALID_OUTPUT, Reason.OUTCOME_UNKNOWN, Reason.TIMED_OUT)


def ended_before(pod: Pod, moment: datetime | None) -> bool:
    """True if the worker's container exited before `moment`, so that its exit code can be trusted.

    A worker that catches SIGTERM can exit with 0 without having finished. The kubelet's times are whole seconds, so a
    tie does not count.
    """
    return bool(pod.exit and pod.exit.at and moment and pod.exit.at < moment.replace(microsecond=0))


def conclude(context: TaskContext, status: TaskStatus, pod: Pod | None) -> StageResult:
    """End the attempt, whose pod cannot run any more. Pass None if its exit was never seen: it was stopped, or its
    report is final.

    If the worker has named files that only the file service can confirm, wait for that service, until a cancel.
    """
    status = reports.read_final(context, status)
    try:
        outcome = _of_pod(context, status, pod) if pod else _without_exit(context, status)
        if pod and pod.exit and pod.exit.container == names.FETCH:
            outcome = replace(outcome, exit_code=None, may_have_started=False)
        if outcome.reason != Reason.CANCELLED:
            reports.check_checkpoint(context, status)
    except Fault as fault:
        outcome = Outcome(fault.reason, fault.message)
    except file_guard.Unconfirmed as waiting:
        if not context.spec.cancel:
            status = status.but(reason=Reason.FILES_UNAVAILABLE, message=str(waiting))
            return StageResult(status, context.now + ASK_AGAIN)
        outcome = Outcome(Reason.CANCELLED, "cancelled")
    return StageResult(retry.after_attempt(context, status, outcome))


def _of_pod(context: TaskContext, status: TaskStatus, pod: Pod) -> Outcome:
    stop = status.attempts[-1].stop
    if stop and stop.reason != Reason.OUTCOME_UNKNOWN and not ended_before(pod, stop.at):
        return _of_stop(status, pod.worker_exit or pod.exit)
    if pod.disruption and not ended_before(pod, pod.disruption.at):
        # The pod was thought to have vanished, but its last state has arrived since.
        return Outcome(Reason.DISRUPTED, printable(f"its pod was disrupted: {pod.disruption.cause}"))
    if pod.exit:
        return _of_exit(context, status, pod, pod.exit)
    started = status.attempts[-1].started_at is not None
    if pod.failure:
        return Outcome(Reason.DISRUPTED, printable(f"its pod failed: {pod.failure}"), may_have_started=started)
    if started:
        return Outcome(Reason.OUTCOME_UNKNOWN, "its node lost track of the container")
    message = f"its pod failed before the worker started; see kubectl describe pod {pod.metadata.name}"
    return Outcome(Reason.CANNOT_START, message, may_have_started=False)


def _without_exit(context: TaskContext, status: TaskStatus) -> Outcome:
    if (stop := status.attempts[-1].stop) is None:
        return _checked_output(context, status, None, Exit(0, "Completed", "", context.now))
    is_reported = stop.reason == Reason.OUTCOME_UNKNOWN and reports.output_text(context, status) is not None
    if is_reported and not (
        context.program(status).run.output_files and not file_guard.stored_outputs(context, status)
    ):
        return _checked_output(context, status, None, None)
    return _of_stop(status, None)


def _of_stop(status: TaskStatus, end: Exit | None) -> Outcome:
    attempt = status.attempts[-1]
    assert attempt.stop
    started = attempt.stop.may_have_started or attempt.started_at is not None
    code = end.code if end else None
    return Outcome(attempt.stop.reason, attempt.stop.message, exit_code=code, may_have_started=started)


def _of_exit(context: TaskContext, status: TaskStatus, pod: Pod, end: Exit) -> Outcome:
    said = printable(end.message.strip())
    reason, _, rest = said.partition(": ")
    stated = Outcome(reason, rest, exit_code=end.code, permanent=end.code == PERMANENT_EXIT)
    if end.reason == "Unknown":  # the runtime restarted, with its node perhaps
        return Outcome(Reason.DISRUPTED, "its node or container runtime restarted", exit_code=end.code)
    if (reason, end.code) == UNASSIGNED and status.attempts[-1].standby:
        return Outcome(Reason.DISRUPTED, f"its standby pod ended before the work reached it: {rest}")
    if end.container != names.CONTAINER and not end.is_clean:
        return file_failures.of_helper(context, status, pod, end, stated)
    if end.container == names.STORE:
        lost = Outcome(Reason.OUTCOME_UNKNOWN, "its node lost track of the container")
        return _checked_output(context, status, pod, pod.worker_exit) if pod.worker_exit else lost
    if end.reason == "OOMKilled":
        advice = "raise run.resources.limits.memory, or write large files to run.scratch"
        message = f"ran out of memory, which files in /tmp ($HOME) count towards; {advice}"
        return Outcome(Reason.OUT_OF_MEMORY, message, exit_code=end.code)
    if end.reason in ("StartError", "ContainerCannotRun"):
        return Outcome(Reason.CANNOT_START, f"check run.command: {said}", exit_code=end.code, may_have_started=False)
    if end.code == 0 and end.reason == "Completed":
        return _checked_output(context, status, pod, end)
    if reason == Reason.ENVIRONMENT_MISSING and stated.permanent and status.environment:
        # The SDK stopped before it loaded the worker's source.
        return replace(stated, permanent=False, may_have_started=False)
    if reason in OUTPUT_FAULTS:
        return stated
    if reason in file_failures.SDK_REASONS and context.program(status).run.uses_sdk:
        return file_failures.of_sdk(context, status, stated)
    detail = f": {said}" if said else f"; see kubectl logs {pod.metadata.name}"
    message = f"exit code {end.code}{detail}"
    if end.code == KILLED_EXIT and not said:
        # containerd can miss the kernel's notice if a container runs out of memory as soon as it starts.
        message += "; it was killed, perhaps for lack of memory: check run.resources.limits.memory"
    return replace(stated, reason=Reason.WORKER_FAILED, message=message, declined=end.code not in SIGNAL_EXITS)


def _checked_output(context: TaskContext, status: TaskStatus, pod: Pod | None, end: Exit | None) -> Outcome:
    """Read the output from the report or else the termination message, and check its size and schemas."""
    worker, code = context.program(status), end.code if end else None
    try:
        reported = reports.output_text(context, status)
        if reported is None and pod and end:
            # The SDK always writes JSON.
            as_text = worker.run.output_format == "Text" and not worker.run.uses_sdk
            output = _written_output(end.message, pod.containers, as_text=as_text)
        else:
            output = _json_output(reported or "")
        output = file_guard.checked_output(context, status, output)
        if output.size > limits.OUTPUT_BYTES:
            raise too_large("output", output.size, limits.OUTPUT_BYTES)
    except Fault as fault:
        return Outcome(fault.reason, fault.message, exit_code=code)
    try:
        output_schemas.check_for_worker(context, status, output)
        # A result for the Worker's own key is stored first, or a caller's schema could free the key.
        if not status.worker_key:
            output_schemas.check_for_caller(context, output)
    except Fault as fault:
        return Outcome(fault.reason, fault.message, output, code)
    return Outcome(output=output, exit_code=code)


def _written_output(text: str, containers: int, *, as_text: bool) -> Payload:
    # The kubelet silently keeps only the end of a long message, so a message of full length counts as truncated.
    room = min(MESSAGE_BYTES, POD_MESSAGE_BYTES // containers)
    if len(text.encode()) >= room:
        raise Fault(
            Reason.TOO_LARGE,
            f"output must be under {limits.size_text(room)} in $REEVE_OUTPUT, and was cut; "
            "set `reports: true` and send up to 200 KiB to $REEVE_REPORT",
        )
    if "\ufffd" in text:
        raise Fault(Reason.INVALID_OUTPUT, "output is not valid UTF-8; write binary data as base64, U+FFFD as \\ufffd")
    if as_text:
        return Payload.of(text.removesuffix("\n") if text else None)
    return _json_output(text, "; for plain text, set run.outputFormat: Text")


def _json_output(text: str, advice_if_not_json: str = "") -> Payload:
    try:
        return Payload.of(decode(text, "output") if text.strip() else None)
    except BadData as error:
        advice = advice_if_not_json if str(error).startswith("output is not JSON") else ""
        raise Fault(Reason.INVALID_OUTPUT, f"{error}{advice}") from None
