"""Starts one Workflow for each event, however often and to however many replicas the event is delivered.

The event's Delivery has a name that follows from its key, so only one can be created. It names the Workflow to create,
so that everyone who finds it creates the same one. Once that Workflow exists, the Delivery is marked as stored, and
from then on it answers redeliveries by itself.
"""

import secrets
from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus

from reeve.api import names
from reeve.api.data import Object, Payload
from reeve.api.kubernetes.kinds import Kind
from reeve.api.schema.fields import time_text
from reeve.api.stored import delivery_name, label_value
from reeve.api.v1alpha1.trigger import Delivery, DeliverySpec, Trigger
from reeve.hooks.settings import MEMORY
from reeve.kube.cluster import ApiError, Cluster


@dataclass(frozen=True)
class Started:
    workflow: str
    is_new: bool


async def start_once(cluster: Cluster, trigger: Trigger, run_input: Payload, key: str | None, now: datetime) -> Started:
    """Return once the event's Workflow has been stored. With no `key`, each call is another event."""
    name = f"{trigger.metadata.name[:50].rstrip('-.')}-{secrets.token_hex(6)}"
    if key is None:
        return await _create_workflow(cluster, trigger, name, run_input)
    record = await _claim(cluster, trigger, key, name, now)
    if record.spec.stored:
        return Started(record.spec.workflow, is_new=False)
    started = await _create_workflow(cluster, trigger, record.spec.workflow, run_input)
    await _mark_stored(cluster, record, now)
    return started


async def _claim(cluster: Cluster, trigger: Trigger, key: str, workflow: str, now: datetime) -> Delivery:
    """Return the event's Delivery, which is new and names this Workflow unless the event is remembered."""
    meta = trigger.metadata
    spec = DeliverySpec(trigger=meta.name, workflow=workflow, expires_at=now + MEMORY)
    name = delivery_name(meta.name, key)
    metadata: Object = {"name": name, "namespace": meta.namespace, "labels": {names.TRIGGER: label_value(meta.name)}}
    body = Kind.DELIVERY.header() | {"metadata": metadata, "spec": spec.to_json()}
    try:
        return Delivery.parse(await cluster.create(Kind.DELIVERY, body))
    except ApiError as error:
        if error.reason != "AlreadyExists":
            raise
    found = Delivery.parse(await cluster.get(Kind.DELIVERY, meta.namespace, name))
    if not _has_expired(found, now):
        return found
    # If another replica gets there first, this fails, and the sender tries again.
    metadata |= {"uid": found.metadata.uid, "resourceVersion": str(found.metadata.version)}
    return Delivery.parse(await cluster.replace(Kind.DELIVERY, body))


def _has_expired(record: Delivery, now: datetime) -> bool:
    return bool(record.problem) or now >= record.spec.expires_at


async def _create_workflow(cluster: Cluster, trigger: Trigger, name: str, run_input: Payload) -> Started:
    meta = trigger.metadata
    metadata = {"name": name, "namespace": meta.namespace, "labels": {names.TRIGGER: label_value(meta.name)}}
    spec = {"template": trigger.spec.template, "input": run_input.value}
    try:
        await cluster.create(Kind.WORKFLOW, Kind.WORKFLOW.header() | {"metadata": metadata, "spec": spec})
    except ApiError as error:
        if error.reason != "AlreadyExists":
            raise
        return Started(name, is_new=False)
    return Started(name, is_new=True)


async def _mark_stored(cluster: Cluster, record: Delivery, now: datetime) -> None:
    await cluster.patch(
        Kind.DELIVERY, record.metadata, {"spec": {"stored": True, "expiresAt": time_text(now + MEMORY)}}
    )


async def sweep(cluster: Cluster, namespace: str, now: datetime) -> None:
    """Delete the Deliveries that have expired, and complete those that a crash left between its two writes."""
    async for body in cluster.list(Kind.DELIVERY, namespace):
        record = Delivery.parse(body)
        try:
            if _has_expired(record, now):
                await cluster.delete(Kind.DELIVERY, record.metadata)
            elif not record.spec.stored:
                await cluster.get(Kind.WORKFLOW, namespace, record.spec.workflow)
                await _mark_stored(cluster, record, now)
        except ApiError as error:
            if error.code not in (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT):
                raise
