"""This module writes the chart's generated files. The templates read the objects in files/ and apply the values."""

import json
import textwrap
from collections.abc import Iterator
from typing import Any

import yaml
from pydantic import BaseModel

from hack.chart.values import BY_NAME, Values, grant_key
from reeve import VERSION
from reeve.api.crds import DEFINITIONS, crd
from reeve.api.data import Object
from reeve.api.grants import rules_for
from reeve.install import network, shipped
from reeve.install.parts import FILES_PART, HOOKS_PART, KEEP_LOGS_PART, WEB_PARTS, Part
from reeve.install.receiver import SECRETS_RULE, TEMPLATES_RULE
from reeve.install.whole import as_yaml

HEADER = "# Generated from manifests/, the models and hack/chart by `make generate`. Do not edit.\n"
CHART = {
    "apiVersion": "v2",
    "name": "reeve",
    "description": "A Kubernetes operator that runs each step of a workflow as a least-privilege Job",
    "version": VERSION,
    "appVersion": VERSION,
    # Without -0, a managed cluster's version, such as 1.33.4-gke.1, would not match.
    "kubeVersion": ">=1.30.0-0",
}


def schema() -> Object:
    """Return the JSON Schema of the values, in the draft that every version of Helm reads."""
    found = Values.model_json_schema()
    # Pydantic states the keys' pattern in a way that lets other keys through unchecked.
    namespaces = found["properties"]["namespaces"]
    ((pattern, entry),) = namespaces.pop("patternProperties").items()
    namespaces["additionalProperties"] = entry
    namespaces["propertyNames"]["pattern"] = pattern
    return {"$schema": "http://json-schema.org/draft-07/schema#"} | found


def _defaults(section: BaseModel) -> Iterator[str]:
    """Yield the lines of values.yaml, with each value's description as a comment."""
    for name, field in type(section).model_fields.items():
        yield from (f"# {line}" for line in textwrap.wrap(field.description or "", 110))
        if isinstance(value := getattr(section, name), BaseModel):
            yield f"{field.alias}:"
            yield from (f"  {line}" for line in _defaults(value))
        else:
            yield from as_yaml({field.alias: value}).splitlines()


def _bases() -> dict[str, list[Object]]:
    """Return the objects of each kustomize base in manifests/, by its folder's name. The top one is `operator`."""
    folders = sorted(path.parent.name for path in shipped.folder().glob("*/kustomization.yaml"))
    return {
        base or "operator": [
            body for path in shipped.files(base) for body in yaml.safe_load_all(path.read_text(encoding="utf-8"))
        ]
        for base in ("", *folders)
    }


def _part(part: Part) -> Object:
    return {"file": f"files/{part.base}.yaml", "label": part.label, "rules": rules_for(part.grants)}


def files() -> dict[str, str]:
    """Return the content of each generated file, by its path in the chart."""
    data: dict[str, Any] = _bases() | {
        "crds": [crd(definition) for definition in DEFINITIONS],
        "grantable": [{"key": grant_key(kind), "rule": kind.rule(())} for kind in BY_NAME],
        "parts": {"files": _part(FILES_PART), "keepLogs": _part(KEEP_LOGS_PART), "hooks": _part(HOOKS_PART)}
        | {f"web-{level}": _part(part) for level, part in WEB_PARTS.items()},
        "trigger-grants": [
            {"key": "triggerSecrets", "rule": SECRETS_RULE},
            {"key": "triggerTemplates", "rule": TEMPLATES_RULE},
        ],
    }
    data["namespace"].append(yaml.safe_load(network.cilium_policy(())))  # the template leaves it out by default
    return {f"files/{name}.yaml": HEADER + as_yaml(content) for name, content in data.items()} | {
        "Chart.yaml": HEADER + as_yaml(CHART),
        "values.yaml": HEADER + "\n".join(_defaults(Values())) + "\n",
        "values.schema.json": json.dumps(schema(), indent=2) + "\n",
    }
