"""Cuts a long list into pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from reeve.web.settings import PAGE_ROWS

T = TypeVar("T")


@dataclass(frozen=True)
class Paged(Generic[T]):
    rows: Sequence[T]
    # These count from 1.
    number: int
    first: int
    pages: int
    total: int


def paged(rows: Sequence[T], wanted: str, size: int = PAGE_ROWS) -> Paged[T]:
    """Return the page of this number, or the nearest that there is, since a live list can shrink."""
    pages = max(-(-len(rows) // size), 1)
    number = min(max(int(wanted) if wanted.isdecimal() and len(wanted) < 10 else 1, 1), pages)
    return Paged(rows[(number - 1) * size : number * size], number, (number - 1) * size + 1, pages, len(rows))
