"""Sets of item indexes as short text, like 0-7,9: a Workflow's status does not grow with its items."""

from collections.abc import Iterable


def parse(text: str) -> set[int]:
    indexes: set[int] = set()
    for part in filter(None, text.split(",")):
        first, _, last = part.partition("-")
        indexes.update(range(int(first), int(last or first) + 1))
    return indexes


def holds(text: str, index: int) -> bool:
    bounds = (part.partition("-") for part in text.split(",") if part)
    return any(int(first) <= index <= int(last or first) for first, _, last in bounds)


def text(indexes: Iterable[int]) -> str:
    members = set(indexes)
    firsts = sorted(index for index in members if index - 1 not in members)
    lasts = sorted(index for index in members if index + 1 not in members)
    return ",".join(
        f"{first}-{last}" if last > first else str(first) for first, last in zip(firsts, lasts, strict=True)
    )
