"""Draws a Workflow's status rows as a tree."""

from collections.abc import Iterator
from datetime import datetime

from rich.console import Console
from rich.text import Text

from reeve.api.text import age, printable
from reeve.api.v1alpha1.status import Phase
from reeve.client.status_rows import Row, workflow_row
from reeve.client.workflow_tree import WorkflowTree

MARKS_AND_STYLES = {
    Phase.PENDING: ("·", "dim"),
    Phase.RUNNING: ("▶", "blue"),
    Phase.WAITING: ("?", "yellow"),
    Phase.SUSPENDED: ("‖", "magenta"),
    Phase.SUCCEEDED: ("✓", "green"),
    Phase.FAILED: ("✗", "red"),
    Phase.CANCELLED: ("■", "red"),
    Phase.SKIPPED: ("-", "dim"),
}


def walk(row: Row, path: str = "", branch: str = "", trunk: str = "") -> Iterator[tuple[str, str, Row]]:
    """Yield each row from top to bottom as (its path, such as `flow/step`; the branch drawn to its left; the row)."""
    yield path + row.name, branch, row
    for index, child in enumerate(row.children, 1):
        is_last = index == len(row.children)
        yield from walk(
            child, f"{path}{row.name}/", trunk + ("└─ " if is_last else "├─ "), trunk + ("   " if is_last else "│  ")
        )


def draw_lines(top: Row) -> list[Text]:
    """Return one styled line for each row, with the columns aligned."""
    rows = [(branch, row) for _, branch, row in walk(top)]
    width, lines = max(len(branch) + len(row.name) for branch, row in rows), []
    for branch, row in rows:
        mark, style = MARKS_AND_STYLES[row.phase]
        duration, facts = "" if row.duration is None else age(row.duration), ", ".join(row.facts)
        line = Text.assemble((branch, "dim"), (f"{mark} ", style), (row.name.ljust(width - len(branch)), "bold"))
        line.append(f"  {row.phase:<9}", style).append(f" {duration:>5}", "dim")
        line.append(printable(f"  {facts}") if facts else "", "dim")
        line.append(f"  {printable(row.message)}" if row.message else "").rstrip()
        lines.append(line)
    return lines


def print_tree(tree: WorkflowTree, now: datetime, *, to_stderr: bool = False) -> None:
    console = Console(stderr=to_stderr)
    for line in draw_lines(workflow_row(tree, now)):
        console.print(line, soft_wrap=True)
