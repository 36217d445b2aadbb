"""A Workflow's steps as a tree: live in a terminal, and as one line for each change in a pipe."""

from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from reeve.api import names
from reeve.api.status import Phase, Usage
from reeve.api.task import Task
from reeve.api.text import printable, quote
from reeve.api.workflow import Workflow
from reeve.api.workflow_status import WorkStatus
from reeve.cli.family import Family
from reeve.cli.printing import age
from reeve.engine.workflow import children

LOOKS = {
    Phase.PENDING: ("·", "dim"),
    Phase.RUNNING: ("▶", "blue"),
    Phase.WAITING: ("?", "yellow"),
    Phase.SUSPENDED: ("‖", "magenta"),
    Phase.SUCCEEDED: ("✓", "green"),
    Phase.FAILED: ("✗", "red"),
    Phase.CANCELLED: ("■", "red"),
    Phase.SKIPPED: ("-", "dim"),
}
SHOWN_OF_A_LIST = 5
UNSEEN_SECONDS = 5


@dataclass(frozen=True)
class Row:
    name: str
    phase: Phase
    facts: tuple[str, ...] = ()
    message: str | None = None
    took: str = ""
    below: "tuple[Row, ...]" = ()


def _spend(usage: Usage, least_attempts: int) -> Iterator[str]:
    if usage.attempts >= least_attempts:
        yield f"{usage.attempts} attempt{'s' * (usage.attempts != 1)}"
    if usage.tokens:
        yield f"{usage.tokens:,} tokens"
    if usage.cost != "0":
        yield f"cost {usage.cost}"


def _took(runs: Sequence[Task | Workflow], now: datetime) -> str:
    starts = [one.status.started_at for one in runs if one.status.started_at]
    return age(max(one.status.finished_at or now for one in runs) - min(starts)) if starts else ""


def rows(family: Family, now: datetime) -> Row:
    workflow, status = family.workflow, family.workflow.status
    created_at, message = workflow.metadata.created_at or now, status.message
    if status.observed_generation < 0 and (now - created_at).total_seconds() > UNSEEN_SECONDS:
        message = f"the operator has not seen it: is it running, and is {workflow.metadata.namespace} enabled?"
    is_in_a_step = not status.phase.ended and (message or "").startswith("step ")
    facts = (*([f"{status.progress.partition(' ')[0]} steps"] if status.progress else []), *_spend(status.usage, 1))
    steps = _steps(family, workflow, now)
    return Row(
        workflow.metadata.name, status.phase, facts, None if is_in_a_step else message, _took([workflow], now), steps
    )


def _steps(family: Family, workflow: Workflow, now: datetime) -> tuple[Row, ...]:
    found, made = [], family.tasks_of(workflow.metadata)
    groups = children.grouped(made, (), ())
    needs = _dependencies(workflow) if not workflow.status.phase.ended else {}
    unended = {record.name for record in workflow.status.steps if not record.phase.ended}
    for record in workflow.status.steps:
        before = [name for name in needs.get(record.name, ()) if name in unended]
        waits = f"after {', '.join(before[:4])}" if before and record.phase is Phase.PENDING else None
        found.append(
            _work(family, record.name, record.but(message=record.message or waits), groups[record.name, False], now)
        )
    for record in reversed(workflow.status.steps):
        if record.compensation:
            found.append(_work(family, f"undo {record.name}", record.compensation, groups[record.name, True], now))
    return tuple(found)


def _dependencies(workflow: Workflow) -> dict[str, tuple[str, ...]]:
    from reeve.cli.graphs import known_graph

    graph = known_graph(workflow)
    return {name: node.after for name, node in graph.nodes.items()} if graph else {}


def _work(family: Family, name: str, work: WorkStatus, group: children.Group, now: datetime) -> Row:
    tasks = [task for _, task in sorted(group.current.items())]
    spend = tuple(
        _spend(Usage.total([task.status.usage for task in tasks]), 2 if work.items is None else len(tasks) + 1)
    )
    if work.items is None:
        only = _task(family, name, tasks[0], now) if tasks else Row(name, work.phase)
        return Row(name, work.phase, only.facts, work.message, only.took, only.below)
    counts = (
        f"{work.items.succeeded}/{work.items.total} items",
        *([f"{work.items.failed} failed"] * bool(work.items.failed)),
    )
    notable = [task for task in tasks if task.status.phase is not Phase.SUCCEEDED][:SHOWN_OF_A_LIST]
    below = tuple(_task(family, f"item {children.item_of(task)}", task, now) for task in notable)
    return Row(name, work.phase, (*counts, *spend), None if below else work.message, _took(tasks, now), below)


def _task(family: Family, name: str, task: Task, now: datetime) -> Row:
    status, facts = task.status, []
    if status.progress and not status.phase.ended:
        facts.append(f"{status.progress.done}" + (f"/{status.progress.total}" if status.progress.total else " done"))
    facts += [f"round {status.supervision.round}"] if status.supervision else []
    facts += [f"revision {status.revision.number}"] if status.revision else []
    facts += (
        [f"fallback {quote(status.attempts[-1].worker or '')}"] if status.counters.fallbacks and status.attempts else []
    )
    helpers = [one for one in family.tasks_of(task.metadata) if not one.status.phase.ended][:SHOWN_OF_A_LIST]
    below = tuple(
        _task(family, f"{one.metadata.annotations[names.ROLE]} {one.spec.worker}", one, now) for one in helpers
    )
    if (child := family.child_of(task)) and names.COMPENSATES not in task.metadata.annotations:
        below = _steps(family, child, now)
    return Row(name, status.phase, (*facts, *_spend(status.usage, 2)), status.message, _took([task], now), below)


def _walk(row: Row, path: str = "", branch: str = "", trunk: str = "") -> Iterator[tuple[str, str, Row]]:
    yield path + row.name, branch, row
    for index, below in enumerate(row.below, 1):
        is_last = index == len(row.below)
        yield from _walk(
            below, f"{path}{row.name}/", trunk + ("└─ " if is_last else "├─ "), trunk + ("   " if is_last else "│  ")
        )


def lines(row: Row) -> list[Text]:
    found = list(_walk(row))
    width, drawn = max(len(branch) + len(one.name) for _, branch, one in found), []
    for _, branch, one in found:
        mark, style = LOOKS[one.phase]
        line = Text.assemble((branch, "dim"), (f"{mark} ", style), (one.name.ljust(width - len(branch)), "bold"))
        line.append(f"  {one.phase:<9}", style).append(f" {one.took:>5}", "dim")
        line.append(printable("".join(f"  {part}" for part in (", ".join(one.facts),) if part)), "dim")
        line.append(f"  {printable(one.message)}" if one.message else "").rstrip()
        drawn.append(line)
    return drawn


def print_tree(family: Family, now: datetime, *, to_stderr: bool = False) -> None:
    console = Console(stderr=to_stderr)
    for line in lines(rows(family, now)):
        console.print(line, soft_wrap=True)


async def watch(families: AsyncGenerator[Family, None], *, to_stderr: bool) -> Family:
    """Gives the last."""
    console, told = Console(stderr=to_stderr), dict[str, str]()
    is_live = console.is_terminal and not console.is_dumb_terminal
    with (
        Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False)
        if is_live
        else nullcontext() as live
    ):
        async with aclosing(families):
            async for family in families:
                row = rows(family, datetime.now(UTC))
                if live:
                    live.update(Group(*_fitting(row, console.height - 1)), refresh=True)
                else:
                    _tell_changes(row, told, console)
    if is_live:
        print_tree(family, datetime.now(UTC), to_stderr=to_stderr)
    return family


def _fitting(row: Row, height: int) -> list[Text]:
    """In a low terminal, what is under way comes before what has ended."""
    drawn, phases = lines(row), [one.phase for _, _, one in _walk(row)]
    first = next((index for index, phase in enumerate(phases) if index and not phase.ended), 1)
    skipped = max(min(first - 2, len(drawn) - height), 0)
    return [drawn[0], *drawn[1 + skipped :]]


def _tell_changes(row: Row, told: dict[str, str], console: Console) -> None:
    found = [(path, one) for path, _, one in _walk(row)]
    for path, one in (*found[1:], found[0]) if row.phase.ended else found:
        state = printable(f"{one.phase}" + (f": {one.message}" if one.message else ""))
        is_idle = one.phase is Phase.PENDING and (one.message or "after ").startswith("after ")
        if told.get(path) != state and not is_idle:
            told[path] = state
            facts = f" ({printable(', '.join(one.facts))})" if one.facts and one.phase.ended else ""
            console.print(Text(f"{path} {state}{facts}"), soft_wrap=True)
