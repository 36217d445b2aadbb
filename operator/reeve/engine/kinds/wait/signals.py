"""Waits for the first Signal that fits `wait.signal`.

However the wait ends, its result is stored first, and then all the step's Signals are deleted. Only after that is the
Task done. So no Signal from before the end is left for a later run of the step. An edit that replaces the Task is not
an end, and the new Task judges the same Signals again.
"""

from reeve.api import hooks
from reeve.api.data import BadData, Payload
from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.signals import check_data
from reeve.api.text import clip, printable
from reeve.api.v1alpha1.signal import Signal
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task_status import Candidate, Failure, Stage, TaskStatus
from reeve.api.v1alpha1.wait import AwaitedSignal
from reeve.engine import children
from reeve.engine.checks import condition_template
from reeve.engine.decision import Deletion
from reeve.engine.kinds.wait import timer
from reeve.engine.refusal import Verb
from reeve.engine.task_stages import refused_writes, transitions
from reeve.engine.task_stages.context import StageResult, TaskContext

MISFITS_SHOWN = 5
# Older misfits are deleted, so that a sender's progress reports never crowd out its last word.
MISFITS_KEPT = 20
DELETIONS_PER_RECONCILE = 100


def listen(context: TaskContext, status: TaskStatus, awaited: AwaitedSignal) -> StageResult:
    """Judge the stored Signals in the order of their arrival, and end the wait if one fits or its time is up."""
    observed, deadline = context.observed, timer.deadline_of(context, status)
    assert status.wait
    if children.is_superseded(observed.task):
        return StageResult(transitions.cancelled(status))
    is_overdue = deadline is not None and context.now >= deadline
    if is_overdue and observed.can_read_signals:
        # One may have been stored in time, and not have reached the cache.
        observed.require_live_read(Kind.SIGNAL)
    misfits: list[tuple[Signal, str]] = []
    fitting = None
    for signal in observed.signals:
        if deadline and signal.metadata.created_at and signal.metadata.created_at > deadline:
            break
        if (why := _why_not(context, awaited, signal)) is None:
            fitting = signal
            break
        misfits.append((signal, why))
    ignored = tuple(clip(printable(f"{one.metadata.name}: {why}"), 400) for one, why in misfits[-MISFITS_SHOWN:])
    wait = status.wait.but(ignored=ignored or None, signal=fitting and fitting.metadata.name)
    status, last_misfit = status.but(wait=wait), f"; ignored Signal {ignored[-1]}" if ignored else ""
    ending = status.but(stage=Stage.DISCARD_SIGNALS, reason=None, message=None)
    if fitting:
        return StageResult(ending.but(candidate=Candidate(output=Payload.of(fitting.spec.data_value))))
    if context.spec.cancel:
        return StageResult(ending.but(failure=Failure(reason=Reason.CANCELLED, message="cancelled")))
    if is_overdue:
        message = f"no signal that fits came within {context.spec.timeout}{last_misfit or '; raise timeout'}"
        return StageResult(ending.but(failure=Failure(reason=Reason.TIMED_OUT, message=message)))
    if not observed.can_read_signals:
        command = hooks.enable_command(observed.task.metadata.namespace, "")
        message = f"the operator may not read Signals here; an admin can run: {' '.join(command.split())}"
        return StageResult(status.but(reason=Reason.ACCESS_DENIED, message=message), deadline)
    surplus = tuple(Deletion(Kind.SIGNAL, one.metadata) for one, _ in misfits[:-MISFITS_KEPT])
    status = status.but(reason=Reason.AWAITING_SIGNAL, message=f"waiting for a signal{last_misfit}")
    return StageResult(status, deadline, deletions=surplus[:DELETIONS_PER_RECONCILE])


def _why_not(context: TaskContext, awaited: AwaitedSignal, signal: Signal) -> str | None:
    """Return why the Signal does not fit, or None if it does."""
    data = signal.spec.data_value
    try:
        check_data(data)
        context.evaluator.validate(
            awaited.data_schema, Payload.of(data), "signal", Reason.INVALID_INPUT, "wait.signal.schema"
        )
        when = condition_template(awaited.when, "wait.signal.when") if awaited.when else None
        fits = when is None or when.holds(context.scope | {"signal": data}, context.evaluator)
    except (BadData, Fault) as error:
        return str(error)
    return None if fits else "wait.signal.when is false"


def discard(context: TaskContext, status: TaskStatus) -> StageResult:
    """Delete the step's Signals, and then end the Task with the result that the wait has stored."""
    observed = context.observed
    refusal = observed.refusal(Verb.DELETE, Kind.SIGNAL)
    if observed.can_read_signals and not (refusal and context.spec.cancel):
        if spent := observed.signals[:DELETIONS_PER_RECONCILE]:
            deletions = tuple(Deletion(Kind.SIGNAL, signal.metadata) for signal in spent)
            return StageResult(refused_writes.wait(status.but(reason=None, message=None), refusal), deletions=deletions)
        observed.require_live_read(Kind.SIGNAL)
    if status.failure:
        return StageResult(transitions.ended(status, status.failure.reason, status.failure.message))
    return StageResult(transitions.succeeded(status, status.candidate.output if status.candidate else None))
