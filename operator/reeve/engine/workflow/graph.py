"""Checks a Workflow's spec and compiles it into a graph of steps.

The first problem that is found raises a Fault, and no step starts until the whole spec compiles. A step depends on the
steps that it lists in `needs`, that its expressions read, and that its kind names as sources.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

from reeve.api import limits, signals
from reeve.api.data import Payload, value_of
from reeve.api.fault import Fault, located, valid_data
from reeve.api.stored import digest
from reeve.api.text import quote, suggestion
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.workflow import Blueprint, Step, Workflow
from reeve.engine import kinds
from reeve.engine.checks import STEP_INPUT, check_call, check_files, check_timeout, gate_templates
from reeve.engine.formulas import Formula, FormulaCompiler
from reeve.engine.kinds.interface import Compiled, StepKind
from reeve.engine.workflow.concurrency_key import key_of
from reeve.expressions.evaluator import Evaluator

DEFAULT_PARALLELISM = 50


@dataclass(frozen=True)
class Node:
    """One compiled step: its expressions, and the steps that it depends on."""

    step: Step
    kind: StepKind
    # A digest of the step as it is written.
    definition: str
    join: str
    input: Formula
    when: Formula | None
    for_each: Formula | None
    # The formulas of `compensate.input` and `idempotencyKey`.
    undo_input: Formula | None
    key: Formula | None
    # The formulas of `repeat.until` and `repeat.input`.
    until: Formula | None
    next_input: Formula | None
    # The rules, messages and waits that the step's Tasks evaluate.
    gates: tuple[Formula, ...]
    # The fields that belong to the step's kind.
    compiled: Compiled
    # The steps that must have ended before this step starts.
    after: tuple[str, ...]
    # The steps whose success `join` tests. A step is left out if only its phase, reason or message is read.
    joins: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.step.name

    @property
    def formulas(self) -> Iterator[Formula]:
        """The formulas from which the step's dependencies are taken."""
        own = (self.when, self.for_each, self.input, self.key, self.until, self.next_input)
        return filter(None, (*own, *self.gates, *self.compiled.formulas))


@dataclass(frozen=True)
class Graph:
    """A compiled spec."""

    # Both are in dependency order: each step comes after all that it depends on.
    steps: tuple[Node, ...]
    finally_steps: tuple[Node, ...]
    # The names of all steps in the order of the spec, which is also their order in status.
    names: tuple[str, ...]
    input: Any
    input_digest: str
    output: Formula
    # A digest of `output` and `outputSchema` as they are written.
    output_definition: str
    parallelism: int
    concurrency_key: str | None
    has_callbacks: bool

    @cached_property
    def nodes(self) -> dict[str, Node]:
        return {node.name: node for node in (*self.steps, *self.finally_steps)}


def graph_of(workflow: Workflow, evaluator: Evaluator) -> Graph:
    """Return the Workflow's compiled graph, or raise Fault if the Workflow is invalid."""
    if workflow.problem:
        raise Fault(Reason.INVALID_SPEC, workflow.problem)
    if workflow.spec.undo and not workflow.metadata.workflow_uid:
        raise Fault(Reason.INVALID_SPEC, "spec.undo is set only by a parent Workflow; remove it")
    graph = compile_graph(workflow.spec, evaluator)
    for name, number in (workflow.spec.reruns or {}).items():
        # An old number may outlive its step, since `reeve rerun` sets it outside the manifest.
        if name not in graph.nodes and number > (workflow.status.reruns or {}).get(name, 0):
            advice = suggestion(name, graph.names) or "; remove it"
            raise Fault(Reason.INVALID_SPEC, f"spec.reruns: there is no step {quote(name)}{advice}")
    return graph


def check_input(spec: Blueprint, evaluator: Evaluator, *, is_complete: bool = True) -> Any:
    """Return the value of `spec.input`, or raise Fault if it is invalid.

    Pass `is_complete=False` for a template. Its input holds only defaults, which need not satisfy `inputSchema`.
    """
    given = spec.input or Payload.of({})
    value = valid_data(given.value, "spec.input", Reason.INVALID_INPUT)
    check_files(given, "spec.input")
    evaluator.validate(spec.input_schema if is_complete else None, given, "input", Reason.INVALID_INPUT)
    return value


def compile_graph(spec: Blueprint, evaluator: Evaluator, *, is_complete: bool = True) -> Graph:
    """Compile the spec of a Workflow or template, or raise Fault. `is_complete` is as for `check_input`."""
    main_specs, finally_specs = spec.steps or (), spec.finally_ or ()
    names = tuple(step.name for step in (*main_specs, *finally_specs))
    _check_names(names)
    check_timeout(spec.timeout, "spec.timeout")
    evaluator.check_schema(spec.input_schema, "spec.inputSchema")
    evaluator.check_schema(spec.output_schema, "spec.outputSchema")
    labels = {step.name: found for step in (*main_specs, *finally_specs) if (found := _kind(step).labels(step))}
    compiler = FormulaCompiler(
        evaluator,
        steps=frozenset(names[: len(main_specs)]),
        later_steps=frozenset(names[len(main_specs) :]),
        labels=labels,
        awaiting=tuple(signals.awaiting_steps(spec)),
    )
    steps = _in_dependency_order([_node(step, compiler) for step in main_specs])
    finally_steps = _in_dependency_order([_node(step, compiler.in_finally()) for step in finally_specs])
    _check_in_graph((*steps, *finally_steps))
    output = compiler.formula(value_of(spec.output), "spec.output")
    workflow_input = check_input(spec, evaluator, is_complete=is_complete)
    return Graph(
        steps=steps,
        finally_steps=finally_steps,
        names=names,
        input=workflow_input,
        input_digest=digest(workflow_input),
        output=output,
        output_definition=digest(value_of(spec.output), value_of(spec.output_schema)),
        parallelism=spec.parallelism or DEFAULT_PARALLELISM,
        has_callbacks=bool(compiler.callbacks),
        # With no steps, the spec names a template whose default input is not known here.
        concurrency_key=key_of(spec, workflow_input, evaluator, is_complete=is_complete and bool(main_specs)),
    )


def _check_names(names: tuple[str, ...]) -> None:
    if len(names) > limits.STEPS:
        raise Fault(Reason.TOO_LARGE, f"{len(names)} steps are over the limit of {limits.STEPS}; use forEach")
    if duplicate := next((name for index, name in enumerate(names) if name in names[:index]), None):
        raise Fault(Reason.INVALID_SPEC, f"step {quote(duplicate)}: name: it is in both steps and finally; rename one")


def _input(written: Payload | None, compiler: FormulaCompiler) -> Formula:
    return compiler.formula({} if written is None else written.value, "input")


def _kind(step: Step) -> StepKind:
    with located(f"step {quote(step.name)}"):
        return kinds.kind_of(step)


def _node(step: Step, compiler: FormulaCompiler) -> Node:
    kind = _kind(step)
    with located(f"step {quote(step.name)}"):
        check_call(step, compiler.evaluator)
        needs = [compiler.step(name, "needs") for name in step.needs or ()]
        when = compiler.typed_formula(step.when, "when", bool) if step.when else None
        for_each = compiler.typed_formula(step.for_each, "forEach", list) if step.for_each else None
        item_compiler = compiler.plus("item", "index") if for_each else compiler
        item_compiler = item_compiler.plus("iteration") if step.repeat else item_compiler
        step_input = _input(step.input, item_compiler)
        until, next_input = _repeat(step, item_compiler.plus("output"))
        undo_input = _undo_input(step, item_compiler)
        key = item_compiler.formula(step.idempotency_key, "idempotencyKey") if step.idempotency_key else None
        gates = [
            Formula(template, item_compiler.plus(*added).check(template)) for template, added in gate_templates(step)
        ]
        compiled = kind.compile(step, compiler)
    node = Node(
        step=step,
        kind=kind,
        definition=digest(step.to_json()),
        join=step.join or ("Always" if compiler.is_finally else kind.default_join),
        input=step_input,
        when=when,
        for_each=for_each,
        undo_input=undo_input,
        key=key,
        until=until,
        next_input=next_input,
        gates=tuple(gates),
        compiled=compiled,
        after=(),
        joins=(),
    )
    return replace(
        node,
        after=tuple(
            sorted({*needs, *compiled.sources, *(name for formula in node.formulas for name in formula.reads.steps)})
        ),
        joins=tuple(
            sorted({*needs, *compiled.sources, *(name for formula in node.formulas for name in formula.reads.outputs)})
        ),
    )


def _repeat(step: Step, compiler: FormulaCompiler) -> tuple[Formula | None, Formula | None]:
    if step.repeat is None:
        return None, None
    until, overlay = compiler.typed_formula(step.repeat.until, "repeat.until", bool), step.repeat.input
    return until, compiler.formula(overlay.value, "repeat.input") if overlay else None


def _check_in_graph(nodes: Collection[Node]) -> None:
    """Let each step's kind check the step against the other steps."""
    steps = {node.name: node.step for node in nodes}
    for node in nodes:
        with located(f"step {quote(node.name)}"):
            node.kind.check_in_graph(node.step, node.compiled, steps)


def _undo_input(step: Step, compiler: FormulaCompiler) -> Formula | None:
    if step.compensate is None:
        return None
    with located("compensate"):
        if compiler.is_finally:
            raise Fault(Reason.INVALID_SPEC, "a step in finally runs last, so nothing would undo it; remove this")
        check_call(step.compensate, compiler.evaluator)
        return _input(step.compensate.input, compiler.plus("output", STEP_INPUT))


def _in_dependency_order(nodes: Collection[Node]) -> tuple[Node, ...]:
    """Sort the nodes into dependency order, or raise a Fault that names a cycle."""
    by_name = {node.name: node for node in nodes}
    sorter: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(by_name, ()))
    for node in nodes:
        sorter.add(node.name, *(name for name in node.after if name in by_name))
    try:
        return tuple(by_name[name] for name in sorter.static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        field = next(_fields_naming(by_name[cycle[0]], cycle[1]))
        message = f"step {quote(cycle[0])}: {field}: makes a cycle, {' → '.join(cycle)}; remove one of these links"
        raise Fault(Reason.INVALID_SPEC, message) from None


def _fields_naming(node: Node, other: str) -> Iterator[str]:
    """Yield the fields through which the node may depend on the step `other`, the most specific first."""
    for formula in node.formulas:
        if other in formula.reads.steps:
            yield formula.reads.steps[other]
    yield node.compiled.sources_field if other in node.compiled.sources else "needs"
