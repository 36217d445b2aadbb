"""Checks a Trigger's expressions, and evaluates them for a delivery. `reeve lint` and the receiver share this."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from reeve.api import limits
from reeve.api.data import BadData, Payload, as_text, kind_of
from reeve.api.fault import Fault
from reeve.api.signals import refuse_files
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.trigger import TriggerSpec
from reeve.engine.checks import condition_template
from reeve.expressions.evaluator import Evaluator
from reeve.expressions.template import Template

VARIABLES = ("body", "headers")
# Whatever `verify` says, none of these reaches an expression, and so a Workflow that others can read.
CREDENTIAL_HEADERS = frozenset(
    ("authorization", "proxy-authorization", "cookie", "x-hub-signature", "x-hub-signature-256", "webhook-signature")
)


@dataclass(frozen=True)
class Run:
    """What a delivery asks for."""

    input: Payload
    # What `deduplicateBy` gives, if it is set.
    key: str | None


def _templates(spec: TriggerSpec) -> tuple[Template | None, Template, Template | None]:
    when = condition_template(spec.when, "when") if spec.when else None
    key = Template.parse(spec.deduplicate_by, "deduplicateBy") if spec.deduplicate_by else None
    if key and not key.strings:
        raise Fault(Reason.INVALID_SPEC, "deduplicateBy has no <% expression %>, so all deliveries would be one event")
    return when, Template.parse(spec.input.value if spec.input else "<% body %>", "input"), key


def check(spec: TriggerSpec, evaluator: Evaluator) -> None:
    """Raise Fault if an expression does not compile, or names a header that it will never see."""
    for template in filter(None, _templates(spec)):
        template.check(VARIABLES, evaluator)
        for place, expression in template.expressions():
            for name in (str(path[1]) for path in expression.reads if path[0] == "headers" and path[1:]):
                if name.lower() in CREDENTIAL_HEADERS:
                    raise Fault(
                        Reason.INVALID_SPEC, f"{place}: {expression}: no expression sees a credential; remove it"
                    )
                if name != name.lower():
                    raise Fault(Reason.INVALID_SPEC, f"{place}: {expression}: write a header's name in lower case")


def run_for(spec: TriggerSpec, body: Any, headers: Mapping[str, str], evaluator: Evaluator) -> Run | None:
    """Return the run that a verified delivery asks for, or None if `when` is false. Raise Fault if it is unusable."""
    when, given, deduplicate_by = _templates(spec)
    scope = {"body": body, "headers": {name: text for name, text in headers.items() if name not in CREDENTIAL_HEADERS}}
    _refuse_files(body, "body")
    if when and not when.holds(scope, evaluator):
        return None
    run_input = given.render_within(limits.HANDED_BYTES, scope, evaluator)
    # An expression could have made one out of text.
    _refuse_files(run_input, "input")
    key = deduplicate_by.render(scope, evaluator) if deduplicate_by else None
    if deduplicate_by and key in (None, ""):
        got = "an empty string" if key == "" else kind_of(key)
        raise Fault(Reason.EXPRESSION_ERROR, f"deduplicateBy gives {got}; it must give what tells events apart")
    return Run(run_input, as_text(key) if deduplicate_by else None)


def _refuse_files(data: Any, root: str) -> None:
    try:
        refuse_files(data, root)
    except BadData as error:
        raise Fault(Reason.INVALID_INPUT, str(error)) from None
