"""Makes a form's fields from a JSON Schema, and reads what was entered in them.

A control's name is `ENCODING:KEY`, where the encoding is `text` or `json`, or `whole:` for a value that has no fields.
The script sends only the controls that were changed, so what a person did not touch cannot be altered on its way.
The form is only a help: the schema itself is checked afterwards.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from reeve.api import data, files
from reeve.api.data import BadData, Object
from reeve.api.text import clip, path_text, quote
from reeve.client.errors import InvalidArgument
from reeve.web.views import values

UNSET: Any = object()
LONGEST_LINE = 40
WHOLE = "whole:"


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    # One of line, text, number, choice, json, file and files.
    widget: str
    text: str = ""
    description: str | None = None
    is_required: bool = False
    is_unset: bool = False
    # True if `text` must be sent even if it is not changed, because nothing else would supply it.
    is_suggested: bool = False
    # Each is a value as JSON, and its label.
    choices: tuple[tuple[str, str], ...] = ()


def fields_for(
    schema: Any, given: Any = None, only: Iterable[str] | None = None, *, may_upload: bool = True
) -> list[Field]:
    """Return a field for each key that the schema or the given value has, or for `only` those keys."""
    top = _resolved(schema, schema)
    properties, required = _as(dict, top.get("properties")), _as(list, top.get("required"))
    present = _as(dict, given)
    # Kubernetes sorts an object's keys, but keeps the order of `required`.
    keys = list(dict.fromkeys(only if only is not None else (*map(str, required), *properties, *present)))
    if only is None and (not keys or not isinstance(given, dict | None) or any(map(_needs_escapes, keys))):
        text = values.pretty({} if given is None else given)
        return [Field(WHOLE, "Data", "json", text, _as(str, top.get("description")), is_suggested=True)]
    fields = []
    for key in keys:
        own = _resolved(properties.get(key), schema)
        is_suggested = only is None and key not in present and "default" in own
        value = own["default"] if is_suggested else present.get(key, UNSET)
        field = _field(key, own, value, _widget(own, schema, value, may_upload=may_upload))
        fields.append(replace(field, is_required=key in required, is_suggested=is_suggested, is_unset=value is UNSET))
    return fields


def _as(kind: type, value: Any) -> Any:
    """Return the value if it has this type, and otherwise an empty one. A schema may be invalid."""
    return value if isinstance(value, kind) else kind()


def _needs_escapes(text: str) -> bool:
    return bool(values.HIDDEN.search(text))


def _resolved(schema: Any, root: Any) -> Object:
    """Return the schema with a reference to $defs followed, and with the alternative of null left out."""
    found: Object = _as(dict, schema)
    alternatives = [one for one in _as(list, found.get("anyOf")) if one != {"type": "null"}]
    found = _as(dict, alternatives[0]) | found if len(alternatives) == 1 else found
    definitions = _as(dict, _as(dict, root).get("$defs"))
    referred: Object = _as(dict, definitions.get(_as(str, found.get("$ref")).removeprefix("#/$defs/")))
    return referred | found


def _is_file(schema: Object) -> bool:
    return files.FILE_KEY in (*_as(list, schema.get("required")), *_as(dict, schema.get("properties")))


def _field(key: str, schema: Object, value: Any, widget: str) -> Field:
    text = "" if value is UNSET else value if widget in ("line", "text") else values.pretty(value)
    options = [*(_as(list, schema.get("enum")) or (True, False)), *(() if value is UNSET else (value,))]
    choices = tuple({values.pretty(one): clip(data.as_text(one), 200) for one in options if widget == "choice"}.items())
    name = f"{'text' if widget in ('line', 'text') else 'json'}:{key}"
    label, description = _as(str, schema.get("title")) or key, _as(str, schema.get("description"))
    return Field(name, label, widget, text, description, choices=choices)


def _widget(schema: Object, root: Any, value: Any, *, may_upload: bool) -> str:
    types = [one for one in _as(list, schema.get("type")) or [schema.get("type")] if one not in (None, "null")]
    of_value = {str: "string", bool: "boolean", int: "number", float: "number"}.get(type(value))
    kind = types[0] if len(types) == 1 else None if types else of_value
    if may_upload and (_is_file(schema) or files.is_file_value(value)):
        return "file"
    if may_upload and _is_file(_resolved(schema.get("items"), root)):
        return "files"
    if _as(list, schema.get("enum")) or kind == "boolean":
        return "choice"
    if kind in ("number", "integer"):
        return "number"
    if kind != "string" or not (value is UNSET or (isinstance(value, str) and not _needs_escapes(value))):
        return "json"
    is_short = value is not UNSET and len(value) <= LONGEST_LINE and "\n" not in value
    return "line" if is_short else "text"


def entered(controls: Mapping[str, str]) -> Any:
    """Return the value that a form's controls stand for, or raise `InvalidArgument`."""
    found = {}
    try:
        for name, text in controls.items():
            encoding, _, key = name.partition(":")
            if name == WHOLE:
                return data.decode(text, "the data")
            if encoding == "json" and not text.strip():
                raise BadData(f"{quote(key)} is empty; enter a value, or null")
            found[key] = data.decode(text, path_text("", [key])) if encoding == "json" else text
        return data.checked(found, "the data")
    except BadData as error:
        raise InvalidArgument(str(error)) from None
