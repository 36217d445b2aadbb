"""Decides a step's identity, and so whether an edit makes the step run again.

`plan_step` evaluates a step that has Tasks into items. An item's identity is a digest of:

- the field that chooses the step's kind, and the fields of `Step` that are marked IDENTITY, without any nested field
  that is marked NOT_IDENTITY (`api/schema/marks.py` defines the marks, and the models in `api/v1alpha1` carry them);
- the identities of the steps in `needs`;
- the step's reruns, if it has had any (`reruns.py`);
- the item's evaluated input, and with `batchSize` its length;
- with `repeat`, the values from which the inputs of its later turns are made;
- the values that the step's rules and messages read, if its kind's `has_gates_in_identity` says so.

The step's identity is a digest of its items' identities. An item's work key adds the Workflow's UID, the step's name, a
count that tells equal items apart, and the epoch. A Task that has succeeded is kept for as long as its work key is in
the plan. One that has failed is tried again after any edit to its step (`task_step.py`). A Worker counts by its name,
and not by its content. A step of an inline kind has no items, and gets its identity from `walk.py`.

These digests are stored in status and in Tasks' names. Changing what goes into them would make an upgrade run finished
work again; tests/unit/test_stored_format.py holds their values.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, NamedTuple

from reeve.api import limits, names
from reeve.api.data import Object, Path, Payload, as_text, encode, kind_of
from reeve.api.fault import Fault, located, too_large
from reeve.api.schema.marks import Mark, fields_marked, identity_of
from reeve.api.stored import digest
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.workflow import Step
from reeve.api.v1alpha1.workflow_status import Batches, StepStatus
from reeve.engine.kinds.interface import Item, TaskKind
from reeve.engine.workflow.graph import Node
from reeve.engine.workflow.steps import reruns
from reeve.engine.workflow.steps.plan import Batch, Plan
from reeve.engine.workflow.steps.scope import WorkflowValues
from reeve.expressions.evaluator import Evaluator
from reeve.expressions.expression import only

KEY_LENGTH = 1024


class ResolvedItem(NamedTuple):
    identity: str
    input: Payload
    # The further fields of its Task's spec.
    task_fields: Payload
    # Its identity under each of the kind's `earlier_forms`.
    earlier_identities: tuple[str, ...]
    # With `batchSize`, its length.
    length: int


def needed_identities(node: Node, values: WorkflowValues) -> list[str]:
    """Return the identities of the steps in the node's `needs`, as they go into its own identity."""
    needs = {name.replace("_", "-") for name in node.step.needs or ()}
    ledgers = (values.records[name].ledger for name in needs)
    # `undone_through` is included because what was built on compensated work has to be built again.
    # `turns` is included because a loop that goes on has another result.
    return sorted(f"{ledger.identity or ''}{ledger.undone_through or ''}{ledger.turns or ''}" for ledger in ledgers)


def plan_step(node: Node, values: WorkflowValues, record: StepStatus) -> tuple[Plan, Batch]:
    """Evaluate all the step's items, and return their plan with the first of the items, or raise Fault."""
    identities, works, occurrences, seen, first = [], [], [], Counter[str](), Batch()
    earlier_works: set[str] = set()
    listed = 0
    stored_bytes, shared_bytes = 0, len(encode(_identity_fields(node.step)))
    for index, resolved in enumerate(_resolved_items(node, values, record)):
        stored_bytes += shared_bytes + resolved.input.size + len(resolved.task_fields.raw.decode())
        if stored_bytes > limits.WORKFLOW_BYTES:
            raise too_large("the input of all items together", None, limits.WORKFLOW_BYTES)
        identity = resolved.identity
        item = _item(node, values, record.ledger.epoch, resolved, seen[identity])
        first.offer(index, item)
        identities.append(identity)
        works.append(item.work)
        earlier_works.update(item.earlier_works)
        occurrences.append(seen[identity])
        seen[identity] += 1
        listed += resolved.length
    plan = replace(Plan.of(digest(identities), works, occurrences), earlier_works=frozenset(earlier_works))
    # The stored size is the first batch's, so that it follows from the identity.
    batches = Batches(size=min(node.step.batch_size, listed), items=listed) if node.step.batch_size and listed else None
    return replace(plan, batches=batches), first


def items_at(
    node: Node, values: WorkflowValues, record: StepStatus, plan: Plan, indexes: Sequence[int]
) -> Iterator[Item]:
    """Evaluate some of the plan's items again, and yield each."""
    for index, resolved in zip(indexes, _resolved_items(node, values, record, indexes), strict=True):
        yield _item(node, values, record.ledger.epoch, resolved, plan.occurrences[index])


def _item(node: Node, values: WorkflowValues, epoch: int, resolved: ResolvedItem, occurrence: int) -> Item:
    """Return the item with its work key. `occurrence` counts the equal items before it."""
    step, kind, workflow = node.step, node.kind, values.context.observed.workflow
    assert isinstance(kind, TaskKind)
    # The index is left out, so that an item keeps its Task when the list around it changes.
    place = (workflow.original_uid, step.name, resolved.identity, occurrence)
    annotations = kind.item_annotations(workflow.metadata, step, (*place, epoch if values.ending else 0))
    annotations |= {names.BATCH: str(resolved.length)} if resolved.length else {}
    earlier = (digest(*place[:2], identity, occurrence, epoch) for identity in resolved.earlier_identities)
    return Item(digest(*place, epoch), resolved.input, resolved.task_fields, annotations, tuple(earlier))


def _identity_fields(step: Step) -> Object:
    """Return the field that chooses the step's kind, and its other fields that are marked IDENTITY."""
    return identity_of(step, {step.kind_field or "", *fields_marked(Step, Mark.IDENTITY)})


def for_each_items(node: Node, values: WorkflowValues) -> list[Any]:
    """Return the step's items or batches, or raise Fault. A step without `forEach` has one item."""
    if node.for_each is None:
        return [None]
    items, size = values.evaluate(node.for_each), node.step.batch_size
    if not isinstance(items, list):
        raise Fault(Reason.EXPRESSION_ERROR, f"forEach gives {kind_of(items)}; it must give a list")
    items = [items[start : start + size] for start in range(0, len(items), size)] if size else items
    if len(items) > limits.ITEMS:
        what, advice = ("batches", "raise batchSize") if size else ("items", "set batchSize")
        raise Fault(
            Reason.TOO_LARGE, f"forEach gives {len(items):,} {what}, over the limit of {limits.ITEMS:,}; {advice}"
        )
    return items


def item_variables(node: Node, items: list[Any], index: int) -> Object:
    """Return the variables that only one item's expressions see, as they are in its first turn."""
    if index >= len(items):
        raise Fault(Reason.EXPRESSION_ERROR, "forEach gives fewer items than before; raise spec.resumes")
    own = {"item": items[index], "index": index} if node.for_each else {}
    return own | ({"iteration": 0} if node.step.repeat else {})


def _read_by_later_turns(node: Node) -> list[Path]:
    """Return the paths that can shape a later turn's input without showing in the first turn's."""
    paths = node.input.paths if ("iteration",) in node.input.paths and node.step.repeat else []
    return paths + (node.next_input.paths if node.next_input else [])


def _resolved_items(
    node: Node, values: WorkflowValues, record: StepStatus, indexes: Sequence[int] | None = None
) -> Iterator[ResolvedItem]:
    """Evaluate the items at these indexes, or all items, and yield each with its identity."""
    step, kind = node.step, node.kind
    assert isinstance(kind, TaskKind)
    around = (needed_identities(node, values), *reruns.identity_parts(values.context, record))
    forms = (step, *kind.earlier_forms(step, values.context.tasks_of(step.name).tasks))
    shared_digests = [digest(_identity_fields(form), *around) for form in forms]
    items, read_later = for_each_items(node, values), _read_by_later_turns(node)
    scope = values.scope(*filter(None, (node.input, node.next_input, node.key, *node.gates))) if items else {}
    for index in range(len(items)) if indexes is None else indexes:
        with located(f"item {index}") if node.for_each else nullcontext():
            own_scope = scope | item_variables(node, items, index)
            item_input = node.input.template.render_within(limits.HANDED_BYTES, own_scope, values.context.evaluator)
            fields = task_fields(node, own_scope, values.context.evaluator)
        length = len(items[index]) if step.batch_size else 0
        more = [fields["scope"]] if "scope" in fields and kind.has_gates_in_identity(step) else []
        more += [length] if length else []
        more += [only(own_scope, read_later)] if read_later else []
        identity, *earlier = (digest(shared, item_input.raw.decode(), *more) for shared in shared_digests)
        yield ResolvedItem(identity, item_input, Payload.of(fields), tuple(earlier), length)


def task_fields(node: Node, scope: Object, evaluator: Evaluator) -> Object:
    """Return the `idempotencyKey` and `scope` fields of one item's Task.

    The Task evaluates the step's rules and messages later, when there is an output. `scope` holds just what they read.
    """
    fields: Object = {}
    if node.key:
        key = node.key.template.render(scope, evaluator)
        if key in (None, "") or len(as_text(key)) > KEY_LENGTH:
            raise Fault(Reason.EXPRESSION_ERROR, f"idempotencyKey must give 1 to {KEY_LENGTH} characters, and not null")
        fields["idempotencyKey"] = as_text(key)
    if reads := [path for gate in node.gates for path in gate.paths]:
        fields["scope"] = only(scope, reads)
        if (size := Payload.of(fields["scope"]).size) > limits.OUTPUT_BYTES:
            raise too_large("what its rules and messages read", size, limits.OUTPUT_BYTES)
    return fields
