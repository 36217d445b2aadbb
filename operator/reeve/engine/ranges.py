"""Sets of item indexes as short text, like 0-7,9: a Workflow's status does not grow with its items."""

from collections.abc import Iterable
from itertools import groupby


def parse(text: str) -> set[int]:
    indexes: set[int] = set()
    for part in filter(None, text.split(",")):
        first, _, last = part.partition("-")
        indexes.update(range(int(first), int(last or first) + 1))
    return indexes


def text(indexes: Iterable[int]) -> str:
    runs = (list(run) for _, run in groupby(enumerate(sorted(indexes)), key=lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0][1]}-{run[-1][1]}" if len(run) > 1 else str(run[0][1]) for run in runs)
