"""This module defines the `task` argument that a worker function receives."""

import _thread
import json
import time
from collections.abc import Callable, Mapping

from reeve_worker import values
from reeve_worker.errors import PermanentError

TYPE_CHECKING = False  # importing typing and decimal would slow every worker's start
if TYPE_CHECKING:
    from decimal import Decimal
    from typing import Any

# A function that patches the report's status. If its second argument is true, it returns only once that is stored.
Send = Callable[[dict[str, object], bool], None]
PROGRESS_SECONDS = 1.0


class Task:
    """Tells a worker about its attempt, and lets it report checkpoints, progress and usage. It is thread-safe.

    `attempt` counts from 1, and `checkpoint` is the last state that was saved, or None. `revision` is 0 until
    validation sends an output back; then `previous_output` is that output and `feedback` holds the reasons.
    `idempotency_key` stays the same across retries. A file in `checkpoint` or `previous_output` is a `Path`.
    """

    def __init__(self, about: "Mapping[str, Any]", send: Send | None, files: values.Files | None = None) -> None:
        self.attempt: int = about["attempt"]
        self.revision: int = about["revision"]
        self.feedback: list[str] = about["feedback"]
        self.previous_output: Any = values.with_paths(about["previousOutput"], files)
        self.idempotency_key: str = about["idempotencyKey"]
        self.checkpoint: Any = values.with_paths(about["checkpoint"], files)
        # For the SDK's own use.
        self.files = files
        self._send, self._lock = send, _thread.allocate_lock()
        self._state: dict[str, object] = {}
        self._tokens, self._estimated, self._cost, self._is_unpriced = 0, 0, "0", False
        self._sent_at = float("-inf")

    def save(self, state: object) -> None:
        """Store a checkpoint, with the usage and progress so far. Once this returns, a later attempt will get it.

        A `Path` in the state is stored as it is now.
        """
        if self._send is None:
            raise PermanentError("task.save() needs `reports: true`")
        text = values.encode(state, "the checkpoint", values.CHECKPOINT_BYTES, self.files)
        saved = json.loads(text)
        if self.files and values.holds_files(saved):
            saved = self.files().with_stored_paths(saved)
        with self._lock:
            self._send(self._state | {"checkpoint": text}, True)
            self.checkpoint, self._sent_at = saved, time.monotonic()

    def progress(self, done: int, total: int | None = None) -> None:
        """Report how much of the work is done. This is sent at most once a second, and never waits out an outage."""
        progress = {"done": _count(done, "done"), "total": None if total is None else _count(total, "total")}
        with self._lock:
            self._state["progress"] = progress
            if time.monotonic() - self._sent_at >= PROGRESS_SECONDS:
                self._offer()

    def spend(self, *, tokens: int = 0, cost: "Decimal | str | float | None" = 0, estimated: bool = False) -> None:
        """Add to the attempt's usage. This is sent at once if possible, or else with the next save or at the end.

        A `cost` of None says that the price is not known, and `estimated` that the tokens are a guess.
        """
        with self._lock:
            self._tokens, self._cost = self._tokens + _count(tokens, "tokens"), _added(self._cost, cost or 0)
            self._estimated += tokens if estimated else 0
            self._is_unpriced |= cost is None
            marks = {"estimatedTokens": self._estimated, "unpriced": self._is_unpriced}
            self._state["usage"] = {"tokens": self._tokens, "cost": self._cost} | {
                name: mark for name, mark in marks.items() if mark
            }
            self._offer()

    def set_transcript(self, value: object) -> None:
        """Name the stored file that holds the attempt's model calls. Only `transcripts` calls this."""
        with self._lock:
            self._state["transcript"] = json.dumps(value)

    def finish(self, output: str | None, *, is_final: bool = False) -> None:
        """Store the final usage and progress, and the output's JSON if there is one. Only the runner calls this."""
        with self._lock:
            change = self._state | ({} if output is None else {"output": output})
            change |= {"final": True} if is_final else {}
            if self._send and change:
                self._send(change, True)

    def _offer(self) -> None:
        if self._send:
            self._send(dict(self._state), False)
        self._sent_at = time.monotonic()


def _count(value: int, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not 0 <= value < 2**63:
        raise PermanentError(f"{name} must be a whole number, 0 or more, not {value!r}")
    return value


def _added(total: str, cost: "Decimal | str | float") -> str:
    if cost == 0:
        return total
    import decimal

    try:
        # By way of str, so that 0.1 means 0.1 and not its binary neighbour.
        amount = decimal.Decimal(str(cost))
        if 0 <= amount < 10**17 and int(amount.as_tuple().exponent) >= -30:
            return f"{decimal.Context(prec=60).add(decimal.Decimal(total), amount):f}"
    except decimal.InvalidOperation:
        pass
    raise PermanentError(f'cost must be a decimal number like "0.012", 0 or more, with at most 30 places, not {cost!r}')
