"""Checks and evaluates `spec.concurrency.key`."""

from typing import Any

from reeve.api.data import as_text, kind_of
from reeve.api.fault import Fault
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.workflow import Blueprint
from reeve.expressions.evaluator import Evaluator
from reeve.expressions.template import Template

FIELD = "spec.concurrency.key"
MOST_CHARACTERS = 253


def key_of(spec: Blueprint, workflow_input: Any, evaluator: Evaluator, *, is_complete: bool) -> str | None:
    """Return the key, or raise Fault. Unless the input `is_complete`, only check the expressions and return None."""
    if spec.concurrency is None:
        return None
    template = Template.parse(spec.concurrency.key, FIELD)
    template.check(("input",), evaluator)
    if not is_complete:
        return None
    value = template.render({"input": workflow_input}, evaluator)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise Fault(Reason.EXPRESSION_ERROR, f"{FIELD} gives {kind_of(value)}; it must give a string or an integer")
    if not 0 < len(key := as_text(value)) <= MOST_CHARACTERS:
        raise Fault(
            Reason.EXPRESSION_ERROR, f"{FIELD} gives {len(key)} characters; it must give 1 to {MOST_CHARACTERS}"
        )
    return key
