"""The operator's evaluator runs expressions in subprocesses, because the CEL library has no limits and holds the GIL.

`Isolated` has a small pool of subprocesses, each running `subprocess_main`. Every reconcile uses the pool through a
`ReconcileEvaluator`. The limits count CPU time, so that a busy node fails nobody's expression.
"""

import pickle
import re
import sys
from collections.abc import Sequence
from typing import Any

from reeve.api import limits
from reeve.api.fault import Fault
from reeve.api.v1alpha1.status import Reason
from reeve.expressions.evaluator import Evaluator
from reeve.expressions.pool import PER_NAMESPACE, Account, Pool
from reeve.expressions.subprocess_handle import Subprocess, SubprocessDied

COMMAND = (sys.executable, "-P", "-m", "reeve.expressions.subprocess_main")
TOO_SLOW = f"took more than {limits.EXPRESSION_SECONDS} s; move this work into a step"
TOO_MANY = (
    f"the expressions that are due at once took more than {limits.RECONCILE_SECONDS} s together; move work into steps"
)
SPARE_SECONDS = 10
TOO_BIG = (
    f"needed more than {limits.size_text(limits.EXPRESSION_MEMORY)} of memory, or recursed without end; "
    "move this work into a step"
)
# The CEL library crashes when it hands an optional to one of Reeve's functions, or sorts the keys of a map with one.
OR_AN_OPTIONAL = "; if it passes an optional to a function, end the optional with .orValue(…)"
OPTIONAL = re.compile(rb"[.\[]\?|optional\.")


class NamespaceEvaluator(Evaluator):
    """One namespace's share of the pool."""

    def __init__(self, pool: Pool) -> None:
        self._pool, self._account = pool, Account()

    def perform(self, operation: str, *arguments: Any) -> Any:
        return self.share("").perform(operation, *arguments)

    def share(self, lane: str) -> Evaluator:
        return ReconcileEvaluator(self._pool, self._account, lane)


class Isolated(NamespaceEvaluator):
    """A thread-safe evaluator that owns the pool. A further subprocess starts only while the others are busy."""

    def __init__(self, size: int = PER_NAMESPACE + 1, command: Sequence[str] = COMMAND) -> None:
        super().__init__(Pool(size, command))

    def for_namespace(self) -> Evaluator:
        return NamespaceEvaluator(self._pool)

    def trim(self) -> None:
        """Stop all but one of the subprocesses, once they have been unused for SPARE_SECONDS."""
        self._pool.trim(SPARE_SECONDS)

    def close(self) -> None:
        self._pool.close()


class ReconcileEvaluator(Evaluator):
    """The evaluator for one reconcile, which limits the total CPU time of that reconcile's expressions."""

    def __init__(self, pool: Pool, account: Account, lane: str) -> None:
        self._pool, self._account, self._lane, self._seconds = pool, account, lane, 0.0

    def perform(self, operation: str, *arguments: Any) -> Any:
        if self._seconds > limits.RECONCILE_SECONDS:
            raise Fault(Reason.EXPRESSION_ERROR, TOO_MANY)
        with self._pool.borrowed(self._account, self._lane) as child:
            answer, seconds = _ask(child, pickle.dumps((operation, arguments)))
            self._account.charge(seconds)
        self._seconds += seconds
        if isinstance(answer, Fault):
            raise answer
        return answer


def _ask(child: Subprocess, request: bytes) -> tuple[Any, float]:
    """Return the operation's result or Fault, and its CPU seconds. One that kills the subprocess counts in full."""
    # A subprocess may die of another cause, such as memory that earlier operations left, so try a new one too.
    for _ in range(2):
        try:
            return child.ask(request)
        except SubprocessDied as death:
            if death.ran_out_of_time:
                return Fault(Reason.EXPRESSION_ERROR, TOO_SLOW), limits.EXPRESSION_SECONDS
    message = TOO_BIG + OR_AN_OPTIONAL if OPTIONAL.search(request) else TOO_BIG
    return Fault(Reason.EXPRESSION_ERROR, message), limits.EXPRESSION_SECONDS
