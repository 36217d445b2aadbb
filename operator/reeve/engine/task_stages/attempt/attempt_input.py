"""Decides what an attempt's pod is given: its command, arguments, files and environment variables.

The command and script come from the program's kind in `engine/run_kinds/`. `reeve/sandbox/job.py` builds the pod.
"""

from typing import Any

from reeve.api import limits
from reeve.api.data import Object, as_text, encode, stored_size, value_of
from reeve.api.fault import Fault, too_large
from reeve.api.launch import INPUT_FILE, PLAN_FILE, SCRIPT_FILE, TASK_FILE, Launch
from reeve.api.platform import Platform
from reeve.api.text import quote
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.engine.checks import render_arguments
from reeve.engine.run_kinds import run_kind_of
from reeve.engine.task_stages.attempt import environment, reports
from reeve.engine.task_stages.attempt.file_access import Layout
from reeve.engine.task_stages.context import TaskContext
from reeve.engine.task_stages.gates.idempotency import key_for_worker
from reeve.engine.variables import variable_name


def launch(context: TaskContext, status: TaskStatus) -> Launch:
    """Return the Launch for the latest attempt, or raise Fault if its input cannot be given to a pod."""
    task, attempt, worker = context.observed.task, status.attempts[-1], context.program(status)
    task_input, about = task.spec.input_value, task_file(task, status)
    kind, layout = run_kind_of(worker.run), Layout.of(worker.run, task.spec.input)
    worker_input = layout.with_paths(task_input) if kind.is_handed_input else {}
    files = {INPUT_FILE: encode(worker_input), TASK_FILE: encode(about)}
    if script := kind.script(task, worker, context.evaluator):
        files[SCRIPT_FILE] = script
    if plan := layout.plan:
        files[PLAN_FILE] = encode(plan)
    size = sum(stored_size(text.encode()) for text in files.values())
    if size > limits.HANDED_BYTES:
        raise too_large(
            "what the attempt is handed (input, checkpoint, last output and script)", size, limits.HANDED_BYTES
        )
    variables = {
        "REEVE_ATTEMPT": str(attempt.number),
        "REEVE_REVISION": str(about["revision"]),
        "REEVE_IDEMPOTENCY_KEY": about["idempotencyKey"],
    }
    variables |= {"REEVE_FINAL": "true"} if reports.may_be_final(worker) else {}
    plain = Launch(
        task=task.metadata,
        job=attempt.job,
        attempt=attempt.number,
        worker_name=attempt.worker,
        worker=worker,
        command=kind.command(worker.run),
        args=render_arguments(worker.run, task_input, context.evaluator, layout.with_paths),
        files=files,
        variables=input_variables(worker_input) | layout.variables | variables,
        file_service=attempt.file_service,
        held=bool(worker.at_most_once),
        may_start=context.observed.is_on_record,
        platform=Platform.of(context.observed.grants),
    )
    return environment.in_launch(plain, task, status)


def task_file(task: Task, status: TaskStatus) -> Object:
    """Return what the latest attempt is told about itself."""
    attempt, revision = status.attempts[-1], status.revision
    return {
        "attempt": attempt.number,
        "revision": revision.number if revision else 0,
        "idempotencyKey": key_for_worker(task, status),
        "feedback": revision.feedback if revision else [],
        "previousOutput": value_of(revision.previous_output) if revision else None,
        "checkpoint": value_of(status.checkpoint),
        "remaining": value_of(attempt.remaining),
    }


def input_variables(task_input: Any) -> dict[str, str]:
    """Return an INPUT_<KEY> variable for each top-level scalar that fits in one. The input file has everything."""
    variables: dict[str, str] = {}
    keys: dict[str, str] = {}
    for key, value in task_input.items() if isinstance(task_input, dict) else ():
        if isinstance(value, dict | list) or not (key.isascii() and 0 < len(key) <= 256):
            continue
        text = as_text(value)
        if len(text.encode()) > limits.VARIABLE_BYTES or "\0" in text:
            continue
        name = variable_name("INPUT", key)
        if variables.setdefault(name, text) != text:
            both = f"{quote(keys[name])} and {quote(key)}"
            raise Fault(Reason.INVALID_INPUT, f"input: the keys {both} would both be ${name}; rename or nest one")
        keys[name] = key
    return variables
