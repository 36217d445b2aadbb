"""Decides what a picture of a Workflow shows: a box for each step, and arrows for its dependencies.

An arrow is left out if a longer path already implies it.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from reeve.api.text import clip, printable
from reeve.api.v1alpha1.status import Phase
from reeve.api.v1alpha1.workflow_status import StepStatus
from reeve.engine.workflow.graph import Graph, Node

# Fill and border. Boxes are light with dark text, so they read on any page.
COLOURS = {
    Phase.PENDING: ("#ffffff", "#8c959f"),
    Phase.RUNNING: ("#ddf4ff", "#0969da"),
    Phase.WAITING: ("#fff8c5", "#bf8700"),
    Phase.SUSPENDED: ("#fbefff", "#8250df"),
    Phase.SUCCEEDED: ("#dafbe1", "#1a7f37"),
    Phase.FAILED: ("#ffebe9", "#cf222e"),
    Phase.CANCELLED: ("#fff1e5", "#bc4c00"),
    Phase.SKIPPED: ("#eaeef2", "#8c959f"),
}


@dataclass(frozen=True)
class Box:
    """One step in the picture."""

    name: str
    # The text below the name.
    lines: tuple[str, ...]
    phase: Phase
    # The steps from which an arrow leads to this box.
    after: tuple[str, ...]
    is_finally: bool


def boxes(graph: Graph, records: Mapping[str, StepStatus]) -> list[Box]:
    """Return a box for each step, ordered so that every step comes after those that it depends on."""
    found: list[Box] = []
    above: dict[str, set[str]] = {}
    main = {node.name for node in graph.steps}
    for node in (*graph.steps, *graph.finally_steps):
        after = {*node.after, *(() if node.name in main else main)}
        implied = set().union(*(above[name] for name in after))
        above[node.name], record = after | implied, records.get(node.name)
        phase = record.phase if record else Phase.PENDING
        found.append(Box(node.name, _lines(node, record), phase, tuple(sorted(after - implied)), node.name not in main))
    return found


def _lines(node: Node, record: StepStatus | None) -> tuple[str, ...]:
    step = node.step
    marks = {
        f"batches of {step.batch_size}" if step.batch_size else "each": step.for_each,
        "repeated": step.repeat,
        "approved": step.approval and step.kind_field != "approval",
        "validated": step.validation,
        "undoable": step.compensate,
    }
    lines = [node.kind.caption(step), ", ".join(mark for mark, present in marks.items() if present)]
    if record:
        items = f" {record.items.succeeded}/{record.items.total}" if record.items else ""
        undone = ", undone" if record.compensation and record.compensation.phase is Phase.SUCCEEDED else ""
        lines.append(f"{record.phase}{items}{undone}" + (f": {record.label}" if record.label else ""))
    return tuple(clip(printable(line), 40) for line in lines if line)
