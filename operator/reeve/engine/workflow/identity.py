"""A step's plan: its items, each with what determines its result.

These digests are stored in status and in Tasks' names. Changing what goes into them would make an upgrade run
finished work again; tests/unit/test_stored_format.py holds their values.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from reeve.api import limits
from reeve.api.data import Object, Payload, digest, encode, kind_of
from reeve.api.fault import Fault, located
from reeve.api.status import Reason
from reeve.api.workflow import Step
from reeve.engine.workflow.graph import Formula, Node
from reeve.engine.workflow.scope import Results
from reeve.expressions.template import too_large

# How long, how often and with how much memory a program is tried does not determine its result.
DETERMINING = {"worker": True, "run": True, "output_schema": True}
NOT_DETERMINING = {"run": {"resources", "reports"}}


@dataclass(frozen=True)
class Item:
    # Equal for all Tasks that try this same work. Workers get it as their idempotency key.
    work: str
    input: Payload


@dataclass(frozen=True)
class Plan:
    identity: str
    items: tuple[Item, ...]


def plan_step(node: Node, results: Results, epoch: int) -> Plan:
    step = node.step
    needs = sorted(results.records[name.replace("_", "-")].ledger.identity or "" for name in set(step.needs or ()))
    common = digest(_program(step), needs)
    uid = results.context.seen.workflow.metadata.uid
    identities, items, occurrences = [], [], Counter[str]()
    for resolved in _inputs(node, results):
        identity = digest(common, resolved.raw.decode())
        # Not the index, so that an item keeps its Task when the list around it changes.
        items.append(Item(digest(uid, step.name, identity, occurrences[identity], epoch), resolved))
        identities.append(identity)
        occurrences[identity] += 1
    return Plan(digest(identities), tuple(items))


def _program(step: Step) -> Object:
    return step.model_dump(mode="json", include=DETERMINING, exclude=NOT_DETERMINING, exclude_none=True)


def listed_items(for_each: Formula, results: Results) -> list[Any]:
    items = results.evaluate(for_each)
    if not isinstance(items, list):
        raise Fault(Reason.EXPRESSION_ERROR, f"forEach gives {kind_of(items)}; it must give a list")
    if len(items) > limits.ITEMS:
        advice = "make each item a batch"
        raise Fault(
            Reason.TOO_LARGE, f"forEach gives {len(items):,} items, over the limit of {limits.ITEMS:,}; {advice}"
        )
    return items


def _inputs(node: Node, results: Results) -> Iterator[Payload]:
    template, evaluator = node.input.template, results.context.evaluator
    if node.for_each is None:
        yield template.render_within(limits.HANDED_BYTES, results.scope(node.input), evaluator)
        return
    items = listed_items(node.for_each, results)
    scope = results.scope(node.input) if items else {}
    stored = len(items) * len(encode(_program(node.step)))
    for index, item in enumerate(items):
        with located(f"item {index}"):
            resolved = template.render_within(limits.HANDED_BYTES, scope | {"item": item, "index": index}, evaluator)
        stored += resolved.size
        if stored > limits.WORKFLOW_BYTES:
            raise too_large("the input of all items together", None, limits.WORKFLOW_BYTES)
        yield resolved
