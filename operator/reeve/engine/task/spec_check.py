"""Checks a Task's spec before its first stage. `reeve lint` runs the same checks."""

from reeve.api.fault import Fault, valid_data
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.engine.checks import check_call, check_files, gate_templates
from reeve.engine.kinds import kind_of_task
from reeve.engine.task_stages import transitions
from reeve.engine.task_stages.context import (
    TaskContext,
    scope_of,
)
from reeve.expressions.evaluator import Evaluator


def check_once(context: TaskContext, status: TaskStatus) -> TaskStatus:
    """Return the status to run the stages with. A new Task fails here if its spec is invalid.

    A Task's spec cannot change, so only the first reconcile checks it. That reconcile also copies `spec.checkpoint`
    into the status.
    """
    if status.conditions:
        return status
    try:
        check_task(context.observed.task, context.evaluator)
    except Fault as fault:
        return transitions.ended(status, fault.reason, fault.message)
    return status.but(checkpoint=context.spec.checkpoint)


def _check_standalone(task: Task, evaluator: Evaluator) -> None:
    spec = task.spec
    # It would reach the worker unchecked by its inputSchema.
    if spec.checkpoint and not task.metadata.parent_task_uid:
        raise Fault(Reason.INVALID_SPEC, "spec.checkpoint is set only by a Workflow; pass the data as input")
    kind_of_task(task).check_standalone(spec)
    for template, added in gate_templates(spec):
        template.check(tuple(dict.fromkeys((*scope_of(spec), *added))), evaluator)


def check_task(task: Task, evaluator: Evaluator) -> None:
    """Raise Fault if the Task's spec is invalid."""
    spec = task.spec
    if task.problem:
        raise Fault(Reason.INVALID_SPEC, task.problem)
    check_call(spec, evaluator)
    valid_data(spec.input_value, "input", Reason.INVALID_INPUT)
    check_files(spec.input, "input")
    if not task.metadata.workflow_uid:
        _check_standalone(task, evaluator)
    if not (spec.idempotency_key or "").isprintable():
        raise Fault(Reason.INVALID_INPUT, "idempotencyKey holds a control character; a key is one line of text")
