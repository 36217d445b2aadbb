"""This module validates against JSON Schema. It fetches no `$ref`, and its patterns match in linear time."""

import json
from functools import lru_cache

import jsonschema_rs

from reeve.api.data import kind_of
from reeve.api.fault import Fault, valid_data
from reeve.api.text import clip, path_text, printable
from reeve.api.v1alpha1.status import Reason

TYPE_NAMES = {"null": "null", "array": "a list", "object": "an object", "integer": "an integer"}
ADVICE = {
    "Retrieval is disabled": "a $ref may point only inside the schema; copy what it names under $defs",
    'is not a "regex"': "a pattern must be a regular expression with no look-around or back-reference",
}


@lru_cache(maxsize=256)
def _validator(schema: bytes) -> jsonschema_rs.Validator:
    document = valid_data(json.loads(schema), "the schema", Reason.INVALID_SPEC)
    try:
        return jsonschema_rs.validator_for(document, offline=True, pattern_options=jsonschema_rs.RegexOptions())
    except jsonschema_rs.ValidationError as error:
        place = f" at {path_text('', error.instance_path)}" if error.instance_path else ""
        fault = next((advice for sign, advice in ADVICE.items() if sign in error.message), error.message)
        raise Fault(Reason.INVALID_SPEC, clip(printable(f"not a valid JSON Schema{place}: {fault}"), 400)) from None
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        raise Fault(Reason.INVALID_SPEC, clip(printable(f"not a valid JSON Schema: {error}"), 400)) from None


def clear_cache() -> None:
    _validator.cache_clear()


def check(schema: bytes) -> None:
    """Raise a Fault if the schema is not a valid JSON Schema."""
    _validator(schema)


def mismatch(schema: bytes, value: bytes, subject: str, field: str) -> str | None:
    """Return a message that says where the value violates the schema, or None if the value is valid."""
    try:
        _validator(schema).validate(json.loads(value))
    except jsonschema_rs.ValidationError as error:
        place = clip(path_text(subject, error.instance_path), 200)
        if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.Type):
            wanted = " or ".join(TYPE_NAMES.get(name, f"a {name}") for name in error.kind.types)
            return f"{place} is {kind_of(error.instance)}, but {field} wants {wanted}"
        # The library's message starts with the value, which may be long, and ends with the rule.
        detail = error.message if len(error.message) <= 300 else f"{error.message[:100]} … {error.message[-200:]}"
        return printable(f"{place} fails {field}: {detail}")
    return None
