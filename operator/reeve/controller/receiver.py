"""Finds the receiver of callbacks for a Workflow that needs its address, and draws that Workflow's key."""

import secrets
from collections.abc import Sequence
from http import HTTPStatus

from reeve.api import callbacks, grants, hooks
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.engine.receiver import Receiver
from reeve.kube.cluster import ApiError, Cluster


async def look_up(cluster: Cluster, home: str, granted: Sequence[Object]) -> Receiver:
    """Return what is known of the receiver in the namespace `home`. `granted` are the rules of the Workflow's."""
    try:
        service = await cluster.get(Kind.SERVICE, home, hooks.SERVICE)
    except ApiError as error:
        # An operator with the RBAC of an earlier release may not look.
        if error.code not in (HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN):
            raise
        address = None
    else:
        address = hooks.address(service["metadata"].get("annotations", {}).get(hooks.URL_ANNOTATION), home)
    kind, name = grants.HOOKS_GRANT
    is_enabled = any(grants.allows(rule, *kind.value, name) for rule in granted)
    return Receiver(address, is_enabled, secrets.token_hex(callbacks.KEY_BYTES))
