"""Places a Workflow's boxes in columns from left to right, and routes the arrows between them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from reeve.drawing.picture import Box

MARGIN, COLUMN_GAP, ROW_GAP = 12, 44, 18
# Gives the least width of a box, and its height.
Size = Callable[[Box], tuple[float, float]]


@dataclass
class Cell:
    """A place in a column, which holds a box or else the gap through which a long arrow crosses the column."""

    column: int
    box: Box | None = None
    width: float = 0
    height: float = 0
    before: "list[Cell]" = field(default_factory=list)
    left: float = 0
    right: float = 0
    middle: float = 0


@dataclass(frozen=True)
class Arrow:
    target: Box
    # As in the `d` attribute of an SVG path.
    path: str


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    # The cells that hold a box, column by column.
    cells: list[Cell]
    arrows: list[Arrow]


def lay_out(boxes: Sequence[Box], size: Size) -> Layout:
    """Return the picture's geometry. Each box must come after the boxes that it depends on."""
    columns, ways = _columns(boxes, size)
    width, height = _place(columns)
    arrows = [Arrow(way[-1].box, _path(way)) for way in ways if way[-1].box]
    return Layout(width, height, [cell for column in columns for cell in column if cell.box], arrows)


def _columns(boxes: Sequence[Box], size: Size) -> tuple[list[list[Cell]], list[list[Cell]]]:
    """Return the cells of each column, and for each arrow the cells that it passes through."""
    cells: dict[str, Cell] = {}
    columns: list[list[Cell]] = []
    ways = []
    for box in boxes:
        cell = cells[box.name] = Cell(max((cells[name].column + 1 for name in box.after), default=0), box, *size(box))
        columns += [[]] if cell.column == len(columns) else []
        for name in box.after:
            gaps = [Cell(column) for column in range(cells[name].column + 1, cell.column)]
            ways.append([cells[name], *gaps, cell])
            for earlier, later in pairwise(ways[-1]):
                later.before.append(earlier)
            for gap in gaps:
                columns[gap.column].append(gap)
        columns[cell.column].append(cell)
    return columns, ways


def _place(columns: list[list[Cell]]) -> tuple[float, float]:
    """Set each cell's coordinates, and return the picture's width and height.

    A cell goes near its predecessors, which keeps most arrows from crossing.
    """
    heights = [sum(cell.height + ROW_GAP for cell in column) - ROW_GAP for column in columns]
    left: float = MARGIN
    for column, height in zip(columns, heights, strict=True):
        column.sort(key=lambda cell: fmean([one.middle for one in cell.before] or [0]))
        top, width = MARGIN + (max(heights) - height) / 2, max(cell.width for cell in column)
        for cell in column:
            cell.left, cell.right, cell.middle = left, left + width, top + cell.height / 2
            top += cell.height + ROW_GAP
        left += width + COLUMN_GAP
    return left - COLUMN_GAP + MARGIN, max(heights) + 2 * MARGIN


def _path(way: list[Cell]) -> str:
    path = f"M{way[0].right:.0f} {way[0].middle:.0f}"
    for start, end in pairwise(way):
        bend = (start.right + end.left) / 2
        path += f"C{bend:.0f} {start.middle:.0f} {bend:.0f} {end.middle:.0f} {end.left - 6:.0f} {end.middle:.0f}"
        path += f"H{end.left if end.box else end.right:.0f}"
    return path
