"""These are the functions that Reeve adds to CEL. Each raises ValueError with a message for the expression's author."""

from collections.abc import Callable, Sequence
from typing import Any

from cel_expr_python import cel

from reeve.api.data import checked, decode, encode, kind_of

LONGEST_RANGE = 1_000_000
ANY, INT, TEXT = cel.Type.DYN, cel.Type.INT, cel.Type.STRING


def holds_nul(value: Any) -> bool:
    """True if any string in the value has a NUL character, at which the CEL library would cut it."""
    if isinstance(value, dict):
        return any(map(holds_nul, (*value, *value.values())))
    return any(map(holds_nul, value)) if isinstance(value, list) else isinstance(value, str) and "\0" in value


def _range(*bounds: int) -> list[int]:
    if bounds[2:] == (0,):
        raise ValueError("range() cannot go in steps of 0")
    if range(*bounds)[LONGEST_RANGE:]:
        raise ValueError(f"range() would give more than {LONGEST_RANGE:,} numbers")
    return list(range(*bounds))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _sum(values: Sequence[Any]) -> Any:
    for index, value in enumerate(values):
        if not _is_number(value):
            raise ValueError(f"sum() takes a list of numbers, but item {index} is {kind_of(value)}")
    checked(total := sum(values), "the sum")
    return total


def _extreme(choose: Callable[[Sequence[Any]], Any]) -> Callable[..., Any]:
    def function(*arguments: Any) -> Any:
        values = arguments[0] if len(arguments) == 1 else arguments
        if not values:
            raise ValueError(f"{choose.__name__}() of an empty list has no value; test size() first")
        if not (all(map(_is_number, values)) or all(isinstance(value, str) for value in values)):
            raise ValueError(f"{choose.__name__}() compares numbers with numbers, or strings with strings")
        return choose(values)

    return function


def _from_json(text: str) -> Any:
    if holds_nul(value := decode(text, "the argument of fromJSON()")):
        raise ValueError("the argument of fromJSON() holds a NUL character, which CEL would cut")
    return value


def declarations(as_json: Callable[[Any], Any]) -> list[cel.FunctionDecl]:
    """Return the functions. `as_json` turns CEL's times and durations into the text that a result would have."""
    any_list = cel.Type.List(ANY)
    table: dict[str, tuple[Callable[..., Any], cel.Type, list[list[cel.Type]]]] = {
        "range": (_range, cel.Type.List(INT), [[INT], [INT, INT], [INT, INT, INT]]),
        "sum": (_sum, ANY, [[any_list]]),
        "min": (_extreme(min), ANY, [[any_list], [ANY, ANY]]),
        "max": (_extreme(max), ANY, [[any_list], [ANY, ANY]]),
        "fromJSON": (_from_json, ANY, [[TEXT]]),
        "toJSON": (lambda value: encode(checked(as_json(value), "the argument of toJSON()")), TEXT, [[ANY]]),
    }
    return [
        cel.FunctionDecl(name, [cel.Overload(f"{name}_{len(form)}", result, form, False, function) for form in forms])
        for name, (function, result, forms) in table.items()
    ]
