"""The backup of a namespace: its format, and how it is taken and read."""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ValidationError

from reeve.api.data import Object
from reeve.api.environments import is_builder
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.names import API_VERSION, RESTORING
from reeve.api.schema.base import Model
from reeve.api.schema.fields import ObjectName, Time
from reeve.api.signals import belongs_to
from reeve.api.text import path_text
from reeve.api.v1alpha1.resource import plain_words
from reeve.api.v1alpha1.signal import Signal
from reeve.api.v1alpha1.workflow import Workflow
from reeve.client.errors import InvalidArgument, NotPossible
from reeve.client.workflows import without_managed_fields
from reeve.kube.cluster import ApiError

if TYPE_CHECKING:
    from reeve.client.connection import Client

# Approvals are left out: only the person who decides may create one, and a Task's status holds those that counted.
REQUIRED_KINDS = (Kind.WORKFLOW, Kind.TASK, Kind.IDEMPOTENCY_RECORD, Kind.WORKER, Kind.TEMPLATE)
# A cluster or a role from an earlier release lacks these.
OPTIONAL_KINDS = (Kind.SIGNAL, Kind.DELIVERY, Kind.TRIGGER)
SAVED_KINDS = (*REQUIRED_KINDS, *OPTIONAL_KINDS)


class Backup(Model):
    """It is not a List, so that `kubectl apply` refuses it and does not start its Workflows afresh."""

    api_version: Literal["reeve.dev/v1alpha1"]
    kind: Literal["Backup"]
    namespace: str
    taken_at: Time
    objects: list[Object]

    def as_text(self) -> str:
        return json.dumps(self.model_dump(mode="json"))


class _SavedMetadata(BaseModel):
    name: ObjectName
    uid: str
    generation: int
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}


class _SavedObject(BaseModel):
    kind: Literal[
        "Workflow", "Task", "IdempotencyRecord", "Worker", "WorkflowTemplate", "Signal", "Trigger", "Delivery"
    ]
    apiVersion: Literal["reeve.dev/v1alpha1"]  # noqa: N815
    metadata: _SavedMetadata
    spec: dict[str, Any]
    status: dict[str, Any] = {}


class _CheckedBackup(Backup):
    """The shape that a file is checked against. `Backup` itself keeps the objects whole."""

    objects: list[_SavedObject]  # type: ignore[assignment]


async def take_backup(client: "Client", namespace: str, warn: Callable[[str], None] = lambda _: None) -> Backup:
    """Return Reeve's objects in the namespace, all as they were at one moment. `warn` is told what is left out."""
    kinds = [*REQUIRED_KINDS, *[kind for kind in OPTIONAL_KINDS if await _can_list(client, kind, namespace, warn)]]
    taken_at = datetime.now(UTC).replace(microsecond=0)
    return backup_of(await client.list_together(kinds, namespace), namespace, taken_at)


async def _can_list(client: "Client", kind: Kind, namespace: str, warn: Callable[[str], None]) -> bool:
    try:
        await anext(client.list(kind, namespace, labels=RESTORING), None)
    except ApiError as error:
        if error.code == HTTPStatus.FORBIDDEN:
            warn(f"the backup has no {kind.plural}, because you may not list them; the role reeve-viewer may")
        elif error.code != HTTPStatus.NOT_FOUND:
            raise
        return False
    return True


def _with_owner(signal: Object, workflows: Mapping[str, Object]) -> Object | None:
    """Return the Signal with its Workflow as its owner, since a restore changes the times that tie them together."""
    body = workflows.get(signal["spec"]["workflow"])
    if body is None or not belongs_to(Signal.parse(signal), workflow := Workflow.parse(body)):
        return None
    return signal | {"metadata": signal["metadata"] | {"ownerReferences": workflow.metadata.as_owner(Kind.WORKFLOW)}}


def backup_of(bodies: Sequence[Object], namespace: str, taken_at: datetime) -> Backup:
    """Return the backup of the listed objects, without those that are being deleted."""
    objects = []
    workflows = {body["metadata"]["name"]: body for body in bodies if body["kind"] == Kind.WORKFLOW.title}
    signals = [body for body in bodies if body["kind"] == Kind.SIGNAL.title]
    # They are restored in this order, which decides which of them comes first.
    signals.sort(key=lambda body: (body["metadata"]["creationTimestamp"], int(body["metadata"]["resourceVersion"])))
    owned = filter(None, (_with_owner(signal, workflows) for signal in signals))
    for body in (*(body for body in bodies if body["kind"] != Kind.SIGNAL.title), *owned):
        meta = Meta.parse(body)
        if RESTORING in meta.labels:
            raise NotPossible(f"the restore of {body['kind']} {meta.name} is not complete; run reeve restore again")
        if body["kind"] == Kind.TASK.title and is_builder(meta):
            continue  # a backup holds no Python environment, so a restored step builds its own again
        # Field managers matter only where people apply manifests.
        objects += [] if meta.deleting else [without_managed_fields(body) if meta.reeve_owner_uid else body]
    return Backup(api_version=API_VERSION, kind="Backup", namespace=namespace, taken_at=taken_at, objects=objects)


def read_backup(content: bytes, source: str) -> Backup:
    """Parse a file that `reeve backup` wrote, or raise `InvalidArgument` that names the place."""
    try:
        written = json.loads(content)
        _CheckedBackup.model_validate(written)
    except ValidationError as error:
        first = error.errors()[0]
        problem = ": ".join(filter(None, (path_text("", first["loc"]), plain_words(first))))
    except (ValueError, RecursionError) as error:
        problem = str(error)
    else:
        return Backup.model_validate(written)
    raise InvalidArgument(f"{source} is not a whole file from reeve backup: {problem}")
