"""Finds the addresses at which the receiver and the web server are reached from outside, when a decision asks."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from http import HTTPStatus

from reeve.api import callbacks, grants, hooks, web
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.engine.receiver import NeedsReceiver, Receiver
from reeve.kube.cluster import ApiError, Cluster


@dataclass(frozen=True)
class Addresses:
    """What has been looked up for one reconcile."""

    receiver: Receiver | None = None
    web: str | None = None


async def answer(
    cluster: Cluster, home: str, granted: Sequence[Object], known: Addresses, question: Exception
) -> Addresses:
    """Return `known` with the address that a decision has asked for."""
    if isinstance(question, NeedsReceiver):
        return replace(known, receiver=await _receiver(cluster, home, granted))
    return replace(known, web=await _web_address(cluster, home))


async def _annotations(cluster: Cluster, home: str, service: str) -> dict[str, str] | None:
    """Return the Service's annotations, or None if it is not installed."""
    try:
        return dict((await cluster.get(Kind.SERVICE, home, service))["metadata"].get("annotations", {}))
    except ApiError as error:
        # An operator with the RBAC of an earlier release may not look.
        if error.code not in (HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN):
            raise
        return None


async def _web_address(cluster: Cluster, home: str) -> str:
    """Return the web server's URL, or "" if it is not installed."""
    return (await _annotations(cluster, home, web.SERVICE) or {}).get(hooks.URL_ANNOTATION, "").rstrip("/")


async def _receiver(cluster: Cluster, home: str, granted: Sequence[Object]) -> Receiver:
    """Return what is known of the receiver in `home`, with a new key. `granted` are the namespace's grants."""
    found = await _annotations(cluster, home, hooks.SERVICE)
    address = None if found is None else hooks.address(found.get(hooks.URL_ANNOTATION), home)
    kind, name = grants.HOOKS_GRANT
    is_enabled = any(grants.allows(rule, *kind.value, name) for rule in granted)
    return Receiver(address, is_enabled, secrets.token_hex(callbacks.KEY_BYTES))
