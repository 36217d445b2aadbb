"""Supplies the values that expressions read: `input`, `workflow` and `steps`.

A step's output is not stored in the Workflow. It is read from the step's Tasks, and only when something needs it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from reeve.api import callbacks, names
from reeve.api.data import Object, Path, value_of
from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.text import quote
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow_status import Ending, StepStatus
from reeve.engine import children, ranges
from reeve.engine.formulas import Formula
from reeve.engine.kinds import kind_that_wrote
from reeve.engine.kinds.interface import InlineKind, StepResult
from reeve.engine.workflow.context import Records, WorkflowContext
from reeve.engine.workflow.memo import DATA
from reeve.engine.workflow.steps import turn_numbers
from reeve.expressions.lexer import CALLBACKS

T = TypeVar("T")


class OutputLost(Exception):
    """Raised when an output is needed, but the succeeded Task that held it has been deleted."""

    def __init__(self, step: str, indexes: set[int]) -> None:
        self.step, self.indexes = step, indexes

    def as_fault(self) -> Fault:
        return Fault(Reason.CHECKPOINT_LOST, f"the output of step {quote(self.step)} was deleted with its Task")


@dataclass(frozen=True)
class WorkflowValues:
    """Evaluates formulas against the steps' records. Step kinds see this class as `StepValues`."""

    context: WorkflowContext
    records: Records
    # How the main steps ended. It is set only for the `finally` steps.
    ending: Ending | None = None

    def scope(self, *formulas: Formula) -> Object:
        """Return the variables for evaluating the formulas, with only the steps and outputs that they read."""
        meta = self.context.observed.workflow.metadata
        workflow: Object = {
            "name": meta.name,
            "namespace": meta.namespace,
            "uid": self.context.observed.workflow.original_uid,
            "scheduledAt": meta.annotations.get(names.SCHEDULED_AT),
        }
        steps: Object = {}
        outputs = {name for formula in formulas for name in formula.reads.outputs}
        for name in {name: None for formula in formulas for name in formula.reads.steps}:
            record = self.records[name]
            view = {"phase": record.phase.value, "reason": _text(record.reason), "message": _text(record.message)}
            output = {"output": self.output(record)} if name in outputs else {}
            steps[name] = steps[name.replace("-", "_")] = view | output
        paths = [path for formula in formulas for path in formula.paths]
        urls = {
            path[1]: callbacks.url(self.context.observed.workflow, str(path[1]).replace("_", "-"))
            for path in paths
            if path[0] == CALLBACKS
        }
        workflow |= self._how_it_ended(paths)
        return {"input": self.context.graph.input, "steps": steps, "workflow": workflow, CALLBACKS: urls}

    def _how_it_ended(self, paths: list[Path]) -> Object:
        if self.ending is None:
            return {}
        failed = [
            {"name": name, "reason": _text(record.reason), "message": _text(record.message)}
            for name, record in self.records.items()
            if record.phase is Phase.FAILED and any(node.name == name for node in self.context.graph.steps)
        ]
        details = {"reason": _text(self.ending.reason), "message": _text(self.ending.message), "failedSteps": failed}
        # These are there only if they are named, so that `workflow` as a whole keeps the value that it had in 0.1.0.
        named = {
            field: value for field, value in details.items() if any(path[:2] == ("workflow", field) for path in paths)
        }
        return {"phase": self.ending.phase.value} | named

    def evaluate(self, formula: Formula) -> Any:
        return formula.template.render(self.scope(formula), self.context.evaluator)

    def output(self, record: StepStatus) -> Any:
        """Return the step's output, which is a list with `forEach`, or None unless the step has succeeded."""
        if record.phase is not Phase.SUCCEEDED:
            return None
        node = self.context.graph.nodes[record.name]
        kind = kind_that_wrote(record) or node.kind
        # A record with items was written by Tasks, whatever an edit has since made of the step.
        if isinstance(kind, InlineKind) and not record.ledger.size:
            return kind.output(node.step, node.compiled, record, self)
        outputs = [source.value for source in self._items(record)]
        return outputs if record.items else next(iter(outputs), None)

    def holds(self, condition: Formula) -> bool:
        return condition.template.holds(self.scope(condition), self.context.evaluator)

    def cached(self, record: StepStatus, compute: Callable[[], T]) -> T:
        return self.context.memo.slot(DATA, f"output of {record.name}", record.basis).get(compute)

    def results_of(self, step: str) -> list[StepResult]:
        record = self.records[step]
        if record.phase is Phase.SKIPPED:
            return []
        if record.phase is not Phase.SUCCEEDED:
            return [StepResult(record.name, None, failure=record.reason)]
        return self._items(record) if record.items else [StepResult(record.name, None, self.output(record))]

    def _items(self, record: StepStatus) -> list[StepResult]:
        """Return each item's output or failure. Raise OutputLost if the Task of a succeeded item is gone."""
        tasks, succeeded = self.context.tasks_of(record.name).current, ranges.parse(record.ledger.succeeded)
        lost = {index for index in succeeded if index not in tasks or tasks[index].status.phase is not Phase.SUCCEEDED}
        reached = turn_numbers.parse(record.ledger.turns)
        lost |= {
            index for index in (succeeded & reached.keys()) - lost if children.turn_of(tasks[index]) != reached[index]
        }
        if lost:
            self.context.observed.require_live_read(Kind.TASK)
            raise OutputLost(record.name, lost)
        results = [
            StepResult(record.name, index, value_of(tasks[index].status.output))
            if index in succeeded
            else StepResult(record.name, index, failure=_failure_of(tasks.get(index)))
            for index in range(record.ledger.size)
        ]
        if (batches := record.ledger.batches) is None:
            return results
        return [
            replace(batch, index=index, value=None if batch.failure else batch.value[offset])
            for number, batch in enumerate(results)
            for offset, index in enumerate(batches.indexes(number))
        ]

    def fingerprint(self, after: tuple[str, ...]) -> list[Any]:
        """Return a value to hash into a basis. It changes whenever what expressions read may have changed.

        It covers the steps in `after`, the Workflow's input and, for `finally`, how the main steps ended.
        """
        steps = [
            (
                name,
                record.phase,
                record.reason,
                record.message,
                record.ledger.identity,
                record.ledger.run,
                *_turns(record),
            )
            for name in after
            if (record := self.records[name])
        ]
        return [self.context.graph.input_digest, self.ending and self.ending.phase, steps]


def _failure_of(task: Task | None) -> str:
    """Return why an item failed. If its Task succeeded, it is a loop that did not come to its end."""
    return (task.status.reason or Reason.REPEAT_LIMIT_REACHED) if task else Reason.OUTCOME_UNKNOWN


def _turns(record: StepStatus) -> list[str]:
    return [record.ledger.turns] if record.ledger.turns else []


def _text(value: str | None) -> str:
    return "" if value is None else str(value)
