"""The Workflow's part in signals: it keeps the key of its callbacks, and says which Signals are stored for it."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta

from reeve.api import hooks, signals
from reeve.api.fault import Fault
from reeve.api.text import clip
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.workflow_status import Callbacks, WorkflowStatus
from reeve.engine.receiver import NeedsReceiver
from reeve.engine.workflow import from_template
from reeve.engine.workflow.context import WorkflowContext

# The receiver's Service is not watched, so a Workflow that lacks it looks again this often.
LOOK_AGAIN = timedelta(seconds=10)


def with_callback_key(context: WorkflowContext) -> WorkflowContext:
    """Return the context with `status.callbacks` set if a new spec needs it. Raise Fault if there is no receiver."""
    observed, workflow = context.observed, context.observed.workflow
    if workflow.status.callbacks or workflow.has_operator_accepted_spec or workflow.is_at_rest:
        return context
    if not context.graph.has_callbacks:
        return context
    if (receiver := observed.receiver) is None:
        raise NeedsReceiver
    if receiver.address is None or not receiver.is_enabled:
        lack = "is not enabled in this namespace" if receiver.address else "is not installed"
        command = hooks.enable_command(workflow.metadata.namespace) if receiver.address else hooks.INSTALL_COMMAND
        raise Fault(
            Reason.RECEIVER_NOT_FOUND, f"callback() needs the receiver, which {lack}; an admin can run: {command}"
        )
    status = workflow.status.but(callbacks=Callbacks(address=receiver.address, key=receiver.key))
    return replace(context, observed=replace(observed, workflow=workflow.but(status=status)))


def with_signals_counted(context: WorkflowContext, status: WorkflowStatus) -> WorkflowStatus:
    """Return the status with the count of each step's Signals, and a warning about one that no step waits for."""
    workflow, stored = context.observed.workflow, context.observed.signals
    awaiting = signals.awaiting_steps(workflow.spec) if stored else []
    counts = Counter(signal.spec.step for signal in stored if signal.spec.step in awaiting)
    status = status.but(signals=dict(counts) or None)
    stray = next((signal for signal in stored if signal.spec.step not in awaiting), None)
    if stray is None or status.warning or workflow.problem or from_template.is_template_missing(workflow):
        return status
    return status.but(
        warning=clip(f"Signal {stray.metadata.name}: {signals.why_unheard(stray.spec.step, workflow.spec)}")
    )
