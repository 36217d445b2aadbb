"""The evaluator's operations, run in this process and so with no limit on time or memory."""

from collections.abc import Callable
from typing import Any

from reeve.expressions import cel, schema
from reeve.expressions.evaluator import Evaluator

OPERATIONS: dict[str, Callable[..., Any]] = {
    "check_expression": cel.check,
    "evaluate": cel.evaluate,
    "check_schema": schema.check,
    "mismatch": schema.mismatch,
}


class InProcess(Evaluator):
    def perform(self, operation: str, *arguments: Any) -> Any:
        return OPERATIONS[operation](*arguments)
