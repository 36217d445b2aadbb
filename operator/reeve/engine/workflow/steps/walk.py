"""Visits steps in dependency order, and decides which of them wait, which are skipped and which go on.

Dependencies, `join` and `when` are handled here for all step kinds. A step that goes on is evaluated at once if its
kind is inline, and is handed to `task_step.py` otherwise. A step that has ended is left alone for as long as its basis
stays the same.
"""

from collections.abc import Callable, Sequence

from reeve.api.fault import Fault
from reeve.api.stored import digest
from reeve.api.text import clip, quote
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.workflow_status import Ending, StepStatus
from reeve.engine import children
from reeve.engine.kinds.interface import InlineKind
from reeve.engine.workflow.context import Records, WorkflowContext
from reeve.engine.workflow.graph import Node
from reeve.engine.workflow.steps import item_status, reruns, task_step
from reeve.engine.workflow.steps.identity import needed_identities
from reeve.engine.workflow.steps.scope import OutputLost, WorkflowValues
from reeve.engine.workflow.steps.state import States, StepState


def walk(context: WorkflowContext, nodes: Sequence[Node], records: Records, ending: Ending | None = None) -> States:
    """Return the new state of each node. The nodes must be in dependency order.

    `ending` is given for the `finally` steps, which a failed step does not hold back. For the main steps, this
    raises OutputLost if a step needs an output that has been deleted.
    """
    new_records, states = dict(records), States()
    values = WorkflowValues(context, new_records, ending)
    for node in nodes:
        record = new_records[node.name]
        blocked = any(
            name in states and (not new_records[name].phase.ended or (states[name].failing and not ending))
            for name in node.after
        )
        state = _wait(context, node, record, states) if blocked else _visit(node, record, values)
        states[node.name], new_records[node.name] = state, state.record
    return states


def _wait(context: WorkflowContext, node: Node, record: StepStatus, states: States) -> StepState:
    """Return the state of a step that has to wait for the steps before it.

    After an edit the step may have Tasks already, which are kept until it is known whether its input changes. Its
    unfinished Tasks are superseded at once if a step in its `needs` is running again, or if they were created early.
    """
    step_tasks = context.tasks_of(node.name)
    needed = (states.get(name.replace("_", "-")) for name in node.step.needs or ())
    needed_step_is_running = any(state and not (state.waiting or state.record.phase.ended) for state in needed)
    was_created_early = record.ledger.run == 0
    if (needed_step_is_running or was_created_early) and (
        running := [task for task in step_tasks.not_superseded if not task.status.phase.ended]
    ):
        patches = tuple(map(children.supersede, running))
        return StepState(task_step.being_replaced(record), patches, waiting=True)
    if record.ledger.size:
        record, _ = task_step.observe_tasks(context, node, record)
    return StepState(record.but(phase=Phase.PENDING, reason=None, message=None, basis=None), waiting=True)


def _visit(node: Node, record: StepStatus, values: WorkflowValues) -> StepState:
    """Return the state of a step whose dependencies have ended. A Fault in its evaluation fails only this step."""
    basis = _basis(node, record, values)
    if record.basis != basis:
        record = reruns.with_volume_writes(values.context, node, record, values.records)
        basis = _basis(node, record, values)
    if record.basis == basis and record.phase.ended:
        return _ended_state(node, record)
    try:
        if record.basis != basis and (skip := _reason_to_skip(node, values)):
            skipped = _blank(record, basis).but(phase=Phase.SKIPPED, reason=skip[0], message=skip[1])
            return _without_tasks(values.context, record, lambda: skipped)
        if isinstance(kind := node.kind, InlineKind):
            return _without_tasks(values.context, record, lambda: _evaluate_inline(kind, node, record, values, basis))
        return task_step.advance(node, record, values, basis)
    except OutputLost as lost:
        if values.ending is None:
            raise
        fault = lost.as_fault()
    except Fault as error:
        fault = error
    return _ended_state(
        node, record.but(phase=Phase.FAILED, reason=fault.reason, message=clip(fault.message), basis=basis)
    )


def _basis(node: Node, record: StepStatus, values: WorkflowValues) -> str:
    rerun_parts = reruns.identity_parts(values.context, record)
    return digest(node.definition, record.ledger.epoch, values.fingerprint(node.after), *rerun_parts)


def _ended_state(node: Node, record: StepStatus) -> StepState:
    return StepState(record, failing=fails_the_workflow(node, record))


def fails_the_workflow(node: Node, record: StepStatus) -> bool:
    """True if the step failed or was cancelled, and `optional` does not excuse that."""
    return record.phase in (Phase.FAILED, Phase.CANCELLED) and not task_step.is_excused(node, record)


def _reason_to_skip(node: Node, values: WorkflowValues) -> tuple[Reason, str] | None:
    """Return the reason and message for skipping the step, or None if its `join` and `when` let it run."""
    missing = [name for name in node.joins if values.records[name].phase is not Phase.SUCCEEDED]
    if missing and node.join == "All":
        return Reason.JOIN_NOT_MET, f"step {quote(missing[0])} did not succeed"
    if missing and node.join == "Any" and len(missing) == len(node.joins):
        return Reason.JOIN_NOT_MET, "none of the steps before it succeeded"
    return (Reason.CONDITION_FALSE, "when is false") if node.when and not values.holds(node.when) else None


def _without_tasks(context: WorkflowContext, record: StepStatus, settle: Callable[[], StepStatus]) -> StepState:
    """End a step that needs no Task by calling `settle`, but first supersede any Tasks from before an edit."""
    if old_tasks := context.tasks_of(record.name).not_superseded:
        return StepState(task_step.being_replaced(record), tuple(map(children.supersede, old_tasks)))
    return StepState(settle())


def _blank(record: StepStatus, basis: str) -> StepStatus:
    return StepStatus(name=record.name, ledger=item_status.emptied(record.ledger), basis=basis)


def _evaluate_inline(
    kind: InlineKind, node: Node, record: StepStatus, values: WorkflowValues, basis: str
) -> StepStatus:
    """Evaluate a step of an inline kind, and return its record, with an identity made from its result."""
    given = values.evaluate(node.input)
    record, result = kind.evaluate(node.step, node.compiled, _blank(record, basis), values)
    identity = digest(result, given, needed_identities(node, values), *reruns.identity_parts(values.context, record))
    return record.but(phase=Phase.SUCCEEDED, ledger=record.ledger.but(identity=identity))


def fail_lost_step(records: Records, lost: OutputLost) -> Records:
    """Return the records with the step whose output was lost marked as failed, so that a resume runs it again."""
    record = records[lost.step]
    message = "its Task was deleted while its output was still needed; raise spec.resumes to run it again"
    failed = record.but(phase=Phase.FAILED, reason=Reason.CHECKPOINT_LOST, message=message, task=None)
    return {**records, lost.step: failed.but(ledger=item_status.mark_lost(record.ledger, lost.indexes))}
