"""Sends a signal to a step of a Workflow."""

import re
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from reeve.api import signals
from reeve.api.data import BadData
from reeve.api.kubernetes.kinds import Kind
from reeve.api.schema.fields import DNS_LABEL
from reeve.api.text import quote
from reeve.api.v1alpha1.status import Phase
from reeve.api.v1alpha1.workflow import Workflow
from reeve.client.errors import InvalidArgument, NotPossible
from reeve.client.workflows import KIND_PREFIX, get_workflow
from reeve.engine.workflow import from_template
from reeve.kube.cluster import ApiError, Cluster


@dataclass(frozen=True)
class Sent:
    signal: str
    workflow: str
    # True if the step is known to have its signal already, so that only a later run of it can use this one.
    is_late: bool


async def send_signal(client: Cluster, namespace: str, name: str, step: str, data: Any) -> Sent:
    """Create the Signal. Raise `NotPossible` if the Workflow can be read, and no such step of it waits for one."""
    if not re.fullmatch(DNS_LABEL, step):
        raise InvalidArgument(f"{quote(step)} is not a step's name; use lower-case letters, digits and hyphens")
    workflow, name = await _workflow_if_allowed(client, namespace, name), re.sub(KIND_PREFIX, "", name)
    is_known = workflow and not (workflow.problem or from_template.is_template_missing(workflow))
    if workflow and is_known and (why := signals.why_unheard(step, from_template.spec_of(workflow))):
        raise NotPossible(f"{name}: {why}")
    try:
        manifest = signals.manifest(namespace, name, step, data, workflow.metadata if workflow else None)
    except BadData as error:
        raise InvalidArgument(str(error)) from None
    stored = await client.create(Kind.SIGNAL, manifest)
    record = workflow.status.records.get(step) if workflow else None
    return Sent(stored["metadata"]["name"], name, is_late=record is not None and record.phase is Phase.SUCCEEDED)


async def _workflow_if_allowed(client: Cluster, namespace: str, name: str) -> Workflow | None:
    try:
        return Workflow.parse(await get_workflow(client, namespace, name))
    except ApiError as error:
        # The role reeve-signaler can read nothing.
        if error.code != HTTPStatus.FORBIDDEN:
            raise
        return None
