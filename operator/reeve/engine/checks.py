"""Checks what Workers, steps and Tasks have in common: a program, its time-outs and its schemas.

Each check raises Fault at the first problem. The expressions in a program's arguments are also evaluated here.
"""

import posixpath
from collections.abc import Callable, Iterator
from typing import Any

from reeve.api import files, limits
from reeve.api.data import BadData, as_text
from reeve.api.fault import Fault
from reeve.api.schema.fields import parse_duration
from reeve.api.text import quote
from reeve.api.v1alpha1.access import Access
from reeve.api.v1alpha1.gates import Check
from reeve.api.v1alpha1.run import Resources, Run, in_bytes
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task import Call, Work
from reeve.api.v1alpha1.worker import WorkerSpec
from reeve.engine.access import check_access
from reeve.engine.run_kinds import run_kind_of
from reeve.engine.run_kinds.llm import ONLY_FOR_PLANNERS
from reeve.engine.variables import variable_name
from reeve.expressions.evaluator import Evaluator
from reeve.expressions.template import Template

# The variable that holds the input of the Task itself, with any correction by reviewers.
STEP_INPUT = "stepInput"


def _arguments(run: Run) -> Iterator[Template]:
    return (Template.parse(text, f"run.args[{index}]") for index, text in enumerate(run.args or ()))


def check_run(run: Run, evaluator: Evaluator, access: Access | None = None) -> None:
    """Raise Fault if the program's time-outs, expressions, arguments or the fields of its kind are invalid."""
    kind = run_kind_of(run)
    for field, timeout in kind.timeouts(run).items():
        check_timeout(timeout, field)
    for template in kind.templates(run):
        template.check(("input",), evaluator)
    sources = access.sources if access else ()
    variables = {*(run.env or ()), *(source.env for source in sources if source.env)}
    kind.check(run, variables)
    _check_output_files(run, variables)
    _check_space(run, access or Access())
    for argument in _arguments(run):
        if argument.strings and not argument.is_one_expression:
            advice = "make the whole argument one expression, so that data cannot become part of a command"
            raise Fault(Reason.INVALID_SPEC, f"{argument.field} mixes text and expressions; {advice}")
        argument.check(("input",), evaluator)


def _check_output_files(run: Run, variables: set[str]) -> None:
    if run.output_files and run.output_format == "Text":
        raise Fault(Reason.INVALID_SPEC, "run.outputFormat: with outputFiles the output is an object; remove Text")
    taken = set(variables)
    for name in sorted(run.output_files or ()):
        if (variable := variable_name("OUTPUT", name)) in taken:
            raise Fault(Reason.INVALID_SPEC, f"run.outputFiles: {quote(name)} would set ${variable} again; rename it")
        taken.add(variable)


def _check_space(run: Run, access: Access) -> None:
    paths = [*(source.mount_path for source in access.sources), *(volume.mount_path for volume in access.volumes or ())]
    taken = {posixpath.normpath(path) for path in paths if path}
    for index, scratch in enumerate(run.scratch or ()):
        if scratch.path in taken:
            raise Fault(Reason.INVALID_SPEC, f"run.scratch[{index}].path: {quote(scratch.path)} is mounted twice")
        taken.add(scratch.path)
    resources = run.resources or Resources()
    limit = ((resources.requests or {}) | (resources.limits or {})).get("memory")
    if run.shared_memory and limit is not None and in_bytes(run.shared_memory) > in_bytes(limit):
        advice = "raise run.resources.limits.memory"
        raise Fault(Reason.INVALID_SPEC, f"run.sharedMemory counts as memory, and is over the limit {limit}; {advice}")


def check_files(value: Any, root: str) -> None:
    """Raise Fault if an input holds a malformed file value."""
    try:
        files.find(value, root)
    except BadData as error:
        raise Fault(Reason.INVALID_INPUT, str(error)) from None


def check_worker(spec: WorkerSpec, evaluator: Evaluator) -> None:
    """Raise Fault if the Worker's program, access, expressions or schemas are invalid."""
    check_run(spec.run, evaluator, spec.access)
    check_access(spec)
    if spec.approval and spec.approval.message:
        Template.parse(spec.approval.message, "approval.message").check(("input",), evaluator)
    Template.parse(spec.idempotency_key, "idempotencyKey").check(("input",), evaluator)
    evaluator.check_schema(spec.input_schema, "inputSchema")
    evaluator.check_schema(spec.output_schema, "outputSchema")


def check_call(call: Call, evaluator: Evaluator) -> None:
    """Raise Fault if the inline program, time-outs or output schema of a step, Task or compensation are invalid."""
    if call.run:
        check_run(call.run, evaluator)
        if call.run.llm and call.run.llm.tool_calls:
            raise Fault(Reason.INVALID_SPEC, ONLY_FOR_PLANNERS)
    check_timeout(call.timeout, "timeout")
    if isinstance(call, Work):
        check_timeout(call.start_timeout, "startTimeout")
        check_timeout(call.supervise.call_timeout if call.supervise else None, "supervise.callTimeout")
        evaluator.check_schema(call.output_schema, "outputSchema")


def gate_templates(work: Work) -> Iterator[tuple[Template, tuple[str, ...]]]:
    """Yield the rules, messages and waits that a Task evaluates itself, each with the variables that the Task adds."""
    validation, with_output = work.validation, ("output", STEP_INPUT)
    for index, rule in enumerate((validation and validation.checks) or ()):
        yield rule_template(rule, index), with_output
        yield Template.parse(rule.reason, f"validate.rules[{index}].reason"), with_output
    for field, gate in work.gates.items():
        yield (
            Template.parse(gate.message, f"{field}.message"),
            with_output if field == "validate.approval" else (STEP_INPUT,),
        )
    if wait := work.wait:
        yield Template.parse(wait.for_, "wait.for"), ()
        yield Template.parse(wait.until, "wait.until"), ()
        if wait.signal and wait.signal.when:
            yield condition_template(wait.signal.when, "wait.signal.when"), ("signal",)


def rule_template(rule: Check, index: int) -> Template:
    return condition_template(rule.check, f"validate.rules[{index}].check")


def condition_template(written: str, field: str) -> Template:
    """Parse a condition, or raise Fault if it is not exactly one expression."""
    template = Template.parse(written.strip(), field)
    if not template.is_one_expression:
        raise Fault(Reason.INVALID_SPEC, f"{template.field} must be one <% expression %>")
    return template


def check_timeout(duration: str | None, field: str) -> None:
    """Raise Fault if the time-out is zero."""
    if duration and not parse_duration(duration):
        raise Fault(Reason.INVALID_SPEC, f"{field} is zero, which would leave no time at all; raise or remove it")


def render_arguments(
    run: Run, task_input: Any, evaluator: Evaluator, with_paths: Callable[[Any], Any]
) -> tuple[str, ...]:
    """Return `run.args` with expressions evaluated, or raise Fault if a process could not be given them.

    `with_paths` replaces the files in an expression's result with their paths in the pod.
    """
    rendered = []
    for argument in _arguments(run):
        text = as_text(with_paths(argument.render({"input": task_input}, evaluator)))
        if "\0" in text:
            raise Fault(Reason.INVALID_INPUT, f"{argument.field} would hold a NUL character; read $REEVE_INPUT instead")
        if len(text.encode()) > limits.ARGUMENT_BYTES:
            raise Fault(Reason.TOO_LARGE, f"{argument.field} would reach 128 KiB; read $REEVE_INPUT instead")
        rendered.append(text)
        if sum(map(len, rendered)) > limits.HANDED_BYTES:
            raise Fault(Reason.TOO_LARGE, "run.args would be over the limit of 250 KiB; read $REEVE_INPUT instead")
    return tuple(rendered)
