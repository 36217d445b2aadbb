"""Cancels, suspends and resumes a Workflow.

Each function patches the Workflow's spec and returns the Workflow's name, without waiting for the operator to act.
It raises `NotPossible` if the patch would have no effect on a Workflow in that state.
"""

from collections.abc import Callable
from functools import partial

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.workflow import Workflow
from reeve.client.errors import NotPossible
from reeve.client.workflows import get_workflow
from reeve.engine.restore import hold
from reeve.kube.cluster import Cluster


async def cancel(client: Cluster, namespace: str, name: str) -> str:
    """Stop the Workflow, which then compensates and runs its `finally` steps."""
    return await _patch_spec(client, namespace, name, partial(_patch_that_sets, "cancel"))


async def suspend(client: Cluster, namespace: str, name: str) -> str:
    """Keep the Workflow from starting new attempts."""
    return await _patch_spec(client, namespace, name, partial(_patch_that_sets, "suspend"))


async def resume(client: Cluster, namespace: str, name: str) -> str:
    """Let a suspended or restored Workflow go on, or have a failed or cancelled Workflow try again."""
    workflow = Workflow.parse(await get_workflow(client, namespace, name))
    meta = workflow.metadata
    # A release leaves the spec alone, because raising `resumes` would also retry what had failed.
    if is_restored(workflow):
        await client.patch(Kind.WORKFLOW, meta, {"metadata": {"annotations": {names.RELEASED: meta.uid}}})
    else:
        await client.patch(Kind.WORKFLOW, meta, {"spec": changes_that_resume(workflow)})
    return meta.name


def is_restored(workflow: Workflow) -> bool:
    """True if the Workflow came from a backup, and is held until someone resumes it."""
    return workflow.status.reason == Reason.RESTORED or hold.is_held(workflow, has_tasks=True)


def has_ended(workflow: Workflow) -> bool:
    """True if there is nothing left to cancel or suspend."""
    ending = workflow.status.ending
    return bool(workflow.is_at_rest and ending and ending.final)


def check_has_not_ended(workflow: Workflow) -> None:
    if has_ended(workflow):
        raise NotPossible(f"{workflow.metadata.name} has already ended as {workflow.status.phase}")


async def _patch_spec(client: Cluster, namespace: str, name: str, patch_for: Callable[[Workflow], Object]) -> str:
    workflow = Workflow.parse(await get_workflow(client, namespace, name))
    await client.patch(Kind.WORKFLOW, workflow.metadata, {"spec": patch_for(workflow)})
    return workflow.metadata.name


def _patch_that_sets(field: str, workflow: Workflow) -> Object:
    check_has_not_ended(workflow)
    return {field: True}


def changes_that_resume(workflow: Workflow) -> Object:
    """Return the fields of the spec that resume the Workflow, or raise `NotPossible`."""
    spec, status, name = workflow.spec, workflow.status, workflow.metadata.name
    if status.closed_at:
        raise NotPossible(f"retention.tasks has closed {name}; run a new one")
    if spec.cancel or (status.phase.ended and status.phase != "Succeeded"):
        return {"cancel": None, "suspend": None, "resumes": max(spec.resumes or 0, status.resumes) + 1}
    if not spec.suspend:
        raise NotPossible(f"{name} is {status.phase}: only one that is suspended, failed or cancelled can be resumed")
    return {"suspend": None}
