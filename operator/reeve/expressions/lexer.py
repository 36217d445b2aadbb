"""This module tokenizes just enough of CEL to find where an expression ends and which names it reads."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# `callback('NAME')` is evaluated as a read of this variable, under the key NAME.
CALLBACKS = "reeveCallbacks"


# No group here is repeated possessively, since Python before 3.11.5 matches that wrongly.
def _string(quote: str) -> str:
    stop = "" if len(quote) == 3 else r"\n"
    raw = rf"(?:[bB]?[rR]|[rR][bB]){quote}(?:(?!{quote})[^{stop}\0])*{quote}"
    escaped = rf"[bB]?{quote}(?:\\.|(?!{quote})[^{stop}\\])*{quote}"
    return f"{raw}|{escaped}"


TOKEN = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "close": r"%>",
            "blank": r"\s++|//(?:(?!%>)[^\n])*",
            "string": "|".join(map(_string, ('"""', "'''", '"', "'"))),
            "unclosed": r"['\"]",
            "name": r"[A-Za-z_][A-Za-z0-9_]*+",
            "number": r"[0-9][0-9A-Za-z]*+(?:\.[0-9][0-9A-Za-z]*+)?",
            "symbol": r".",
        }.items()
    ),
    re.DOTALL,
)


class Token(NamedTuple):
    kind: str
    text: str
    start: int


def tokens(text: str, start: int = 0) -> Iterator[Token]:
    """Yield the tokens from the offset `start` on, without whitespace and comments."""
    for match in TOKEN.finditer(text, start):
        if match.lastgroup != "blank":
            yield Token(match.lastgroup or "", match.group(), match.start())
