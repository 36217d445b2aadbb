"""This module builds one JSON Schema for all of Reeve's manifests, for completion and checks in editors."""

import re
from typing import Any

from reeve.api.data import Object
from reeve.api.names import API_VERSION
from reeve.lint.structure import schema_of

WRITTEN = ("Workflow", "WorkflowTemplate", "Worker", "Task", "Approval", "Signal", "Trigger")


def editor_schema() -> Object:
    """Return the schema. It accepts documents of other kinds, since they often share a file with Reeve's."""

    def if_it_is(kind: str) -> Object:
        header = {"apiVersion": {"const": API_VERSION}, "kind": {"const": kind}}
        whole = _plain(schema_of(kind)) | {"required": ["metadata", "spec"]}
        return {"if": {"properties": header, "required": list(header)}, "then": whole}

    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "Reeve", "allOf": [*map(if_it_is, WRITTEN)]}


def _plain(schema: Any) -> Object:
    """Convert a CRD's schema to plain JSON Schema that refuses unknown fields."""
    plain = {key: value for key, value in schema.items() if not key.startswith("x-") and key != "nullable"}
    for rule in schema.get("x-kubernetes-validations", ()):
        if pattern := re.fullmatch(r"self\.matches\(r'(.*)'\)", rule["rule"]):
            plain["pattern"] = pattern[1]
    for key in plain.keys() & {"items", "additionalProperties"}:
        plain[key] = _plain(plain[key])
    if "properties" in plain:
        plain["properties"] = {name: _plain(field) for name, field in plain["properties"].items()}
        plain["additionalProperties"] = False
    return plain
