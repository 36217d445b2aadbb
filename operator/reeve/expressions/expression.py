"""This module parses one CEL expression, to find the paths that it reads without evaluating it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from reeve.api.data import Path, kind_of
from reeve.api.fault import Fault
from reeve.api.text import clip, path_text, printable, quote, suggestion
from reeve.api.v1alpha1.status import Reason
from reeve.expressions.evaluator import Evaluator
from reeve.expressions.lexer import CALLBACKS, Token, tokens

Scope = Mapping[str, Any]
END = Token("end", "", -1)


@dataclass(frozen=True)
class Expression:
    """The source between one `<%` and its `%>`."""

    source: str
    # Each variable, with the constant keys after it: steps.a.output[i].b reads ("steps", "a", "output").
    reads: tuple[Path, ...]
    # True if the source is a single path. That is looked up without CEL, which is faster and keeps any string intact.
    plain: bool
    # What CEL is given: the source, with each callback() replaced.
    code: str

    @classmethod
    def parse(cls, source: str) -> "Expression":
        code = _with_callbacks_as_reads(source)
        found = list(tokens(code))
        padded = [*found, END, END, END]
        reads = [
            _path(padded, index)
            for index, token in enumerate(found)
            if token.kind == "name" and padded[index - 1].text != "." and not _after_optional(padded, index)
        ]
        plain = bool(reads) and found[0].kind == "name" and reads[0][1] == len(found)
        plain = plain and all(token.text != "?" for token in found)
        return cls(source.strip(), tuple(path for path, _ in reads), plain, code.strip())

    def comparisons(self) -> Iterator[tuple[Path, str]]:
        """Yield (path, string) for each comparison of a path with a literal string, by ==, != or `in [...]`."""
        found = [*tokens(self.source), END, END, END, END]
        for start, token in enumerate(found):
            if token.kind != "name" or found[start - 1].text == ".":
                continue
            path, end = _path(found, start)
            others: list[Token] = []
            if _is_equality(found[end : end + 2]) and found[end + 3].text not in (".", "+", "["):
                others = [found[end + 2]]
            elif start >= 3 and _is_equality(found[start - 2 : start]) and found[start - 4].text != "+":
                others = [found[start - 3]] if found[end].text not in (".", "+", "[") else []
            elif (found[end].text, found[end + 1].text) == ("in", "["):
                listed = list(takewhile(lambda one: one.text != "]", found[end + 2 :]))
                others = listed[::2] if all(one.text == "," for one in listed[1::2]) else []
            yield from ((path, literal) for other in others if isinstance(literal := _literal(other), str))

    def __str__(self) -> str:
        return f"<% {printable(clip(' '.join(self.source.split()), 120))} %>"

    def check(self, names: tuple[str, ...], evaluator: Evaluator) -> None:
        """Raise a Fault if the expression does not compile with only the variables in `names`."""
        if not (self.plain and self.reads[0][0] in names):
            evaluator.check_expression(self.code, names)

    def evaluate(self, scope: Scope, evaluator: Evaluator) -> Any:
        if self.plain and self.reads[0][0] in scope:
            return _look_up(scope, self.reads[0])
        return evaluator.evaluate(self.code, only(scope, self.reads)).value


def _with_callbacks_as_reads(source: str) -> str:
    found = [*tokens(source), END, END, END] if "callback" in source else []
    for at in reversed(range(len(found) - 3)):
        name, opening, step, closing = found[at : at + 4]
        if (name.text, opening.text) == ("callback", "(") and found[at - 1].text != ".":
            if closing.text != ")" or not isinstance(_literal(step), str):
                raise Fault(
                    Reason.INVALID_SPEC, "callback() takes the name of a step in quotes, as in callback('done')"
                )
            source = f"{source[: name.start]}{CALLBACKS}[{step.text}]{source[closing.start + 1 :]}"
    return source


def _is_equality(pair: Sequence[Token]) -> bool:
    return "".join(token.text for token in pair) in ("==", "!=")


def _after_optional(found: Sequence[Token], index: int) -> bool:
    return found[index - 1].text == "?" and found[index - 2].text == "."


def _path(found: Sequence[Token], start: int) -> tuple[Path, int]:
    """Return the path that starts at the token `start`, and the index of the token after the path."""
    path: list[str | int] = [found[start].text]
    at = start + 1
    while found[at].text in (".", "["):
        key_at = at + 1 + (found[at + 1].text == "?")
        key, after = found[key_at], found[key_at + 1]
        if found[at].text == "." and key.kind == "name" and after.text != "(":
            path.append(key.text)
            at = key_at + 1
        elif found[at].text == "[" and after.text == "]" and (literal := _literal(key)) is not None:
            path.append(literal)
            at = key_at + 2
        else:
            break
    return tuple(path), at


def _literal(token: Token) -> str | int | None:
    if token.kind == "number" and token.text.isdigit() and len(token.text) < 10:
        return int(token.text)
    simple = token.kind == "string" and token.text[0] in "'\"" and token.text.count(token.text[0]) == 2
    return token.text[1:-1] if simple and "\\" not in token.text else None


def _look_up(scope: Scope, path: Path) -> Any:
    value: Any = scope
    for depth, key in enumerate(path):
        is_field = isinstance(key, str) and isinstance(value, dict) and key in value
        if not (is_field or (isinstance(key, int) and isinstance(value, list) and key < len(value))):
            raise Fault(Reason.EXPRESSION_ERROR, f"{path_text('', path[:depth])} {_lacks(value, key)}")
        value = value[key]
    return value


def _lacks(value: Any, key: str | int) -> str:
    if isinstance(key, int):
        return f"has no item {key}: it is " + (f"a list of {len(value)}" if isinstance(value, list) else kind_of(value))
    if not isinstance(value, dict):
        return f"has no field {quote(key)}: it is {kind_of(value)}"
    return f"has no field {quote(key)}" + (suggestion(key, value) or "; test for it with has()")


def only(value: Any, paths: Sequence[Path]) -> Any:
    """Return the part of a value that the paths reach, so that the rest is not copied for every evaluation."""
    if not isinstance(value, dict) or not all(paths):
        return value
    below: dict[str | int, list[Path]] = {}
    for path in paths:
        below.setdefault(path[0], []).append(path[1:])
    return {key: only(value[key], rests) for key, rests in below.items() if key in value}
