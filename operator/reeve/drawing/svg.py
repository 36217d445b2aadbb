"""This module renders a workflow's boxes as an SVG, in columns from left to right. It needs no Graphviz."""

from collections.abc import Iterator, Sequence
from html import escape

from reeve.drawing.layout import Arrow, Cell, lay_out
from reeve.drawing.picture import COLOURS, Box

PADDING = 12
LINE, NAME_LETTER, LETTER = 16, 8.5, 6.7
ARROW = '<marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">'
ARROW += '<path d="M0 0L8 4L0 8z" fill="#8c959f"/></marker>'


def _size(box: Box) -> tuple[float, float]:
    text_width = max(NAME_LETTER * len(box.name), *(LETTER * len(line) for line in box.lines))
    return 2 * PADDING + text_width, 2 * PADDING + LINE * (1 + len(box.lines)) - 4


def _arrow(arrow: Arrow) -> str:
    dashes = ' stroke-dasharray="4 4"' if arrow.target.is_finally else ""
    return f'<path d="{arrow.path}" fill="none" stroke="#8c959f" stroke-width="1.5" marker-end="url(#tip)"{dashes}/>'


def _box(cell: Cell, box: Box) -> Iterator[str]:
    top, centre, (fill, border) = cell.middle - cell.height / 2, (cell.left + cell.right) / 2, COLOURS[box.phase]
    size = f'width="{cell.right - cell.left:.0f}" height="{cell.height:.0f}"'
    yield f'<rect x="{cell.left:.0f}" y="{top:.0f}" {size} rx="8" fill="{fill}" stroke="{border}" stroke-width="1.5"/>'
    for index, line in enumerate((box.name, *box.lines)):
        style = 'font-size="12" fill="#57606a"' if index else 'font-size="14" font-weight="bold" fill="#1f2328"'
        yield f'<text x="{centre:.0f}" y="{top + PADDING + 10 + LINE * index:.0f}" {style}>{escape(line)}</text>'


def svg(boxes: Sequence[Box]) -> str:
    """Return the SVG document. Each box must come after the boxes that it depends on."""
    layout = lay_out(boxes, _size)
    width, height = layout.width, layout.height
    size = f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    drawn = (line for cell in layout.cells if cell.box for line in _box(cell, cell.box))
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" text-anchor="middle">'
    return "\n".join((opening, ARROW, *map(_arrow, layout.arrows), *drawn, "</svg>\n"))
