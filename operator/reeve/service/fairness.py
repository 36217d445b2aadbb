"""Bounds how fast one caller can ask, and how much work one namespace can have under way."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from weakref import WeakValueDictionary

from reeve.service.errors import Refused, unavailable

MOST_CALLERS = 10_000


class RateLimit:
    """Lets each caller make `burst` requests at once, and `rate` a second after that."""

    def __init__(
        self,
        rate: float,
        burst: int,
        longest_wait: float = 5,
        who: str = "one address",
        refusal: Callable[[str], Refused] = unavailable,
    ) -> None:
        self._rate, self._burst, self._longest_wait, self._who, self._refusal = rate, burst, longest_wait, who, refusal
        # For each caller, when its requests so far will have been paid off. The most recent caller is last.
        self._paid_at: dict[str, float] = {}

    async def take_turn(self, caller: str) -> None:
        """Wait for the caller's turn. Raise Refused if that is too far off."""
        now = time.monotonic()
        paid_at = max(self._paid_at.get(caller, now), now) + 1 / self._rate
        wait = paid_at - now - self._burst / self._rate
        if wait > self._longest_wait:
            raise self._refusal(f"{self._who} may make {self._rate:g} requests a second; slow down")
        self._paid_at.pop(caller, None)
        self._paid_at[caller] = paid_at
        if len(self._paid_at) > MOST_CALLERS:
            del self._paid_at[next(iter(self._paid_at))]
        if wait > 0:
            await asyncio.sleep(wait)


class Slots:
    """Lets `total` pieces of work run at once, of which one namespace gets at most `each`."""

    def __init__(self, what: str, total: int, each: int, longest_wait: float | None) -> None:
        self._what, self._each, self._longest_wait = what, each, longest_wait
        self._total = asyncio.Semaphore(total)
        self._of_namespace = WeakValueDictionary[str, asyncio.Semaphore]()

    @asynccontextmanager
    async def hold(self, namespace: str) -> AsyncIterator[None]:
        """Hold a slot during the block. Raise Refused if none comes free in time."""
        own = self._of_namespace.setdefault(namespace, asyncio.Semaphore(self._each))
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(self._longest_wait):
                    await held.enter_async_context(own)
                    await held.enter_async_context(self._total)
            except TimeoutError:
                raise unavailable(f"too many {self._what} are under way; try again") from None
            yield
