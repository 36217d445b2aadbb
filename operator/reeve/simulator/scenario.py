"""A scenario tells `reeve simulate` what the workers return, what people decide and send, and what to expect."""

import hashlib
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainValidator, ValidationError

from reeve.api.data import BadData, Path, Payload, as_text, checked
from reeve.api.files import FileValue, is_file_name
from reeve.api.schema.base import Spec, at_least_one, not_with, only_with, wire_name
from reeve.api.schema.fields import Duration
from reeve.api.text import path_text, suggestion
from reeve.api.v1alpha1.budget import Cost
from reeve.api.v1alpha1.resource import plain_words
from reeve.api.v1alpha1.status import Phase


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _with_files(value: Any) -> Any:
    """Return the data with a file value for each `{$file: NAME}` or `{$directory: NAME}`.

    An optional `content` decides the digest and the size. By default it is the name, so that files differ.
    """
    if isinstance(value, list):
        return [_with_files(item) for item in value]
    if not isinstance(value, dict):
        return value
    if (key := next((key for key in ("$file", "$directory") if key in value), None)) is None:
        return {name: _with_files(item) for name, item in value.items()}
    if not is_file_name(value[key]) or value.keys() - {key, "content"}:
        raise ValueError(f"write {{{key}: NAME}} or {{{key}: NAME, content: TEXT}}, with no / in the name")
    content = as_text(value.get("content", value[key])).encode()
    digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
    return FileValue(digest, value[key], len(content), 1 if key == "$directory" else None).to_json()


# A null is not the same as no value at all.
Input = Annotated[Payload | None, PlainValidator(lambda value: Payload.of(_with_files(value)))]


class ScriptedResult(Spec):
    """What one attempt returns or fails with, how long it takes, and what it spends."""

    output: Input = None
    error: str | None = None
    exit_code: Annotated[int, Field(ge=1, le=255)] | None = None
    takes: Duration = "1s"
    tokens: Annotated[int, Field(ge=0)] | None = None
    cost: Cost | None = None

    rules = (not_with("output", "error"), only_with("exit_code", "error"))


class ScriptedDecision(Spec):
    """The reviewers' answer to one request. Ignore leaves the request unanswered."""

    decision: Literal["Approve", "Reject", "Revise", "Ignore"]
    comment: str | None = None
    # The fields of the input that the reviewers correct.
    set: dict[str, Any] | None = None


class ScriptedSignal(Spec):
    """A signal for a step that waits for one."""

    data: Input = None


class Expectation(Spec):
    """How the Workflow should end. Only the fields that are set are compared."""

    phase: Phase | None = None
    reason: str | None = None
    output: Input = None
    steps: dict[str, Phase] | None = None

    rules = (at_least_one("phase", "reason", "output", "steps"),)


ScriptedResults = Annotated[tuple[ScriptedResult, ...], Field(min_length=1), BeforeValidator(_listed)]
ScriptedSignals = Annotated[tuple[ScriptedSignal, ...], BeforeValidator(_listed)]
ScriptedDecisions = Annotated[
    tuple[
        Annotated[ScriptedDecision, BeforeValidator(lambda one: {"decision": one} if isinstance(one, str) else one)],
        ...,
    ],
    Field(min_length=1),
    BeforeValidator(_listed),
]


class Scenario(Spec):
    """A scenario file. The entries of a list are used in turn, and the last entry repeats."""

    input: Input = None
    # The key is a step, an item as `step/2`, a compensation as `step/undo`, or a Worker.
    results: dict[str, ScriptedResults] = Field(default_factory=dict)
    # The key is a step.
    decisions: dict[str, ScriptedDecisions] = Field(default_factory=dict)
    # The key is a step. Its signals are all sent, in this order, when it begins to wait.
    signals: dict[str, ScriptedSignals] = Field(default_factory=dict)
    expect: Expectation | None = None


def problems(written: Any) -> Iterator[tuple[Path, str]]:
    """Yield the path and the message of each error in a scenario file."""
    try:
        Scenario.model_validate(checked(written, "the scenario"))
    except BadData as error:
        yield (), str(error)
    except ValidationError as error:
        known = [
            wire_name(name)
            for model in (Scenario, ScriptedResult, ScriptedDecision, ScriptedSignal, Expectation)
            for name in model.model_fields
        ]
        for one in error.errors():
            path, said = _as_written(written, one["loc"]), plain_words(one)
            if one["type"] == "extra_forbidden":
                advice = "; an output goes under `output`" if path[0] == "results" else ""
                advice = "; a signal's data goes under `data`" if path[0] == "signals" else advice
                said = f"unknown field{suggestion(str(path[-1]), known) or advice}"
            if one["type"] != "too_short" or not one["input"]:
                yield path, f"{path_text('', path) or 'the scenario'}: {said}"


def _as_written(written: Any, path: Path) -> Path:
    """Return the path without its list index, if the user wrote a single entry in place of a list."""
    is_listed = len(path) < 3 or path[2] != 0 or isinstance(written[path[0]][path[1]], list)
    return path if is_listed else (*path[:2], *path[3:])
