"""Applies a step's `repeat`: it decides whether an item goes round again, and evaluates the item's next turn.

Each turn is a Task of the Workflow, with a work key of its own. The plan holds only each item's first turn. The ledger
says which turn was recorded last, and counts the item as succeeded only once `until` holds. Nothing is stored about the
time between two turns: both the verdict and the next input follow from the Task of the turn before.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from reeve.api import limits, names
from reeve.api.data import Object, Payload, value_of
from reeve.api.fault import Fault, located, too_large
from reeve.api.schema.fields import parse_duration, time_text
from reeve.api.stored import digest
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow_status import Ledger
from reeve.engine import children, ranges
from reeve.engine.kinds.interface import Item, TaskKind
from reeve.engine.workflow.from_template import with_defaults
from reeve.engine.workflow.graph import Node
from reeve.engine.workflow.steps import identity, turn_numbers
from reeve.engine.workflow.steps.item_status import ItemCounts
from reeve.engine.workflow.steps.plan import ItemSource
from reeve.engine.workflow.steps.scope import WorkflowValues
from reeve.engine.workflow.task_index import StepTasks

# The annotations that each turn takes from the turn before.
HANDED_ON = (names.BATCH, names.LOOP_STARTED_AT)


def between_turns(ledger: Ledger, step_tasks: StepTasks) -> set[int]:
    """Return the indexes of the items whose last recorded turn has succeeded, and still has its Task."""
    reached = turn_numbers.parse(ledger.turns)
    return {
        index
        for index, task in step_tasks.last_turn.items()
        if task is step_tasks.current[index] and children.turn_of(task) == reached.get(index, 0)
    }


def reopened(ledger: Ledger, step_tasks: StepTasks) -> Ledger:
    """Return the ledger with the verdicts on last turns taken back, because what they rest on may have changed."""
    judged = between_turns(ledger, step_tasks)
    succeeded, failed = (ranges.text(ranges.parse(indexes) - judged) for indexes in (ledger.succeeded, ledger.failed))
    return ledger.but(succeeded=succeeded, failed=failed)


@dataclass(frozen=True)
class Loop:
    """A repeating step in one reconcile."""

    node: Node
    values: WorkflowValues

    @cached_property
    def _scope(self) -> Object:
        return self.values.scope(*self.node.formulas)

    @cached_property
    def _items(self) -> list[Any]:
        return identity.for_each_items(self.node, self.values)

    def _variables(self, last: Task, iteration: int) -> Object:
        own = identity.item_variables(self.node, self._items, children.item_of(last))
        return self._scope | own | {"iteration": iteration, "output": value_of(last.status.output)}

    def go_round(self, counts: ItemCounts) -> datetime | None:
        """Judge the items that are between turns, and update the counts. Return when the next pause is over.

        An item keeps its slot of `parallelism` between turns, so `unstarted` gets only the new items that fit.
        """
        context, due, later = self.values.context, [], []
        for index, last in list(counts.between_turns.items()):
            try:
                at = self._next_turn_at(last)
                if at and at <= context.now and self.node.for_each:
                    # Evaluate the next input here, so that a bad one fails only its own item.
                    self._turn_after(last)
            except Fault as fault:
                at, counts.faults[index] = None, fault
            if at is None:
                del counts.between_turns[index]
                (counts.failed if index in counts.faults else counts.succeeded).add(index)
            elif at <= context.now:
                due.append(index)
            else:
                later.append(at)
        slots = min(self.node.step.parallelism or limits.ITEMS, context.graph.parallelism)
        free = max(slots - len(counts.running) - len(counts.between_turns), 0)
        counts.unstarted = [*due, *counts.unstarted[:free]]
        counts.ledger = counts.ledger.but(succeeded=ranges.text(counts.succeeded), failed=ranges.text(counts.failed))
        return min(later, default=None)

    def _next_turn_at(self, last: Task) -> datetime | None:
        """Return when the turn after this succeeded one is due, or None if the loop is over. May raise Fault."""
        repeat, until, turn = self.node.step.repeat, self.node.until, children.turn_of(last)
        assert repeat
        assert until
        with located(f"iteration {turn}"):
            if until.template.holds(self._variables(last, turn), self.values.context.evaluator):
                return None
        if turn + 1 >= repeat.limit:
            message = (
                f"repeat.until is still false after {turn + 1} turn{'s' * (turn != 0)}; raise repeat.limit to go on"
            )
            raise Fault(Reason.REPEAT_LIMIT_REACHED, message)
        now = self.values.context.now
        return (last.status.finished_at or now) + parse_duration(repeat.every) if repeat.every else now

    def turns(self, first_turns: ItemSource) -> ItemSource:
        """Return a source of each item's next turn, given the source of their first."""
        last_turn = self.values.context.tasks_of(self.node.name).last_turn

        def items(indexes: Sequence[int]) -> Iterator[Item]:
            unbegun = first_turns([index for index in indexes if index not in last_turn])
            for index in indexes:
                if last := last_turn.get(index):
                    yield self._turn_after(last)
                else:
                    first = next(unbegun)
                    yield replace(first, annotations={**first.annotations, names.LOOP: first.work, names.TURN: "0"})

        return items

    def _turn_after(self, last: Task) -> Item:
        node, context, turn = self.node, self.values.context, children.turn_of(last) + 1
        assert isinstance(node.kind, TaskKind)
        with located(f"item {children.item_of(last)}: " * bool(node.for_each) + f"iteration {turn}"):
            scope = self._variables(last, turn)
            base, overlay = (
                formula.template.render_within(limits.HANDED_BYTES, scope, context.evaluator) if formula else None
                for formula in (node.input, node.next_input)
            )
            given = with_defaults(base, overlay)
            assert given
            if given.size > limits.HANDED_BYTES:
                raise too_large("input", given.size, limits.HANDED_BYTES)
            del scope["output"]  # the step's rules read the output of their own turn
            fields = identity.task_fields(node, scope, context.evaluator)
        loop = children.planned_work_of(last)
        work = digest(loop, turn, given.raw.decode())
        annotations = node.kind.item_annotations(context.observed.workflow.metadata, node.step, (work,))
        annotations[names.LOOP_STARTED_AT] = time_text(last.status.started_at or context.now)
        annotations |= {key: value for key, value in last.metadata.annotations.items() if key in HANDED_ON}
        return Item(work, given, Payload.of(fields), annotations | {names.LOOP: loop, names.TURN: str(turn)})
