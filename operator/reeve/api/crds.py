"""This module generates the CustomResourceDefinitions from the models."""

from dataclasses import dataclass
from typing import Any

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.approval import Approval
from reeve.api.v1alpha1.file_ticket import FileTicket
from reeve.api.v1alpha1.idempotency_record import IdempotencyRecord
from reeve.api.v1alpha1.resource import Resource
from reeve.api.v1alpha1.signal import Signal
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_report import TaskReport
from reeve.api.v1alpha1.trigger import Delivery, Trigger
from reeve.api.v1alpha1.worker import Worker
from reeve.api.v1alpha1.workflow import Workflow
from reeve.api.v1alpha1.workflow_template import WorkflowTemplate


def _column(name: str, path: str, type_: str = "string", *, wide: bool = False) -> Object:
    return {"name": name, "type": type_, "jsonPath": path} | ({"priority": 1} if wide else {})


PHASE = _column("Phase", ".status.phase")
REASON = _column("Reason", ".status.reason")
AGE = _column("Age", ".metadata.creationTimestamp", "date")
MESSAGE = _column("Message", ".status.message", wide=True)
READY = _column("Ready", '.status.conditions[?(@.type=="Ready")].status')
ATTEMPTS = _column("Attempts", ".status.usage.attempts", "integer")
# A Task's `usage` includes its subtasks' attempts. The number of its last attempt counts only its own.
OWN_ATTEMPTS = _column("Attempts", ".status.attempts[-1:].number", "integer")


@dataclass(frozen=True)
class Definition:
    """What one CRD is generated from. `columns` are the columns of `kubectl get`."""

    kind: Kind
    model: type[Resource]
    short_name: str
    columns: tuple[Object, ...]
    categories: tuple[str, ...] = ("reeve",)


DEFINITIONS = (
    Definition(
        Kind.WORKFLOW,
        Workflow,
        "rwf",
        (PHASE, _column("Progress", ".status.progress"), REASON, AGE, ATTEMPTS | {"priority": 1}, MESSAGE),
    ),
    Definition(
        Kind.TASK,
        Task,
        "rtask",
        (
            PHASE,
            OWN_ATTEMPTS,
            _column("Progress", ".status.progress.done", "integer"),
            REASON,
            AGE,
            _column("Worker", ".spec.worker", wide=True),
            _column("Item", r".metadata.annotations.reeve\.dev/item", wide=True),
            MESSAGE,
        ),
    ),
    Definition(
        Kind.WORKER,
        Worker,
        "rworker",
        (
            READY,
            _column("Image", ".spec.run.image"),
            REASON,
            AGE,
            _column("Standby", ".status.standby.ready", "integer", wide=True),
            _column("Description", ".spec.description", wide=True),
            MESSAGE,
        ),
    ),
    Definition(
        Kind.TEMPLATE, WorkflowTemplate, "rtemplate", (READY, _column("Next", ".status.nextAt"), REASON, AGE, MESSAGE)
    ),
    Definition(
        Kind.TASK_REPORT,
        TaskReport,
        "rreport",
        (
            _column("Task", ".spec.task"),
            _column("Done", ".status.progress.done", "integer"),
            _column("Total", ".status.progress.total", "integer"),
            AGE,
        ),
    ),
    Definition(
        Kind.APPROVAL,
        Approval,
        "rapproval",
        (_column("Task", ".spec.task"), _column("Decision", ".spec.decision"), _column("By", ".spec.by"), AGE),
    ),
    Definition(
        Kind.SIGNAL, Signal, "rsignal", (_column("Workflow", ".spec.workflow"), _column("Step", ".spec.step"), AGE)
    ),
    Definition(
        Kind.IDEMPOTENCY_RECORD,
        IdempotencyRecord,
        "rkey",
        (
            _column("Worker", ".spec.worker"),
            _column("Outcome", ".spec.outcome"),
            _column("Holder", ".spec.holder.name"),
            _column("Expires", ".spec.expiresAt"),
            AGE,
            _column("Key", ".spec.key", wide=True),
        ),
    ),
    Definition(
        Kind.TRIGGER,
        Trigger,
        "rtrigger",
        (READY, _column("Template", ".spec.template"), _column("URL", ".status.url"), REASON, AGE, MESSAGE),
    ),
    # A busy Trigger has thousands, which would swamp `kubectl get reeve`.
    Definition(
        Kind.DELIVERY,
        Delivery,
        "rdelivery",
        (_column("Trigger", ".spec.trigger"), _column("Workflow", ".spec.workflow"), AGE),
        categories=(),
    ),
    # People cannot list tickets, so `kubectl get reeve` must not ask for them.
    Definition(Kind.FILE_TICKET, FileTicket, "rticket", (_column("Purpose", ".spec.purpose"), AGE), categories=()),
)


def crd(definition: Definition) -> Object:
    kind = definition.kind
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.plural}.{names.GROUP}"},
        "spec": {
            "group": names.GROUP,
            "scope": "Namespaced",
            "names": {
                "kind": kind.title,
                "plural": kind.plural,
                "singular": kind.title.lower(),
                "shortNames": [definition.short_name],
                **({"categories": list(definition.categories)} if definition.categories else {}),
            },
            "versions": [
                {
                    "name": names.VERSION,
                    "served": True,
                    "storage": True,
                    **({"subresources": {"status": {}}} if "status" in definition.model.model_fields else {}),
                    "additionalPrinterColumns": list(definition.columns),
                    "schema": {"openAPIV3Schema": root_schema(definition)},
                }
            ],
        },
    }


def root_schema(definition: Definition) -> Object:
    """Return the kind's OpenAPI schema, as it appears in the CRD."""
    generated = definition.model.model_json_schema()
    schema: Object = _structural(generated, generated.get("$defs", {}))
    if (status := schema["properties"].get("status")) is None:
        return schema
    # Otherwise managedFields would repeat every key of an output.
    status["x-kubernetes-map-type"] = "atomic"
    if "observedGeneration" in status["properties"]:
        # GitOps tools take an object with no status for healthy.
        status["default"] = {}
        status["properties"]["observedGeneration"]["default"] = -1
    return schema


def _structural(schema: Object, definitions: Object) -> Any:
    """Convert pydantic's JSON Schema to a structural schema.

    References and optional unions are inlined, because Kubernetes accepts neither. Defaults are dropped, because the
    API server would write them into users' specs.
    """
    own = {key: value for key, value in schema.items() if key not in ("$defs", "$ref", "anyOf", "title", "default")}
    if "$ref" in schema:
        return _structural(definitions[schema["$ref"].rpartition("/")[2]] | own, definitions)
    if "anyOf" in schema:
        (only,) = (option for option in schema["anyOf"] if option != {"type": "null"})
        return _structural(only | own, definitions)
    if "description" in own:
        own = {"description": " ".join(own.pop("description").split())} | own
    if "properties" in own:
        own["properties"] = {name: _structural(field, definitions) for name, field in own["properties"].items()}
        own.pop("additionalProperties", None)
    for key in ("items", "additionalProperties"):
        if key in own:
            own[key] = _structural(own[key], definitions)
    return own
