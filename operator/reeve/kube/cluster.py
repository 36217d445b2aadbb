"""Declares the API calls that Reeve makes. They are implemented over HTTP, and in memory by the simulator."""

import re
from collections.abc import AsyncIterator
from typing import Protocol

from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta

# How etcd and its client say that an object is too large. Other messages can quote these words, but do not start so.
TOO_LARGE = re.compile(r"etcdserver: request is too large|rpc error: code = ResourceExhausted .*larger than max")
# Whether to delete one of these depends on its own state, and it may have been resumed or claimed since the decision.
DELETED_AT_VERSION = (Kind.WORKFLOW, Kind.TASK, Kind.IDEMPOTENCY_RECORD, Kind.DELIVERY)


class ApiError(Exception):
    """An API call failed. Code 0 means that no answer came, so a write may or may not have happened."""

    def __init__(self, code: int, reason: str, message: str, retry_after: float = 0) -> None:
        super().__init__(f"{code} {reason}: {message}" if code else f"{reason}: {message}")
        self.code, self.reason, self.message, self.retry_after = code, reason, message, retry_after

    @property
    def is_too_large(self) -> bool:
        """True if the object was too large. The API server, its etcd client and etcd each word this differently."""
        return self.code == 413 or bool(TOO_LARGE.match(self.message))


class Cluster(Protocol):
    """Reads and writes objects as raw JSON. Every call raises ApiError if it fails."""

    async def get(self, kind: Kind, namespace: str, name: str) -> Object: ...

    def list(self, kind: Kind, namespace: str, *, labels: str = "", fields: str = "") -> AsyncIterator[Object]: ...

    async def create(self, kind: Kind, body: Object) -> Object: ...

    async def replace(self, kind: Kind, body: Object) -> Object:
        """Replace the object, provided that it is still at the body's `resourceVersion`."""

    async def replace_status(self, kind: Kind, target: Meta, status: Object) -> Object:
        """Replace the status, provided that the object is still at the target's `resourceVersion`."""

    async def patch(self, kind: Kind, target: Meta, body: Object) -> Object:
        """Apply a merge patch. A merge patch drops nulls, so it must never carry users' data."""

    async def delete(self, kind: Kind, target: Meta) -> Object:
        """Delete the object. Return the object if a finalizer keeps it, or else a Status.

        A kind in DELETED_AT_VERSION is deleted only if the object is still at the target's `resourceVersion`.
        """
