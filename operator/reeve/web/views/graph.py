"""Lays out the graph of a run or a template, with a node for every step whether or not it has started."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from reeve.api.text import clip
from reeve.api.v1alpha1.workflow_status import StepStatus
from reeve.drawing.layout import Layout, lay_out
from reeve.drawing.picture import Box, boxes
from reeve.engine.workflow.graph import Graph

# In pixels. The letters' widths are those of the style sheet's fonts, with room to spare.
HEIGHT, LEAST_WIDTH, BESIDE_TEXT, NAME_LETTER, LETTER = 68, 190, 50, 8.6, 6.7
LONGEST_LINE = 30


@dataclass(frozen=True)
class Drawing:
    layout: Layout
    # The steps that stand for several Tasks: fan-outs and loops.
    stacked: frozenset[str]


def draw(graph: Graph, records: Mapping[str, StepStatus]) -> Drawing:
    """Return the drawing. Each box has two lines below its name: what the step does, and how far it has come."""
    found = []
    for box in boxes(graph, records):
        what, state = (box.lines[:-1], box.lines[-1]) if box.name in records else (box.lines, "")
        lines = (" · ".join(what), state) if state else (*what, "")[:2]
        found.append(replace(box, lines=tuple(clip(line, LONGEST_LINE) for line in lines)))
    stacked = frozenset(name for name, node in graph.nodes.items() if node.step.for_each or node.step.repeat)
    return Drawing(lay_out(found, _size), stacked)


def _size(box: Box) -> tuple[float, float]:
    # The state is left out, so that nodes do not move while a run goes on.
    return max(LEAST_WIDTH, BESIDE_TEXT + NAME_LETTER * len(box.name), BESIDE_TEXT + LETTER * len(box.lines[0])), HEIGHT
