"""Runs one step of a Workflow again."""

from dataclasses import dataclass

from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.text import quote
from reeve.client.errors import NotPossible
from reeve.client.workflow_tree import WorkflowTree, read_tree
from reeve.client.workflows import get_workflow
from reeve.engine.workflow.lifecycle import edits
from reeve.kube.cluster import Cluster


@dataclass(frozen=True)
class Rerun:
    """A rerun that has been asked for."""

    workflow: str
    # True if the step has an idempotencyKey, so that a stored result is used in place of running it.
    may_reuse_result: bool


async def rerun(client: Cluster, namespace: str, name: str, step: str, *, resume: bool = False) -> Rerun:
    """Raise the step's number in `spec.reruns`, or raise `NotPossible` if the operator would refuse or ignore that.

    With `resume`, `spec.resumes` rises too. That accepts repeating a guarded step, and restarts a cancelled Workflow.
    """
    tree = await read_tree(client, await get_workflow(client, namespace, name))
    meta, changes = tree.workflow.metadata, changes_that_rerun(tree, step, resume=resume)
    if not resume and (why := why_resume_is_needed(tree, changes)):
        raise NotPossible(f"{why}; pass --resume to {'start it again' if _is_stopped(tree) else 'accept that'}")
    await client.patch(Kind.WORKFLOW, meta, {"spec": changes})
    return Rerun(meta.name, may_reuse_result(tree, step))


def changes_that_rerun(tree: WorkflowTree, step: str, *, resume: bool) -> Object:
    """Return the fields of the spec that rerun the step, or raise `NotPossible` if no edit can."""
    tree.require_step(step)
    spec, status, meta = tree.workflow.spec, tree.workflow.status, tree.workflow.metadata
    if status.closed_at:
        raise NotPossible(f"retention.tasks has closed {meta.name}; run a new one")
    if meta.workflow_uid:
        raise NotPossible(f"{meta.name} is a template step's Workflow; rerun that step of {meta.owner_name}")
    number = max((spec.reruns or {}).get(step, 0), (status.reruns or {}).get(step, 0)) + 1
    resuming = {"cancel": None, "resumes": max(spec.resumes or 0, status.resumes) + 1} if resume else {}
    return {"reruns": (spec.reruns or {}) | {step: number}} | resuming


def why_resume_is_needed(tree: WorkflowTree, changes: Object) -> str | None:
    """Return why the operator would refuse or ignore the changes without a resume, or None if it would accept them."""
    if _is_stopped(tree):
        return f"{tree.workflow.metadata.name} was cancelled or compensated"
    refused = next((effect for effect in tree.effects_of(changes) if effect.effect == "refuse"), None)
    return f"step {quote(refused.step)}: {refused.why}" if refused else None


def may_reuse_result(tree: WorkflowTree, step: str) -> bool:
    return any(task.spec.idempotency_key for task in tree.tasks_of(tree.workflow.metadata, step))


def _is_stopped(tree: WorkflowTree) -> bool:
    return bool(tree.workflow.spec.cancel or edits.is_sealed(tree.workflow.status))
