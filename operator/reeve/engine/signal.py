"""Reconciles a Signal, which means deleting it if its Workflow does not exist. A waiting Task deletes all others."""

from dataclasses import dataclass

from reeve.api.kubernetes.kinds import Kind
from reeve.api.signals import belongs_to
from reeve.api.v1alpha1.signal import Signal
from reeve.api.v1alpha1.status import Status
from reeve.api.v1alpha1.workflow import Workflow
from reeve.engine.decision import Decision, Deletion, Event, Snapshot


@dataclass(frozen=True)
class SignalSnapshot(Snapshot):
    signal: Signal
    # The Workflow that has the name which the Signal gives.
    workflow: Workflow | None


def decide(observed: SignalSnapshot) -> Decision[Status]:
    signal, workflow = observed.signal, observed.workflow
    if signal.problem or (workflow and belongs_to(signal, workflow)):
        return Decision(Status())
    observed.require_live_read(Kind.WORKFLOW, about=signal.spec.workflow)
    message = f"deleted, because Workflow {signal.spec.workflow} is gone, or did not exist when the Signal was made"
    events = () if signal.metadata.owner_uid else (Event("WorkflowNotFound", message, warning=True),)
    return Decision(Status(), deletions=(Deletion(Kind.SIGNAL, signal.metadata),), events=events)
