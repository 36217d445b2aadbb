"""Compiles the fields of a Workflow that may hold expressions.

Compiling checks that an expression names only variables and steps that exist, and records which steps it reads. The
Workflow's dependency graph is built from those reads.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from reeve.api.data import Path, Payload, kind_of
from reeve.api.fault import Fault, located
from reeve.api.text import quote, suggestion
from reeve.api.v1alpha1.status import Reason
from reeve.expressions.evaluator import Evaluator
from reeve.expressions.lexer import CALLBACKS
from reeve.expressions.template import Template

STEP_FIELDS = ("output", "phase", "reason", "message")
WORKFLOW_FIELDS = ("name", "namespace", "uid", "scheduledAt")
# These say how the main steps ended, so only `finally` can read them.
ENDING_FIELDS = ("phase", "reason", "message", "failedSteps")


@dataclass(frozen=True)
class Reads:
    """The steps that a field's expressions read."""

    # Each step that is read, with the first place that reads it.
    steps: Mapping[str, str]
    # The steps whose output is read, and not only their phase, reason or message.
    outputs: frozenset[str]


@dataclass(frozen=True)
class Formula:
    """A field's value that may hold expressions, with the steps that those expressions read."""

    template: Template
    reads: Reads

    @property
    def paths(self) -> list[Path]:
        """Return every path that the expressions read."""
        return [path for _, expression in self.template.expressions() for path in expression.reads]


def _invalid(message: str) -> Fault:
    return Fault(Reason.INVALID_SPEC, message)


@dataclass(frozen=True)
class FormulaCompiler:
    """Compiles fields against the variables and steps that are visible at one place in a Workflow."""

    evaluator: Evaluator
    steps: frozenset[str]
    # The `finally` steps, which the main steps may not depend on.
    later_steps: frozenset[str]
    names: tuple[str, ...] = ("input", "steps", "workflow", CALLBACKS)
    is_finally: bool = False
    # The labels that each route step declares.
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # The steps that wait for a signal.
    awaiting: tuple[str, ...] = ()
    # Collects the steps that callback() is called for. All copies of a compiler share it.
    callbacks: set[str] = field(default_factory=set)

    def plus(self, *names: str) -> "FormulaCompiler":
        """Return a compiler that also allows these variables."""
        return replace(self, names=(*self.names, *names))

    def in_finally(self) -> "FormulaCompiler":
        """Return a compiler for `finally` steps, which may read each other and how the main steps ended."""
        return replace(self, steps=self.steps | self.later_steps, later_steps=frozenset(), is_finally=True)

    def step(self, written: str, place: str) -> str:
        """Return the name of the step that `written` refers to, or raise Fault. An `_` stands for a `-`."""
        name = written.replace("_", "-")
        if name in self.later_steps:
            raise _invalid(f"{place}: step {quote(name)} is in finally, so only other steps there can depend on it")
        if name not in self.steps:
            hyphenated = sorted(known for known in self.steps if known.startswith(f"{name}-"))
            if hyphenated and place != "needs":
                advice = f"; for step {quote(hyphenated[0])} write steps.{hyphenated[0].replace('-', '_')}"
            else:
                advice = suggestion(name, sorted(self.steps)) or "; add it, or correct the name"
            raise _invalid(f"{place}: there is no step {quote(written)}{advice}")
        return name

    def formula(self, value: Any, field: str) -> Formula:
        """Compile a field whose strings may hold expressions."""
        template = Template.parse(value, field)
        return Formula(template, self.check(template))

    def typed_formula(self, written: Payload, field: str, literal: type) -> Formula:
        """Compile a field that must be one expression or a literal of the given type, such as `when` or `forEach`."""
        value = written.value
        # A YAML block leaves white space around the expression.
        formula = self.formula(value.strip() if isinstance(value, str) else value, field)
        if not (isinstance(value, literal) or formula.template.is_one_expression):
            raise _invalid(f"{field} is {kind_of(value)}; write {kind_of(literal())}, or one <% expression %>")
        return formula

    def check(self, template: Template) -> Reads:
        """Return the steps that the template reads, or raise Fault if it names something unknown."""
        steps: dict[str, str] = {}
        outputs: set[str] = set()
        for place, expression in template.expressions():
            for path in expression.reads:
                if path[0] == "steps":
                    name = self._step_in(path, place)
                    steps.setdefault(name, place)
                    outputs |= {name} if path[2:3] in ((), ("output",)) else set()
                elif path[0] == CALLBACKS:
                    self._check_callback(path, place)
                elif path[0] == "workflow" and len(path) > 1:
                    with located(place):
                        self._check_workflow_field(str(path[1]))
            for path, label in expression.comparisons() if self.labels else ():
                self._check_label(path, label, place)
        template.check(self.names, self.evaluator)
        return Reads(steps, frozenset(outputs))

    def _step_in(self, path: Path, place: str) -> str:
        if len(path) == 1:
            raise _invalid(f"{place}: name the step, as in steps.NAME.output, so that the order is known beforehand")
        name = self.step(str(path[1]), place)
        if len(path) > 2 and path[2] not in STEP_FIELDS:
            advice = suggestion(str(path[2]), STEP_FIELDS) or f"; it has {', '.join(STEP_FIELDS)}"
            raise _invalid(f"{place}: a step has no {quote(str(path[2]))}{advice}")
        return name

    def _check_label(self, path: Path, label: str, place: str) -> None:
        is_label = path[0] == "steps" and path[2:] == ("output", "label")
        declared = self.labels.get(str(path[1]).replace("_", "-")) if is_label else None
        if declared and label not in declared:
            advice = suggestion(label, declared) or f"; it has {', '.join(map(quote, declared))}"
            raise _invalid(f"{place}: the route {quote(str(path[1]))} has no label {quote(label)}{advice}")

    def _check_workflow_field(self, field: str) -> None:
        if field in ENDING_FIELDS and not self.is_finally:
            raise _invalid(f"workflow.{field} is known only in finally")
        if field not in (known := (*WORKFLOW_FIELDS, *(ENDING_FIELDS if self.is_finally else ()))):
            raise _invalid(f"workflow has no {quote(field)}; it has {', '.join(known)}")

    def _check_callback(self, path: Path, place: str) -> None:
        name = "".join(map(str, path[1:2])).replace("_", "-")
        if name not in self.awaiting:
            advice = suggestion(name, self.awaiting) or "; name a step that has wait.signal"
            raise _invalid(f"{place}: callback(): no step {quote(name)} waits for a signal{advice}")
        self.callbacks.add(name)
