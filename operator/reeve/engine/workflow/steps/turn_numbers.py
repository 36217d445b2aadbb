"""Reads and writes `ledger.turns`, which holds the iteration that each item of a loop has reached."""

from collections.abc import Mapping


def parse(text: str | None) -> dict[int, int]:
    """Return the iterations that are not 0, by item index."""
    return {index: int(turn) for index, turn in enumerate(text.split(",")) if turn != "0"} if text else {}


def at(text: str | None, index: int) -> int:
    """Return one item's iteration."""
    return int(next(iter(text.split(",", index + 1)[index : index + 1]), 0)) if text else 0


def text(turns: Mapping[int, int]) -> str | None:
    """Return the iterations as text, or None if all are 0."""
    last = max((index for index, turn in turns.items() if turn), default=-1)
    return ",".join(str(turns.get(index, 0)) for index in range(last + 1)) or None
