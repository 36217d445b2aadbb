"""Unwinds a Workflow that has an ending, and works out its final result.

Unwinding has three stages: stop the steps that still run, compensate unless the Workflow succeeded, and run `finally`.
"""

from datetime import datetime

from reeve.api.schema.fields import earliest
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.workflow_status import Ending, Result, StepStatus
from reeve.engine import children, controls
from reeve.engine.workflow.context import Records, WorkflowContext
from reeve.engine.workflow.graph import Node
from reeve.engine.workflow.lifecycle import compensation
from reeve.engine.workflow.lifecycle.forward import failure_message
from reeve.engine.workflow.steps import item_status, task_step
from reeve.engine.workflow.steps.scheduling import StepUpdates, schedule
from reeve.engine.workflow.steps.walk import fails_the_workflow, walk


def unwind(context: WorkflowContext, ending: Ending, records: Records) -> tuple[StepUpdates, Reason | None]:
    """Advance the unwinding, and return the updates with the stage that it is in.

    The stage is None once it is done, or if the updates have a `wake_at`, while it waits for pods to exit.
    """
    graph, updates = context.graph, StepUpdates(dict(records))
    finally_names = {node.name for node in graph.finally_steps}
    running = [
        task
        for task in context.unfinished
        if not (children.is_compensation(task) or children.step_of(task) in finally_names)
        or children.is_superseded(task)
    ]
    stopping = bool(running) or any(context.orphans)
    for node in graph.steps:
        updates.records[node.name] = _stopped(context, node, records[node.name], ending, stopping=stopping)
    updates.wake_at = None if stopping else _exits_due_at(context, ending)
    if stopping or updates.wake_at:
        updates.records = {
            name: item_status.with_updated_ledgers(record, context) for name, record in updates.records.items()
        }
        updates.patches += controls.cancel(running)
        return updates, Reason.STOPPING if stopping else _activity_so_far(context)
    suspended = is_suspended(context, ending)
    # Once `finally` has begun, compensation is over, unless a resume tries a failed compensation again.
    skip_compensation = any(records[name].ledger.created for name in finally_names) and not ending.resumed
    if (
        ending.phase is not Phase.SUCCEEDED
        and not skip_compensation
        and not compensation.undo(context, updates, suspended=suspended)
    ):
        return updates, Reason.COMPENSATING
    states = walk(context, graph.finally_steps, updates.records, ending)
    schedule(context, updates, states, states, suspended=suspended)
    return updates, Reason.FINALIZING if updates.busy else None


def _exits_due_at(context: WorkflowContext, ending: Ending) -> datetime | None:
    """Return until when to wait for the pods whose reports were final, or None if nothing need wait for them.

    Compensation, `finally` and the next run of a concurrency key must not overlap them. Any other run ends as soon as
    their logs can be read, which is once the kubelet has reported their start.
    """
    must_stop = ending.phase is not Phase.SUCCEEDED or context.graph.finally_steps or context.graph.concurrency_key
    return earliest(until for pod, until in context.observed.lingering if must_stop or not pod.started_at)


def _activity_so_far(context: WorkflowContext) -> Reason | None:
    shown = context.observed.workflow.status.reason
    return next((one for one in (Reason.STOPPING, Reason.COMPENSATING, Reason.FINALIZING) if one == shown), None)


def is_suspended(context: WorkflowContext, ending: Ending | None) -> bool:
    """True if `spec.suspend` is in force. It does not hold up the unwinding after a cancellation or a timeout."""
    interrupted = context.spec.cancel or (ending is not None and ending.reason in (Reason.TIMED_OUT, Reason.REPLACED))
    return bool(context.spec.suspend) and not (ending and interrupted)


def _stopped(context: WorkflowContext, node: Node, record: StepStatus, ending: Ending, *, stopping: bool) -> StepStatus:
    """Return the record of a main step once the Workflow has an ending.

    A step that was cut short becomes Cancelled. A step that never started becomes Skipped, once no Task is `stopping`.
    """
    if record.phase.ended:
        return record
    was_under_way = record.basis is not None
    if was_under_way:
        record, counts = task_step.observe_tasks(context, node, record)
        cut_short = any(task.status.phase is Phase.CANCELLED for task in context.tasks_of(node.name).current.values())
        if counts.running or (record.phase.ended and not cut_short):
            return record
    if was_under_way and record.ledger.created:
        return record.but(phase=Phase.CANCELLED, reason=ending.reason, message="stopped with the workflow")
    if stopping:
        return record
    message = "the workflow ended before it could start"
    return record.but(phase=Phase.SKIPPED, reason=Reason.NOT_REACHED, message=message, task=None, basis=None)


def final_result(context: WorkflowContext, ending: Ending, records: Records) -> Result:
    """Return the Workflow's result: the ending, with any failure of compensation or `finally` counted in."""
    result = Result(phase=ending.phase, reason=ending.reason, message=ending.message)
    if not_undone := compensation.failures(records):
        advice = "mend it, or undo it yourself and remove `compensate`; then raise spec.resumes"
        message = f"{failure_message(not_undone, 'could not undo step')}; {advice}. It ran because: {ending.message}"
        return Result(phase=Phase.FAILED, reason=Reason.COMPENSATION_FAILED, message=message)
    failed = [
        records[node.name] for node in context.graph.finally_steps if fails_the_workflow(node, records[node.name])
    ]
    if not failed:
        return result
    if ending.phase is Phase.SUCCEEDED:
        return Result(phase=Phase.FAILED, reason=Reason.STEP_FAILED, message=failure_message(failed, "finally step"))
    return result.but(message=f"{ending.message}. Then {failure_message(failed, 'finally step')}")
