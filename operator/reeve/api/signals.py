"""Builds and checks Signals. The client, the receiver and the operator share this, so that they agree on the rules."""

from typing import Any

from reeve.api import files, limits, names
from reeve.api.data import BadData, Object, Payload, checked
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.stored import label_value
from reeve.api.text import clip, path_text, quote, suggestion
from reeve.api.v1alpha1.signal import Signal
from reeve.api.v1alpha1.workflow import Blueprint, Workflow

# The receiver refuses a callback for a step that has this many Signals stored.
MOST_KEPT = 100


def check_data(data: Any, root: str = "signal") -> None:
    """Raise BadData unless the value may become a step's output."""
    payload = Payload.of(checked(data, root))
    if payload.size > limits.OUTPUT_BYTES:
        size, limit = limits.size_text(payload.size), limits.size_text(limits.OUTPUT_BYTES)
        raise BadData(f"{root} is {size}, over the limit of {limit}; send the data's address instead")
    refuse_files(payload, root)


def refuse_files(data: Any, root: str) -> None:
    """Raise BadData if data from outside has a file value. It would let a step read a file that the sender may not."""
    for path, _ in files.find(data, root):
        raise BadData(f"{clip(path_text(root, path), 200)} is a file value, which cannot come from outside; send a URL")


def manifest(namespace: str, workflow: str, step: str, data: Any, owner: Meta | None = None) -> Object:
    """Return a new Signal, or raise BadData. The API server chooses its name.

    With the Workflow as its `owner`, it is deleted with that Workflow, and no other of the same name can see it.
    """
    check_data(data)
    metadata = {
        "generateName": f"{workflow[:28].rstrip('-.')}-{step[:28].rstrip('-')}-",
        "namespace": namespace,
        "labels": {names.WORKFLOW: label_value(workflow)},
        "ownerReferences": owner.as_owner(Kind.WORKFLOW) if owner else [],
    }
    return Kind.SIGNAL.header() | {"metadata": metadata, "spec": {"workflow": workflow, "step": step, "data": data}}


def belongs_to(signal: Signal, workflow: Workflow) -> bool:
    """True if the Signal was sent to this very Workflow, and not to an earlier one of the same name."""
    sent, meta, status = signal.metadata, workflow.metadata, workflow.status
    if signal.problem or sent.deleting or signal.spec.workflow != meta.name:
        return False
    if sent.owner_uid:
        return sent.owner_uid == meta.uid
    # Timestamps have whole seconds.
    first_version = status.first_version or (0 if status.conditions else meta.version)
    return (sent.created_at, sent.version) > (meta.created_at, first_version)


def awaiting_steps(spec: Blueprint) -> list[str]:
    """Return the names of the steps that wait for a signal."""
    return [step.name for step in (*(spec.steps or ()), *(spec.finally_ or ())) if step.wait and step.wait.signal]


def why_unheard(step: str, spec: Blueprint) -> str | None:
    """Return why a signal for this step would never be used, or None if the step waits for one."""
    if step in (awaiting := awaiting_steps(spec)):
        return None
    if any(one.name == step and one.template for one in (*(spec.steps or ()), *(spec.finally_ or ()))):
        return f"step {quote(step)} runs a template; signal its child Workflow, by that Workflow's own name"
    advice = suggestion(step, awaiting) or (f"; these do: {clip(', '.join(awaiting), 300)}" if awaiting else "")
    return f"no step {quote(step)} waits for a signal{advice}"
