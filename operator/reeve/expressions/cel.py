"""This module wraps the CEL library, and corrects three of its behaviors.

The library returns errors as values, cuts strings at a NUL character, and iterates over maps in an order that differs
between processes. Here an error or a NUL raises a Fault, and map() and filter() go by sorted key.
"""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import Any

from cel_expr_python import cel
from cel_expr_python.ext import ext_bindings, ext_encoders, ext_lists, ext_math, ext_optional, ext_strings

from reeve.api import limits
from reeve.api.data import Payload
from reeve.api.fault import Fault, too_large, valid_data
from reeve.api.schema.fields import time_text
from reeve.api.text import clip, printable, quote, suggestion
from reeve.api.v1alpha1.status import Reason
from reeve.expressions.functions import declarations, holds_nul
from reeve.expressions.lexer import CALLBACKS, Token, tokens

IN_ORDER = "reeveInOrder"
ORDER_MATTERS = ("map", "filter")
# The functions to suggest for one that is unknown.
FUNCTIONS = (
    *("range", "sum", "min", "max", "fromJSON", "toJSON", "callback", "size", "has", "int", "double", "string"),
    *("duration", "timestamp", "map", "filter", "all", "exists", "contains", "startsWith", "endsWith", "matches"),
    *("split", "join", "replace", "trim", "lowerAscii", "upperAscii", "substring", "slice", "flatten", "sort"),
)
MIXED_BRANCHES = re.compile(r"'_\?_:_' applied to '\((bool|dyn),")
ADVICE = {
    "Iteration budget exceeded": "its loops reach 10,000 iterations; move this work into a step",
    "Unimplemented type": "it gives a value that JSON cannot hold; end an optional with .orValue(…)",
    "returned a result with an exception set": "it passes on an optional; end the optional with .orValue(…)",
}


def _fault(message: str) -> Fault:
    return Fault(Reason.EXPRESSION_ERROR, clip(printable(message), 400))


def _sorted_keys(members: Mapping[Any, Any]) -> list[Any]:
    if holds_nul(keys := list(members)):
        raise ValueError("a key holds a NUL character")
    return sorted(keys, key=lambda key: (type(key).__name__, key))


@lru_cache(maxsize=32)
def _environment(names: tuple[str, ...]) -> cel.Env:
    any_map, any_list = cel.Type.Map(cel.Type.DYN, cel.Type.DYN), cel.Type.List(cel.Type.DYN)
    sorted_keys = cel.FunctionDecl(IN_ORDER, [cel.Overload(IN_ORDER, any_list, [any_map], False, _sorted_keys)])
    extensions = [
        ext_bindings.ExtBindings(),
        ext_encoders.ExtEncoders(),
        ext_lists.ExtLists(),
        ext_math.ExtMath(),
        ext_optional.ExtOptional(),
        ext_strings.ExtStrings(),
        cel.CelExtension("reeve", [sorted_keys, *declarations(_as_json)]),
    ]
    return cel.NewEnv(variables=dict.fromkeys(names, cel.Type.DYN), extensions=extensions)


def _in_key_order(source: str) -> str:
    """Rewrite the source so that map() and filter() iterate over a map by sorted key.

    The library's own order differs between processes.
    """
    found = list(tokens(source))
    edits: list[tuple[int, str]] = []
    for index in range(1, len(found) - 2):
        if found[index].text == "." and found[index + 1].text in ORDER_MATTERS and found[index + 2].text == "(":
            start = found[_receiver_start(found, index)].start
            ordered = f"), type({IN_ORDER}_) == map ? dyn({IN_ORDER}({IN_ORDER}_)) : {IN_ORDER}_)"
            edits += [(start, f"cel.bind({IN_ORDER}_, dyn("), (found[index].start, ordered)]
    for at, text in sorted(edits, key=lambda edit: edit[0], reverse=True):
        source = source[:at] + text + source[at:]
    return source


def _receiver_start(found: list[Token], dot: int) -> int:
    """Return the index of the token at which the operand before a dot begins."""
    depth, at = 0, dot
    while at > 0:
        token = found[at - 1]
        optional = token.text == "?" and at > 1 and found[at - 2].text == "."
        in_operand = (token.kind in ("name", "string", "number") and token.text != "in") or token.text == "."
        depth += (token.text in (")", "]", "}")) - (token.text in ("(", "[", "{"))
        if depth < 0 or (depth == 0 and not (in_operand or optional or token.text in ("(", "[", "{"))):
            break
        at -= 1
    return at


def _error_messages(error: Exception) -> list[str]:
    text = str(error).removesuffix(" [INVALID_ARGUMENT]")
    return re.findall(r"ERROR: <input>:-?\d+:-?\d+: (.*)", text) or [text]


def check(source: str, names: tuple[str, ...]) -> None:
    """Raise a Fault if the source does not compile with only the variables in `names`."""
    try:
        _environment(names).compile(source)
    except RuntimeError as error:
        # The checker refuses `ok ? 1 : null`, which is good JSON.
        messages = [text for text in _error_messages(error) if not MIXED_BRANCHES.search(text)]
        if not messages:
            return
        if unknown := re.match(r"undeclared reference to '([^']*)'", messages[0]):
            raise _fault(_unknown_name(unknown[1].partition(".")[0] or unknown[1], source, names)) from None
        raise _fault(messages[0]) from None


def _unknown_name(name: str, source: str, names: tuple[str, ...]) -> str:
    if name == CALLBACKS:
        return "callback() is not known here; call it in the input of a Workflow's step, and pass the URL on"
    variables = [variable for variable in names if variable != CALLBACKS]
    advice = suggestion(name, variables) or f"; this field can read {', '.join(variables)}"
    texts = [token.text for token in tokens(source)]
    if (name, "(") in pairwise(texts):
        if name in FUNCTIONS:
            return f"{name}() is not called like this; the reference of expressions shows its arguments"
        advice = suggestion(name, FUNCTIONS) or "; the reference of expressions lists them all"
        return f"there is no function {quote(name)}{advice}"
    return f"{quote(name)} is not known here{advice}"


@lru_cache(maxsize=1024)
def _program(source: str, names: tuple[str, ...]) -> cel.Expression:
    return _environment(names).compile(_in_key_order(source), disable_check=True)


def clear_cache() -> None:
    _program.cache_clear()


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if isinstance(value, timedelta):
        return f"{value.total_seconds():f}".rstrip("0").rstrip(".") + "s"
    return time_text(value) if isinstance(value, datetime) else value


def _explained(message: str, whole_error: str) -> Fault:
    return _fault(next((advice for sign, advice in ADVICE.items() if sign in whole_error), message))


def evaluate(source: str, variables: Mapping[str, Any]) -> bytes:
    """Return the expression's result as canonical JSON, or raise a Fault."""
    if holds_nul(variables):
        raise _fault("it reads a string with a NUL character, which CEL would cut; only a plain path can pass one on")
    try:
        result = _program(source, tuple(sorted(variables))).eval(data=variables)
        value = result.plain_value()
    except (RuntimeError, ValueError, OverflowError) as error:
        raise _explained(_error_messages(error)[0], str(error)) from None
    if result.type() == cel.Type.ERROR:
        raise _explained(re.sub(r"^[A-Z_]+: ", "", str(value)), str(value))
    raw = Payload.of(valid_data(_as_json(value), "the result", Reason.EXPRESSION_ERROR)).raw
    if len(raw) > limits.EXPRESSION_BYTES:
        raise too_large("the result", len(raw), limits.EXPRESSION_BYTES)
    return raw
