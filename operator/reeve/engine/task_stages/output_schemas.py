"""Checks an output against what its Worker promises, and against what its caller expects. Both raise Fault."""

from reeve.api import names
from reeve.api.data import Payload, kind_of
from reeve.api.fault import Fault
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.engine.task_stages import plans
from reeve.engine.task_stages.context import TaskContext


def check_for_worker(context: TaskContext, status: TaskStatus, output: Payload) -> None:
    described = plans.without_conversation(output) if plans.is_planner(context.observed.task) else output
    context.evaluator.validate(context.program(status).output_schema, described, "output", Reason.INVALID_OUTPUT)


def check_for_caller(context: TaskContext, output: Payload) -> None:
    if plans.is_planner(context.observed.task) and (problem := plans.problem_of(output.value)):
        raise Fault(Reason.INVALID_OUTPUT, problem)
    context.evaluator.validate(context.spec.output_schema, output, "output", Reason.INVALID_OUTPUT)
    check_batch(context, output)


def check_batch(context: TaskContext, output: Payload) -> None:
    """Check that the output of a batch has one entry for each of its items."""
    if not (wanted := context.observed.task.metadata.number(names.BATCH)):
        return
    value = output.value
    if not isinstance(value, list) or len(value) != wanted:
        got = f"a list of {len(value)}" if isinstance(value, list) else kind_of(value)
        raise Fault(
            Reason.INVALID_OUTPUT, f"output is {got}; return a list of {wanted}, one for each item of the batch"
        )
