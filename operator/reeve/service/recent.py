"""Remembers answers for a short time, so that a burst of requests costs the API server one call."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """Holds each answer for `seconds` from when it was asked for. A failure is not held."""

    def __init__(self, seconds: float, most: int = 4096) -> None:
        self._seconds, self._most = seconds, most
        # Oldest first.
        self._answers: dict[Hashable, tuple[float, asyncio.Future[T]]] = {}

    async def get(self, key: Hashable, ask: Callable[[], Awaitable[T]]) -> T:
        """Return the recent answer for the key, or else ask. Calls that arrive together share one answer."""
        self._drop_old()
        entry = self._answers.get(key)
        if entry is None:
            entry = self._answers[key] = (time.monotonic(), asyncio.ensure_future(ask()))
        try:
            return await asyncio.shield(entry[1])
        except Exception:
            if self._answers.get(key) is entry:
                del self._answers[key]
            raise

    def forget(self, key: Hashable) -> None:
        self._answers.pop(key, None)

    def _drop_old(self) -> None:
        oldest = time.monotonic() - self._seconds
        while self._answers:
            key, (asked_at, _) = next(iter(self._answers.items()))
            if asked_at > oldest and len(self._answers) < self._most:
                return
            del self._answers[key]
