"""The linter runs all the checks over a set of documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, cast

from reeve.api.data import BadData, Object, checked
from reeve.api.v1alpha1.resource import Resource
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.trigger import Trigger
from reeve.api.v1alpha1.worker import Worker
from reeve.api.v1alpha1.workflow import Workflow
from reeve.api.v1alpha1.workflow_template import WorkflowTemplate
from reeve.engine.workflow.graph import Graph, compile_graph
from reeve.expressions.evaluator import Evaluator
from reeve.lint import budgets, meaning, notes, sizes, structure
from reeve.lint.contracts import Contracts, Issue, problems_in_editable
from reeve.lint.document import Document, Finding
from reeve.lint.structure import BY_KIND, Problem


@dataclass(frozen=True)
class Sound:
    """A document that passed the checks of its structure and meaning."""

    document: Document
    # The object as the API server would store it.
    body: Object
    parsed: Resource


def lint(documents: Sequence[Document], now: datetime, evaluator: Evaluator) -> tuple[list[Finding], list[Sound]]:
    """Return all findings in file order, and the documents that are valid when taken on their own."""
    findings: list[Finding] = []
    sound = []
    for document in documents:
        findings += (
            Finding(document.file, *place[:2], "error", "a line of --- is missing before this")
            for path, place, said, severity in document.traps
            if not path and severity == "warning" and '"apiVersion" is given twice' in said
        )
        if not document.is_reeves:
            continue
        body, errors = _check_document(document, now, evaluator)
        findings += [*errors, *_traps(document, errors)]
        if not errors:
            nameless: Object = body | {"metadata": {"name": ""} | body["metadata"], "status": {}}
            sound.append(Sound(document, body, BY_KIND[body["kind"]].model.parse(nameless)))
    for one in sound:
        graph = _graph_of(one.parsed, evaluator)
        for note in notes.notes(one.body, graph):
            findings.append(one.document.finding(note[0], structure.with_location(one.body, note), "note"))
        for message, severity in _against_contracts(one.parsed, graph, _contracts(one, sound, evaluator)):
            findings.append(one.document.finding(meaning.place_of(message, one.body["spec"]), message, severity))
    return sorted(set(findings)), sound


def _graph_of(parsed: Resource, evaluator: Evaluator) -> Graph | None:
    if isinstance(parsed, WorkflowTemplate) or (isinstance(parsed, Workflow) and not parsed.spec.template):
        return compile_graph(parsed.spec, evaluator, is_complete=False)
    return None


def _check_document(document: Document, now: datetime, evaluator: Evaluator) -> tuple[Object, list[Finding]]:
    """Check one document on its own. Return its body as the API server would store it, and its errors."""
    if too_large := sizes.problem_with(document.body):
        return document.body, [document.finding((), too_large)]
    if header := list(structure.header_problems(document.body)):
        return document.body, [document.finding(*problem) for problem in header]
    kind = document.body["kind"]
    problems: list[Problem] = []
    body: Object = {"spec": {}} | structure.check_and_prune(
        document, structure.schema_of(kind), problems, document.body
    )
    problems += _not_json(body["spec"], ("spec",))
    model = cast(Any, BY_KIND[kind].model.model_fields["spec"].annotation)
    problems += structure.rule_problems(model, body["spec"], problems, ("spec",))
    errors = [document.finding(problem[0], structure.with_location(body, problem)) for problem in problems]
    errors += (document.finding(*problem) for problem in structure.metadata_problems(kind, body.get("metadata")))
    rest = body
    for path, _ in problems:
        rest = meaning.with_stand_in(rest, path) or rest
    if isinstance(rest["spec"], dict) and not _not_json(rest["spec"], ()):
        errors += (document.finding(*problem) for problem in meaning.problems(rest, now, evaluator))
    return body, errors


def _not_json(value: Any, path: tuple[str | int, ...]) -> list[Problem]:
    if isinstance(value, dict | list):
        members = value.items() if isinstance(value, dict) else enumerate(value)
        return [problem for key, item in members for problem in _not_json(item, (*path, key))]
    try:
        checked(value, "this")
    except BadData as error:
        return [(path, str(error))]
    return []


def _traps(document: Document, errors: list[Finding]) -> Iterator[Finding]:
    """Yield the document's warnings and notes about how it was read, except those that an error already explains."""
    explained = {error.line for error in errors if "YAML reads" in error.message}
    for path, place, message, severity in document.traps:
        # Warn about a scalar's type only in free-form data. Elsewhere the field's own type catches a mistake.
        if place.line not in explained and path[:1] != ("status",) and (_is_data(path) or "YAML reads" not in message):
            yield Finding(document.file, place.line, place.column, severity, message)


def _is_data(path: tuple[str | int, ...]) -> bool:
    return not {
        "input",
        "output",
        "forEach",
        "data",
        "body",
        "query",
        "enum",
        "const",
        "required",
        "properties",
        "env",
    }.isdisjoint(path)


def _contracts(of: Sound, sound: Sequence[Sound], evaluator: Evaluator) -> Contracts:
    """Return the Workers and templates that a document can call. If two share a name, the one in its file wins."""
    places = {"", of.parsed.metadata.namespace}
    near = (one for one in sound if one.parsed.metadata.namespace in places or places == {""})
    found = [one.parsed for one in sorted(near, key=lambda one: one.document.file == of.document.file)]
    return Contracts(
        {one.metadata.name: one.spec for one in found if isinstance(one, Worker)},
        {one.metadata.name: one.spec for one in found if isinstance(one, WorkflowTemplate)},
        evaluator,
    )


def _against_contracts(parsed: Resource, graph: Graph | None, contracts: Contracts) -> Iterator[Issue]:
    yield from budgets.unpriced_models(parsed, contracts)
    if isinstance(parsed, Worker):
        yield from problems_in_editable(parsed.spec.approval, parsed.spec.input_schema)
    elif isinstance(parsed, Task):
        yield from contracts.problems_in_call(parsed.spec.worker, None, parsed.spec.input_value, evaluated=False)
    elif isinstance(parsed, Trigger):
        given = parsed.spec.input.value if parsed.spec.input else "<% body %>"
        yield from contracts.problems_in_call(None, parsed.spec.template, given, evaluated=True)
    elif isinstance(parsed, Workflow) and parsed.spec.template:
        given = parsed.spec.input.value if parsed.spec.input else {}
        yield from contracts.problems_in_call(None, parsed.spec.template, given, evaluated=False)
    elif isinstance(parsed, Workflow | WorkflowTemplate) and graph:
        yield from contracts.problems_in_graph(
            graph, parsed.spec.input_schema, has_all_input=isinstance(parsed, Workflow)
        )
