"""The `Evaluator` interface is the engine's only way to run CEL and JSON Schema."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from reeve.api.data import Payload
from reeve.api.fault import Fault, located
from reeve.api.v1alpha1.status import Reason


class Evaluator(ABC):
    """Checks and evaluates users' expressions and schemas, and raises a Fault for anything wrong with them.

    The same call always gives the same result, so the engine's decisions stay pure.
    """

    @abstractmethod
    def perform(self, operation: str, *arguments: Any) -> Any:
        """Run the operation of that name in `operations.OPERATIONS`, and return its result."""

    def for_namespace(self) -> "Evaluator":
        """Return a new evaluator for one namespace, whose slow expressions hold up no other namespace's."""
        return self

    def share(self, lane: str) -> "Evaluator":
        """Return the evaluator for one reconcile. Reconciles in the same lane (one Workflow's) share its limits."""
        return self

    def check_expression(self, source: str, names: tuple[str, ...]) -> None:
        """Raise a Fault if the source does not compile with only the variables in `names`."""
        self.perform("check_expression", source, names)

    def evaluate(self, source: str, variables: Mapping[str, Any]) -> Payload:
        return Payload(self.perform("evaluate", source, variables))

    def check_schema(self, schema: Payload | None, field: str) -> None:
        """Raise a Fault that names `field` if the schema is set and is not a valid JSON Schema."""
        if schema is not None:
            with located(field, Reason.INVALID_SPEC):
                self.perform("check_schema", schema.raw)

    def validate(self, schema: Payload | None, value: Payload, subject: str, reason: Reason, field: str = "") -> None:
        """Raise a Fault with `reason` if the value does not match the schema. `subject` is "input" or "output".

        Any other subject needs the name of the schema's `field`.
        """
        if schema is None:
            return
        with located(field := field or f"{subject}Schema", reason):
            mismatch = self.perform("mismatch", schema.raw, value.raw, subject, field)
        if mismatch:
            raise Fault(reason, mismatch)
