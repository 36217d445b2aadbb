"""This module finds what is valid in a manifest, but probably does not do what its author expects."""

import ast
import sys
import warnings
from collections.abc import Iterator
from typing import Any

from reeve.api.data import Object, Path
from reeve.api.text import clip
from reeve.api.v1alpha1.mcp import UNNAMED_REVIEWERS
from reeve.api.v1alpha1.workflow_template import Schedule
from reeve.engine.workflow.graph import Graph
from reeve.engine.workflow_template.cron import differences_from_cronjob
from reeve.expressions.template import CLOSE, OPEN
from reeve.lint.evaluated import OF_RESOURCES, field_name, fields_of_kinds, is_evaluated, what_to_write
from reeve.lint.structure import Problem

SCRIPTS = {f"{step}{undo}run.script" for step in ("", "steps.", "finally.") for undo in ("", "compensate.")}
RUNS = {script.removesuffix(".script") for script in SCRIPTS}
SCHEMAS = {f"{step}{side}Schema" for step in ("", "steps.", "finally.") for side in ("input", "output")}
# The keywords of JSON Schema that hold schemas by name, and those that hold data.
NAMED_SCHEMAS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
SCHEMA_DATA = ("default", "const", "enum", "examples")
# These clouds trust a ServiceAccount by its exact name.
CLOUD_PREFIXES = ("eks.amazonaws.com/role-arn", "iam.gke.io/", "azure.workload.identity/client-id")


def notes(body: Object, graph: Graph | None) -> Iterator[Problem]:
    """Yield the notes about a manifest that has no errors. `graph` is its compiled steps, if it has any."""
    of_kinds = OF_RESOURCES.get(body["kind"]) or fields_of_kinds(graph)
    for path, value in _walk(body["spec"], ("spec",)):
        yield from _unevaluated(path, value, of_kinds)
        if isinstance(value, str) and "\r\n" in value and field_name(path) in SCRIPTS:
            yield path, "its lines end in CRLF, and a shell takes the CR as part of each command; end them in LF"
        if isinstance(value, dict) and field_name(path) in RUNS and not value.keys() & {"requirements", "image"}:
            yield from _missing_requirements(path, value.get("python") or "")
        if value == UNNAMED_REVIEWERS and field_name(path) == "approval.groups":
            yield path, "nobody is in this group, so no call can be approved; name the reviewers"
        # An MCP server fills in the defaults of its own schemas.
        if isinstance(value, dict) and field_name(path) in SCHEMAS and "mcp" not in (body["spec"].get("run") or ()):
            yield from _unused_defaults(body, path, value)
    for key in (body["spec"].get("access") or {}).get("serviceAccountAnnotations") or ():
        if key.startswith(CLOUD_PREFIXES):
            advice = "annotate a ServiceAccount of your own, and name it in access.serviceAccount"
            problem = f"a cloud trusts a ServiceAccount by name, and each attempt's has a new name; {advice}"
            yield ("spec", "access", "serviceAccountAnnotations", key), problem
    yield from _standby_with_volumes(body["spec"])
    for index, step in enumerate(body["spec"].get("finally") or ()):
        if "signal" in (step.get("wait") or ()) and not step.get("timeout"):
            problem = "nothing but its signal ends this wait, since neither a failure nor a cancel stops `finally`"
            yield ("spec", "finally", index, "wait"), f"{problem}; give the step a timeout"
    for index, schedule in enumerate(body["spec"].get("schedules", ())):
        for difference in differences_from_cronjob(Schedule.model_validate(schedule)):
            yield ("spec", "schedules", index, "cron"), difference


def _standby_with_volumes(spec: Object) -> Iterator[Problem]:
    if spec.get("standby") and (spec.get("access") or {}).get("volumes"):
        problem = "waiting pods keep access.volumes mounted, which can tie a claim's other users to their node"
        yield ("spec", "standby"), f"{problem}; remove standby unless each claim is ReadWriteMany"


def _walk(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    yield path, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _walk(item, (*path, key))


def _has_expression(value: Any) -> bool:
    return isinstance(value, str) and CLOSE in value.partition(OPEN)[2]


def _unevaluated(path: Path, value: Any, of_kinds: tuple[str, ...]) -> Iterator[Problem]:
    if _has_expression(path[-1]):
        yield path, "a key takes no expression, so it is used as it is; build the whole object in one expression"
    # A Worker's description may well show how to call the Worker.
    if _has_expression(value) and not is_evaluated(path, of_kinds) and path != ("spec", "description"):
        yield path, f"this takes no expression, so the text is used as it is; {what_to_write(path)}"


def _missing_requirements(path: Path, source: str) -> Iterator[Problem]:
    """Point out the source's unconditional imports of modules that the shipped image does not have."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(source).body
    except (SyntaxError, RecursionError, MemoryError):  # the image may have a newer Python than this command
        return
    imported = [alias.name for one in statements if isinstance(one, ast.Import) for alias in one.names]
    imported += [one.module for one in statements if isinstance(one, ast.ImportFrom) and one.module]
    if lacking := {name.partition(".")[0] for name in imported} - {*sys.stdlib_module_names, "reeve_worker"}:
        modules = clip(", ".join(sorted(lacking)), 200)
        yield (*path, "python"), f"the shipped image has no module {modules}; list the packages in run.requirements"


def _unused_defaults(body: Object, path: Path, schema: Object) -> Iterator[Problem]:
    is_own_input = path == ("spec", "inputSchema") and body["kind"] != "Worker"
    given = body["spec"].get("input") if is_own_input else None
    advice = "put the value in spec.input" if is_own_input else "have the program supply the value"
    for below in _defaults(schema, ()):
        if not (isinstance(given, dict) and below[0] == "properties" and below[1] in given):
            yield (*path, *below), f"a schema only checks data, so this default is never filled in; {advice}"


def _defaults(schema: Any, path: Path) -> Iterator[Path]:
    """Yield the path of each `default` keyword that is not null. A property that is named default is no keyword."""
    if isinstance(schema, list):
        for index, item in enumerate(schema):
            yield from _defaults(item, (*path, index))
    for keyword, value in schema.items() if isinstance(schema, dict) else ():
        if keyword == "default" and value is not None:
            yield (*path, keyword)
        elif keyword in NAMED_SCHEMAS and isinstance(value, dict):
            for name, item in value.items():
                yield from _defaults(item, (*path, keyword, name))
        elif keyword not in SCHEMA_DATA:
            yield from _defaults(value, (*path, keyword))
