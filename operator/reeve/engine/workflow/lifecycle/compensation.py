"""Runs `compensate`, which undoes each step that took effect or may have, in reverse dependency order.

A compensation is run much like a step. It has a plan, with an item for each of the step's items that needs undoing, and
its own Tasks and ledger. Its status is in the `compensation` field of the step's record.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from reeve.api import limits, names
from reeve.api.data import Object, Payload, encode, value_of
from reeve.api.fault import Fault
from reeve.api.stored import digest
from reeve.api.text import clip
from reeve.api.v1alpha1.status import Phase
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow_status import Ledger, StepStatus, WorkStatus
from reeve.engine import children, ranges
from reeve.engine.checks import STEP_INPUT
from reeve.engine.kinds.interface import Item
from reeve.engine.task_stages.gates.idempotency import blank_record
from reeve.engine.workflow.context import Records, WorkflowContext
from reeve.engine.workflow.graph import Node
from reeve.engine.workflow.memo import DATA, PLANS
from reeve.engine.workflow.steps import item_status, turn_numbers
from reeve.engine.workflow.steps.desired_tasks import DesiredTasks, with_task_status
from reeve.engine.workflow.steps.identity import for_each_items
from reeve.engine.workflow.steps.plan import ItemSource, Plan, batched
from reeve.engine.workflow.steps.scheduling import StepUpdates
from reeve.engine.workflow.steps.scope import OutputLost, WorkflowValues


class Effect(NamedTuple):
    """An item of a step, or one of its turns."""

    item: int
    turn: int


def undo(context: WorkflowContext, updates: StepUpdates, *, suspended: bool) -> bool:
    """Advance the compensations, adding to `updates`, and return True once they have all ended.

    A step is undone after the steps that depend on it. A compensation that has failed does not hold back the others.
    """
    held_back: set[str] = set()
    for node in reversed(context.graph.steps):
        if node.name in held_back or not _undo_step(context, node, updates, suspended=suspended):
            held_back |= {node.name, *node.after}
    return not held_back


def _undo_step(context: WorkflowContext, node: Node, updates: StepUpdates, *, suspended: bool) -> bool:
    """Advance one step's compensation. Return True if it has ended, or if there is nothing to undo."""
    record = updates.records[node.name]
    undo_status = record.compensation
    if undo_status and undo_status.phase.ended:
        return True
    step_tasks = context.tasks_of(node.name, compensation=True)
    call = node.kind.undo_call(node.step)
    if call is None or not (undo_status or has_work_to_undo(context, node, record)):
        by_hand = "compensate was removed, so it is taken to have been undone by hand"
        updates.records[node.name] = record.but(
            compensation=undo_status and undo_status.but(phase=Phase.SUCCEEDED, message=by_hand)
        )
        return all(task.status.phase.ended for task in step_tasks.tasks)
    plan, faults, items, lanes = _plan(context, node, updates.records)
    undo_status = undo_status or WorkStatus(ledger=Ledger())
    if patches := item_status.patches_to_fit_plan(plan, step_tasks):
        updates.patches += patches
        undo_status = WorkStatus(ledger=item_status.emptied(undo_status.ledger))
    else:
        counts = item_status.count(
            item_status.adopt(undo_status.ledger, plan, step_tasks), step_tasks, context.observed
        )
        fault = next((faults[place] for place in counts.unstarted if place in faults), None)
        counts.unstarted = [place for place in counts.unstarted if place not in faults]
        ended = not (counts.running or counts.unstarted)
        counts.unstarted = _first_of_each_lane(counts, lanes)
        has_items = bool(node.for_each or node.until)
        undo_status = with_task_status(undo_status, counts, step_tasks, has_for_each=has_items, ended=ended)
        if ended and fault:
            undo_status = undo_status.but(phase=Phase.FAILED, reason=fault.reason, message=clip(fault.message))
        if counts.unstarted:
            annotations = node.kind.task_annotations(context.observed.workflow, undoing=counts.ledger)
            desired = DesiredTasks(
                node.name,
                call,
                items,
                counts,
                step_tasks,
                node.step.parallelism,
                compensates=True,
                annotations=annotations,
            )
            try:
                undo_status = updates.start_tasks(context, desired, undo_status, suspended=suspended)
            except (Fault, OutputLost):
                # Something that the input reads was deleted after the plan was made. A new plan lists the faults.
                context.memo.forget(_memo_name(node))
                return _undo_step(context, node, updates, suspended=suspended)
    updates.records[node.name] = record.but(compensation=undo_status)
    return undo_status.phase.ended


def _first_of_each_lane(counts: item_status.ItemCounts, lanes: Sequence[int | None]) -> list[int]:
    """Return the unstarted items that may start. The turns of one loop are undone one after another."""
    busy, startable = {lanes[place] for place in counts.running}, []
    for place in counts.unstarted:
        if lanes[place] is None or lanes[place] not in busy:
            startable.append(place)
            busy.add(lanes[place])
    return startable


def has_work_to_undo(context: WorkflowContext, node: Node, record: StepStatus) -> bool:
    """True if the step has anything to undo."""
    items = _items_of_kind(context, node, record)
    return bool(node.step.compensate and _items_with_effects(context, record) if items is None else items)


def _plan(
    context: WorkflowContext, node: Node, records: Records
) -> tuple[Plan, dict[int, Fault], ItemSource, Sequence[int | None]]:
    """Return the plan, the faults of items that fail to evaluate, the source of the items, and each item's lane."""
    record = records[node.name]
    if (items := _items_of_kind(context, node, record)) is not None:
        works = [item.work for item in items]
        return (
            Plan.of(digest(works), works),
            {},
            lambda places: (items[place] for place in places),
            [item.lane for item in items],
        )
    effects = _items_with_effects(context, record)
    version = (context.generation, record.ledger, digest([(*effect, task is None) for effect, task in effects.items()]))
    plan_slot, batch_slot = (context.memo.slot(cache, _memo_name(node), version) for cache in (PLANS, DATA))
    item_at = _item_resolver(context, node, records, effects)
    plan, faults = plan_slot.get(lambda: _build_plan(context, record, list(effects), item_at))
    source: ItemSource = partial(map, item_at)
    # Only one turn of each loop is due at a time, so evaluating ahead would save nothing.
    return plan, faults, source if node.until else batched(source, batch_slot), [effect.item for effect in effects]


def _memo_name(node: Node) -> str:
    return f"undo {node.name}"


def _items_of_kind(context: WorkflowContext, node: Node, record: StepStatus) -> tuple[Item, ...] | None:
    """Return what there is to undo, if the step's kind has its own way of undoing."""
    step_tasks = context.tasks_of(record.name)
    tasks = (task for task in step_tasks.tasks if not item_status.is_void(task, record.ledger))
    return node.kind.undo_items(record.ledger, tasks, step_tasks.workflows)


def _items_with_effects(context: WorkflowContext, record: StepStatus) -> dict[Effect, Task | None]:
    """Return what took effect or may have, the newest turns first, each with its Task if that Task succeeded."""
    step_tasks, reached = context.tasks_of(record.name), turn_numbers.parse(record.ledger.turns)
    recorded = {
        Effect(index, turn)
        for index in ranges.parse(record.ledger.created)
        for turn in range(reached.get(index, 0) + 1)
    }
    effects: dict[Effect, Task | None] = dict.fromkeys(recorded - set(map(_effect_of, step_tasks.not_superseded)))
    standing = (task for task in step_tasks.not_superseded if not item_status.is_void(task, record.ledger))
    for task in sorted(standing, key=children.run_of):
        if task.status.phase is Phase.SUCCEEDED:
            effects[_effect_of(task)] = task
        elif task.status.uncertain:
            effects.setdefault(_effect_of(task), None)
    return {effect: effects[effect] for effect in sorted(effects, key=lambda effect: (effect.item, -effect.turn))}


def _effect_of(task: Task) -> Effect:
    return Effect(children.item_of(task), children.turn_of(task))


def _build_plan(
    context: WorkflowContext, record: StepStatus, effects: list[Effect], item_at: Callable[[int], Item]
) -> tuple[Plan, dict[int, Fault]]:
    """Return the plan for undoing the items, and the faults of those whose input fails to evaluate, by plan index.

    An item with a fault keeps its place in the plan, since a Task may be undoing it already.
    """
    faults = {}
    for place in range(len(effects)):
        try:
            item_at(place)
        except (OutputLost, Fault) as error:
            # A new Fault, since the traceback of the one that was raised holds on to all that was evaluated.
            faults[place] = error.as_fault() if isinstance(error, OutputLost) else Fault(error.reason, error.message)
    works = [_work_key(context, record, effect) for effect in effects]
    return Plan.of(digest(works), works), faults


def _work_key(context: WorkflowContext, record: StepStatus, effect: Effect) -> str:
    uid = context.observed.workflow.original_uid
    return digest(
        uid, record.name, record.ledger.identity, record.ledger.epoch, *(effect if effect.turn else [effect.item])
    )


def _item_resolver(
    context: WorkflowContext, node: Node, records: Records, effects: dict[Effect, Task | None]
) -> Callable[[int], Item]:
    """Return a function that evaluates the item at a plan index, or raises Fault or OutputLost."""
    formula, record, values = node.undo_input, records[node.name], WorkflowValues(context, records)
    assert formula
    succeeded, reads_output, in_order = ranges.parse(record.ledger.succeeded), _reads(node, "output"), list(effects)
    reached = turn_numbers.parse(record.ledger.turns)
    latest = {
        _effect_of(task): task for task in sorted(context.tasks_of(node.name).not_superseded, key=children.run_of)
    }

    @cache
    def shared() -> tuple[Object, list[Any]]:
        return values.scope(formula), for_each_items(node, values)

    def item_at(place: int) -> Item:
        index, turn = effect = in_order[place]
        has_succeeded = index in succeeded or (turn < reached.get(index, 0) and effect not in latest)
        if (task := effects[effect]) is None and has_succeeded and reads_output:
            raise OutputLost(node.name, {index})
        if (ran := task or latest.get(effect)) is None and _needs_step_input(node):
            raise OutputLost(node.name, {index})
        scope, listed = shared()
        own = {"output": value_of(task.status.output) if task else None, "index": index, "iteration": turn}
        own["item"] = listed[index] if index < len(listed) else None
        own[STEP_INPUT] = ran.corrected_spec.input_value if ran else None
        resolved = formula.template.render_within(limits.HANDED_BYTES, scope | own, context.evaluator)
        resolved = _corrected_alike(resolved, ran) if ran else resolved
        return Item(_work_key(context, record, effect), resolved, annotations=_key_to_free(latest.get(effect)))

    return item_at


def _corrected_alike(given: Payload, ran: Task) -> Payload:
    """Correct each field of a compensation's input that repeats a field which reviewers changed in the step's."""
    if ran.status.correction is None or not isinstance(fields := given.value, dict):
        return given
    asked, changed = ran.spec.input_value, ran.status.correction.values.value
    repeated = (
        key for key in changed.keys() & fields.keys() & asked.keys() if encode(fields[key]) == encode(asked[key])
    )
    return Payload.of(fields | {key: changed[key] for key in repeated})


def _needs_step_input(node: Node) -> bool:
    """True if the compensation would be wrong without the input that the step's Task ran with."""
    return _reads(node, STEP_INPUT) or bool(node.step.approval and node.step.approval.editable)


def _key_to_free(task: Task | None) -> dict[str, str]:
    """Return the annotation that lets a compensation free the Task's idempotency key, if the Task has a key."""
    if task is None or task.status.key is None:
        return {}
    return {
        names.FREES: encode(
            blank_record(task, task.status.but(revision=None)).but(undone=task.status.key.undone).to_json()
        )
    }


def _reads(node: Node, variable: str) -> bool:
    return node.undo_input is not None and any(path[0] == variable for path in node.undo_input.paths)


def failures(records: Records) -> list[StepStatus]:
    """Return the records of the steps whose compensation failed or was cancelled, with the compensation's message."""
    return [
        record.but(message=record.compensation.message)
        for record in records.values()
        if record.compensation and record.compensation.phase in (Phase.FAILED, Phase.CANCELLED)
    ]


def retry_failed(record: StepStatus) -> StepStatus:
    """Return the record with its compensation reset to retry the failed items, unless it has succeeded."""
    undo_status = record.compensation
    if undo_status is None or undo_status.phase is Phase.SUCCEEDED:
        return record
    return record.but(compensation=WorkStatus(ledger=item_status.retry_failed(undo_status.ledger)))
