"""These functions format text for people, and make users' text safe for a terminal or a log."""

import difflib
import json
import re
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

MESSAGE_LENGTH = 1000


def printable(text: str) -> str:
    """Return the text on one line, with control and direction characters escaped."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def clip(text: str, length: int = MESSAGE_LENGTH) -> str:
    """Shorten the text to at most `length` characters, ending with … if it was cut."""
    return text if len(text) <= length else text[: length - 1] + "…"


def quote(text: str) -> str:
    """Return the text in double quotes, shortened and escaped."""
    return printable(json.dumps(clip(text, 253), ensure_ascii=False))


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return `; did you mean "…"?` with the closest known name, or "" if none is close."""
    folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word[:100].casefold(), list(folded), n=1)
    return f"; did you mean {quote(folded[close[0]])}?" if close else ""


def path_text(root: str, path: Iterable[str | int]) -> str:
    """Format a path into JSON data, like `input.items[2]["a b"]`."""
    text = root
    for key in path:
        if isinstance(key, int):
            text += f"[{key}]"
        elif key.isidentifier():
            text += f".{key}" if text else key
        else:
            text += f"[{quote(key)}]"
    return text


def as_json(value: Any, indent: int | None = 2) -> str:
    """Return the value as JSON in which only the characters that are not printable are escaped."""
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    return re.sub(r"[^\n -~]", lambda found: found[0] if found[0].isprintable() else json.dumps(found[0])[1:-1], text)


def age(span: timedelta) -> str:
    """Return the duration in the style of kubectl's AGE column, such as 45s or 3m20s."""
    seconds = max(int(span.total_seconds()), 0)
    for unit, size, smaller, part in (("d", 86400, "h", 3600), ("h", 3600, "m", 60), ("m", 60, "s", 1)):
        if seconds >= 2 * size:
            rest = seconds % size // part
            return f"{seconds // size}{unit}" + (f"{rest}{smaller}" if rest and seconds < 10 * size else "")
    return f"{seconds}s"
