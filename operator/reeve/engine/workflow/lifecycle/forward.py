"""Runs a Workflow's main steps, and decides on its ending. `advance` is the entry point.

The Workflow gets an ending when no step has anything left to do. It gets one sooner if it is interrupted: it is
cancelled, times out, or stores too much data.
"""

from collections.abc import Iterable
from datetime import datetime

from reeve.api import limits, names
from reeve.api.data import NULL
from reeve.api.fault import Fault, too_large
from reeve.api.schema.fields import parse_duration
from reeve.api.stored import digest
from reeve.api.text import clip, quote
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import Stage
from reeve.api.v1alpha1.workflow_status import Ending, Ledger, StepStatus, WorkflowStatus
from reeve.engine import children
from reeve.engine.decision import Patch
from reeve.engine.kinds import kind_of_task
from reeve.engine.workflow.context import Records, WorkflowContext
from reeve.engine.workflow.lifecycle import missing_files
from reeve.engine.workflow.steps import item_status, reruns, task_step
from reeve.engine.workflow.steps.scheduling import StepUpdates, schedule
from reeve.engine.workflow.steps.scope import OutputLost, WorkflowValues
from reeve.engine.workflow.steps.state import States, StepState
from reeve.engine.workflow.steps.walk import fail_lost_step, walk
from reeve.engine.workflow.task_index import StepTasks


def records_of(context: WorkflowContext, status: WorkflowStatus) -> dict[str, StepStatus]:
    """Return a record for each step of the graph, in the order of the spec. A new step gets a blank record."""
    stored = status.records
    # A step that was removed and put back must not get its old idempotency keys again.
    new = Ledger(epoch=status.round)
    return {name: stored.get(name) or StepStatus(name=name, ledger=new) for name in context.graph.names}


def walk_main_steps(context: WorkflowContext, records: Records) -> States:
    """Walk the main steps and return their states. If a needed output is lost, fail its step and walk again."""
    while True:
        try:
            return walk(context, context.graph.steps, records)
        except OutputLost as lost:
            records = fail_lost_step(records, lost)


def advance(
    context: WorkflowContext, status: WorkflowStatus, earlier: Ending | None
) -> tuple[WorkflowStatus, StepUpdates]:
    """Advance the main steps. Return the updates, and the status with an ending if the steps are over or must stop.

    `earlier` is the ending that an edit or a resume has just reopened, if any.
    """
    records = records_of(context, status)
    held_back = bool(context.spec.suspend) or is_overdue(context, status)
    while True:
        states = _with_idle_waits_withdrawn(context, walk_main_steps(context, records))
        updates = StepUpdates(dict(records))
        updates.patches += supersede_obsolete(context, records, ended=False)
        try:
            schedule(context, updates, states, _may_start(context, states), suspended=held_back)
            ended = status if updates.busy else _with_ending(context, status, updates.records, states, earlier)
            break
        except OutputLost as lost:
            records = dict(fail_lost_step(updates.records, lost))
    succeeded = ended.ending is not None and ended.ending.phase is Phase.SUCCEEDED
    if not succeeded and (
        interruption := _interruption_with_basis(context, status) or _size_limit_ending(context, updates)
    ):
        return status.but(ending=interruption, output=None), StepUpdates(updates.records, updates.patches, busy=True)
    return ended, updates


def _with_idle_waits_withdrawn(context: WorkflowContext, states: States) -> States:
    """After a step has failed, withdraw the Tasks that only wait, since what they wait for may now never come."""
    if not any(state.failing for state in states.values()):
        return states
    withdrawn = {
        name: StepState(task_step.being_replaced(states[name].record), (children.supersede(task, continued=True),))
        for task in context.unfinished
        if (name := children.step_of(task)) in states and not (states[name].patches or children.is_superseded(task))
        if kind_of_task(task).only_waits and kind_of_task(task).can_replace(task)
    }
    return states | withdrawn


def _may_start(context: WorkflowContext, states: States) -> Iterable[str]:
    """Return the names of the steps that may create Tasks."""
    if not any(state.failing for state in states.values()):
        return states
    # After a failure no new step starts. A step that has begun goes on, as does a failed step that was edited.
    # A wait does not, since it would only be withdrawn again.
    nodes = context.graph.nodes
    return [name for name in states if _has_been_tried(context.tasks_of(name)) and not nodes[name].kind.only_waits]


def _has_been_tried(step_tasks: StepTasks) -> bool:
    """True if the step has a Task that is not superseded, or if a Task of its last run failed."""
    if step_tasks.not_superseded:
        return True
    last = max(map(children.run_of, step_tasks.tasks), default=0)
    return any(children.run_of(task) == last and task.status.phase is Phase.FAILED for task in step_tasks.tasks)


def supersede_obsolete(context: WorkflowContext, records: Records, *, ended: bool) -> list[Patch]:
    """Return the patches that supersede void Tasks, and the Tasks of steps that were removed.

    `ended` selects either the finished Tasks, which only need marking, or the unfinished Tasks, which have to stop.
    """
    found: list[Task] = []
    for (step, _), step_tasks in context.task_index.by_step.items():
        if (record := records.get(step)) is None:
            found += step_tasks.not_superseded
        elif any(run <= (record.ledger.undone_through or 0) for run in step_tasks.runs):
            found += (task for task in step_tasks.not_superseded if item_status.is_void(task, record.ledger))
    return [children.supersede(task) for task in found if task.status.phase.ended == ended]


def deadline(context: WorkflowContext, status: WorkflowStatus) -> datetime | None:
    """Return the time when `spec.timeout` runs out, or None if there is no timeout or the Workflow has not started."""
    timeout = context.spec.timeout
    return status.started_at + parse_duration(timeout) if timeout and status.started_at else None


def is_overdue(context: WorkflowContext, status: WorkflowStatus) -> bool:
    end = deadline(context, status)
    return end is not None and context.now >= end


def timeout_basis(context: WorkflowContext) -> str:
    """Return a digest of the timeout, input, main steps and reruns. Only changing it reopens a timed-out Workflow."""
    graph = context.graph
    definitions = sorted(node.definition for node in graph.steps)
    return digest(context.spec.timeout, graph.input_digest, definitions, *sorted(reruns.counters(context).items()))


def _interruption_with_basis(context: WorkflowContext, status: WorkflowStatus) -> Ending | None:
    """Return what `interruption_of` does, with the basis added to a timeout. Computing that needs a valid spec."""
    ending = interruption_of(context, status)
    return ending.but(basis=timeout_basis(context)) if ending and ending.reason == Reason.TIMED_OUT else ending


def cancellation_of(context: WorkflowContext) -> Ending | None:
    """Return the ending of a Workflow that is cancelled, by its spec or for a newer run, or else None."""
    cancelled = Ending(phase=Phase.CANCELLED, generation=context.generation)
    if context.spec.cancel:
        message = "cancelled; to go on, remove spec.cancel and raise spec.resumes"
        return cancelled.but(reason=Reason.CANCELLED, message=message)
    if newer := context.observed.admission.replaced_by:
        message = f"replaced by {newer}, which has the same concurrency key; to go on, raise spec.resumes"
        return cancelled.but(reason=Reason.REPLACED, message=message)
    return None


def interruption_of(context: WorkflowContext, status: WorkflowStatus) -> Ending | None:
    """Return the ending of a Workflow that is cancelled or has timed out, or else None. The spec may be invalid."""
    failed = Ending(phase=Phase.FAILED, generation=context.generation)
    if cancellation := cancellation_of(context):
        return cancellation
    if is_overdue(context, status) and not _awaits_a_result(context):
        unfinished = sorted({quote(children.step_of(task)) for task in context.unfinished})
        place = f", in step {', '.join(unfinished[:3])}" if unfinished else ""
        message = f"ran longer than {context.spec.timeout}{place}; raise spec.timeout"
        return failed.but(reason=Reason.TIMED_OUT, message=message)
    return None


def _size_limit_ending(context: WorkflowContext, updates: StepUpdates) -> Ending | None:
    """Return a failed ending if the Tasks together store more data than the limit, or else None.

    Tasks that an edit is replacing do not count. Otherwise an edit that passes less data could never fix the failure.
    """
    if (
        updates.patches
        or sum(step_tasks.stored_bytes for step_tasks in context.task_index.by_step.values()) <= limits.WORKFLOW_BYTES
    ):
        return None
    fault = too_large("the input and output of all its Tasks together", None, limits.WORKFLOW_BYTES)
    return Ending(phase=Phase.FAILED, reason=fault.reason, message=fault.message, generation=context.generation)


def _awaits_a_result(context: WorkflowContext) -> bool:
    """True if an attempt's pod has stopped, but its Task has not yet recorded the result.

    The timeout waits for that result, because the container may have ended in time while the operator was down.
    """
    observed = context.observed
    with_pod, with_job = (
        {child.metadata.labels.get(names.TASK_UID) for child in found} for found in (observed.pods, observed.jobs)
    )
    return any(
        task.status.attempts[-1].started_at or task.metadata.uid not in with_job
        for task in context.unfinished
        if task.status.stage is Stage.RUN and not task.status.reason and task.metadata.uid not in with_pod
    )


def failure_message(failed: list[StepStatus], subject: str = "step", advice: str = "") -> str:
    """Return the message of the first failed step, followed by the names of up to three more."""
    others = f" (and {', '.join(quote(record.name) for record in failed[1:4])} failed too)" if failed[1:] else ""
    return clip(f"{subject} {quote(failed[0].name)}: {failed[0].message}") + advice + others


def _with_ending(
    context: WorkflowContext, status: WorkflowStatus, records: Records, states: States, earlier: Ending | None
) -> WorkflowStatus:
    """Return the status with its ending, once no step has anything left to do. On success, also set the output."""
    graph, ending = context.graph, Ending(phase=Phase.FAILED, generation=context.generation)
    if failed := [state.record for state in states.values() if state.failing]:
        spent = context.spec.budget and context.spec.budget.spent_by(status.usage)
        own_causes = (Reason.CHECKPOINT_LOST, *((Reason.BUDGET_EXCEEDED,) if spent else ()))
        reason = failed[0].reason if failed[0].reason in own_causes else Reason.STEP_FAILED
        message = failure_message(failed, advice=missing_files.advice(context, failed[0]))
        return status.but(ending=ending.but(reason=reason, message=message), output=None)
    values = WorkflowValues(context, records)
    basis = digest(graph.output_definition, values.fingerprint(tuple(sorted(graph.output.reads.steps))))
    succeeded = ending.but(phase=Phase.SUCCEEDED, basis=basis)
    if earlier and earlier.basis == basis:
        return status.but(ending=succeeded)
    try:
        output = graph.output.template.render_within(limits.OUTPUT_BYTES, values.scope(graph.output), context.evaluator)
        context.evaluator.validate(context.spec.output_schema, output, "output", Reason.INVALID_OUTPUT)
    except Fault as fault:
        return status.but(ending=ending.but(reason=fault.reason, message=clip(fault.message)), output=None)
    return status.but(ending=succeeded, output=None if output == NULL else output)
