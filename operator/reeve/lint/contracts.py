"""Checks that steps fit the schemas of the Workers and templates in the linted files.

A step's input must match the input schema of what it calls, and an expression may read only fields that exist.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from reeve.api.data import Path, Payload, value_of
from reeve.api.fault import Fault
from reeve.api.text import path_text, quote, suggestion
from reeve.api.v1alpha1.gates import InputGate
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.worker import WorkerSpec
from reeve.api.v1alpha1.workflow_template import TemplateSpec
from reeve.engine.formulas import Formula
from reeve.engine.kinds import workers_of_step
from reeve.engine.kinds.interface import OPEN_ENDED, Definitions
from reeve.engine.workflow.from_template import with_defaults
from reeve.engine.workflow.graph import Graph, Node
from reeve.expressions.evaluator import Evaluator
from reeve.expressions.template import OPEN
from reeve.lint.document import Severity

Issue = tuple[str, Severity]
# A schema with one of these keywords may have fields that `properties` does not list, so reads of it are not checked.
OTHERWISE_DESCRIBED = ("$ref", "allOf", "anyOf", "oneOf", "patternProperties", "if")


@dataclass(frozen=True)
class Contracts:
    """Checks calls and reads against the Workers and templates that were found in the files."""

    workers: Mapping[str, WorkerSpec]
    templates: Mapping[str, TemplateSpec]
    evaluator: Evaluator

    def problems_in_graph(self, graph: Graph, input_schema: Payload | None, *, has_all_input: bool) -> Iterator[Issue]:
        """Yield the problems in every step's input and reads, and in the Workflow's output.

        If `has_all_input`, reads of `input` are checked against the input itself, and otherwise against `input_schema`.
        """
        outputs = {name: self._output_schema(node) for name, node in graph.nodes.items()}
        given = _schema_of_value(graph.input) if has_all_input else value_of(input_schema)
        for node in graph.nodes.values():
            found = [*self._check_step(node)]
            found += (remark for formula in node.formulas for remark in _check_reads(formula, given, outputs))
            undoing = _check_reads(node.undo_input, given, outputs) if node.undo_input else ()
            found += ((f"compensate: {message}", severity) for message, severity in undoing)
            yield from ((f"step {quote(node.name)}: {message}", severity) for message, severity in found)
        yield from _check_reads(graph.output, given, outputs)

    def problems_in_call(
        self, worker: str | None, template: str | None, given: Any, *, evaluated: bool
    ) -> Iterator[Issue]:
        """Yield the problems in calling the Worker or template with the input `given`.

        If `evaluated` is true and the input holds expressions, only its top-level keys can be checked.
        """
        name, known = (worker, self.workers) if worker else (template, self.templates)
        if name is None or name not in known:
            yield from _misspelt("worker" if worker else "template", name, known)
            return
        if template and isinstance(given, dict):
            given = value_of(with_defaults(self.templates[template].input, Payload.of(given)))
        schema = known[name].input_schema
        if evaluated and OPEN.encode() in Payload.of(given).raw:
            yield from _check_keys(given, value_of(schema), name)
            return
        try:
            self.evaluator.validate(schema, Payload.of(given), "input", Reason.INVALID_INPUT)
        except Fault as fault:
            yield f"{fault.message} (of {quote(name)})", "error"

    def _check_step(self, node: Node) -> Iterator[Issue]:
        step = node.step
        yield from self.problems_in_call(
            step.worker, step.template, step.input.value if step.input else {}, evaluated=True
        )
        for field, name in workers_of_step(step):
            yield from () if field in ("worker", "compensate.worker") else _misspelt(field, name, self.workers)
        if step.approval and step.worker and step.worker in self.workers:
            yield from problems_in_editable(step.approval, self.workers[step.worker].input_schema)
        if undo := step.compensate:
            remarks = self.problems_in_call(undo.worker, None, undo.input.value if undo.input else {}, evaluated=True)
            yield from ((f"compensate: {message}", severity) for message, severity in remarks)

    def _output_schema(self, node: Node) -> Any:
        schema = node.kind.output_schema(node.step, Definitions(self.workers, self.templates))
        if node.step.batch_size:  # the schema is that of one batch, whose items the step's output has too
            schema = schema.get("items") if isinstance(schema, dict) else None
        return {"type": "array", "items": schema} if node.for_each else schema


def problems_in_editable(gate: InputGate | None, input_schema: Payload | None) -> Iterator[Issue]:
    """Yield a warning for each editable field that the Worker's schema does not list."""
    known = (value_of(input_schema) or {}).get("properties")
    if not (gate and isinstance(known, dict)):
        return
    for field in gate.editable or ():
        if field not in known:
            yield f"approval.editable: inputSchema has no field {quote(field)}{suggestion(field, known)}", "warning"


def _misspelt(field: str, name: str | None, known: Mapping[str, object]) -> Iterator[Issue]:
    """Yield a warning if the name is close to a known name. Any other unknown name may exist in the cluster."""
    if name and name not in known and (close := get_close_matches(name, list(known), n=1, cutoff=0.85)):
        yield f"{field}: {quote(name)} is not in these files; did you mean {quote(close[0])}?", "warning"


def _schema_of_value(value: Any) -> Any:
    """Return a schema that lists exactly the keys that the value has, at every depth."""
    if not isinstance(value, dict):
        return None
    return {"properties": {key: _schema_of_value(item) for key, item in value.items()}}


def _check_keys(given: Any, schema: Any, name: str) -> Iterator[Issue]:
    if not (isinstance(given, dict) and isinstance(schema, dict)):
        return
    for key in schema.get("required", ()):
        if key not in given:
            close = next((other for other in given if suggestion(other, [key])), None)
            advice = f"; is {quote(close)} meant to be it?" if close else ""
            yield f"input lacks {quote(key)}, which {quote(name)} requires{advice}", "error"
    for key in given if schema.get("additionalProperties") is False and "patternProperties" not in schema else ():
        if key not in schema.get("properties", ()):
            advice = suggestion(key, schema.get("properties", ()))
            yield f"{path_text('input', [key])}: {quote(name)} takes no such field{advice}", "error"


def _check_reads(formula: Formula, given: Any, outputs: Mapping[str, Any]) -> Iterator[Issue]:
    """Yield a problem for each read of a field that the schemas lack. Expressions that test for a field are skipped."""
    for place, expression in formula.template.expressions():
        if any(guard in expression.source for guard in ("has(", ".?", "[?", " in ")):
            continue
        for path in expression.reads:
            is_output = path[0] == "steps" and path[2:3] == ("output",)
            schema = outputs.get(str(path[1]).replace("_", "-")) if is_output else given if path[0] == "input" else None
            if remark := _check_path(path, 3 if is_output else 1, schema):
                yield f"{place}: {remark[0]}", remark[1]


def _check_path(path: Path, start: int, schema: Any) -> Issue | None:
    """Follow the path from position `start` through the schema, and return the first problem, if any."""
    for depth in range(start, len(path)):
        if not isinstance(schema, dict) or any(word in schema for word in OTHERWISE_DESCRIBED):
            return None
        key, so_far = path[depth], path_text("", path[:depth])
        if isinstance(key, int):
            schema = schema.get("items")
        elif schema.get("type") in ("array", "string", "integer", "number", "boolean"):
            return f"{so_far} is of type {schema['type']}, so it has no field {quote(key)}", "error"
        elif "properties" in schema and key not in (*schema["properties"], *schema.get("required", ())):
            if isinstance(more := schema.get("additionalProperties"), dict) or more is True:
                return None
            if schema.get(OPEN_ENDED) and not get_close_matches(key, schema["properties"], cutoff=0.75):
                return None
            advice = suggestion(key, schema["properties"]) or f"; it has {', '.join(schema['properties']) or 'none'}"
            return f"{so_far} has no field {quote(key)}{advice}", "error" if more is False else "warning"
        else:
            schema = schema.get("properties", {}).get(key)
    return None
