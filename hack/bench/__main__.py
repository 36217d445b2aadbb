"""Measure Reeve on the local cluster, and print each figure beside its target."""

import argparse
import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from statistics import median

from hack.bench import files, floods, loops, pages, requirements, rows, standby, supervisor, webhook
from hack.bench.probe import command
from hack.bench.rows import Figures
from reeve.client.connection import Client
from reeve.kube.connection import connect

Measurement = Callable[[Client], Awaitable[Figures]]

CLUSTER = str(Path(__file__).parent.parent / "cluster.sh")
REAL: tuple[Measurement, ...] = (
    rows.idle,
    rows.chains,
    rows.wide,
    standby.gaps,
    standby.empty_steps,
    standby.agent,
    loops.batches,
    requirements.requirements,
    rows.neighbour,
    floods.documents,
    floods.recursion,
    webhook.hanging_webhook,
    files.transfers,
)
# These run with the Job controller and the scheduler paused. Where pods are needed, `nodes.play` fakes them.
PLAYED: tuple[Measurement, ...] = (
    rows.crowded,
    supervisor.rounds,
    loops.turns,
    loops.sleeping,
    rows.waiting,
    rows.thousand,
    rows.ten_thousand,
    pages.pages,
)
# These are slow to set up, and take their medians themselves.
RUN_ONCE = (loops.turns, loops.sleeping, rows.waiting, rows.ten_thousand, pages.pages)
# The rest are run 3 times.
ROUNDS: dict[Measurement, int] = {rows.wide: 7}
NO_TARGET = float("inf")
# Title, figure, what it is divided by, unit, and the most that the figure or the ratio may be.
TABLE: tuple[tuple[str, str, str | None, str, float], ...] = (
    ("Chain of 20 busybox steps", "chain", "chain floor", "s", 1.15),
    ("Fan-out of 60", "fan-out", "fan-out floor", "s", 1.3),
    ("Between two Python steps of 1 s, to the same with lookahead: false", "gap", "cold gap", "ms", 0.2),
    ("Chain of 20 empty Python steps, to the cold floor", "python", "cold floor", "s", 0.6),
    ("The same, to the floor for pods started ahead", "python", "floor ahead", "s", NO_TARGET),
    ("An agent's overhead a round, to the same with no standby", "round", "cold round", "ms", 0.35),
    ("API writes a standby step", "standby writes", None, "", 14),
    ("A step with one small stored requirement, to one with none", "small requirement", "no requirement", "s", 3),
    ("A step that imports stored pandas, to one with no requirement", "pandas", "no requirement", "s", NO_TARGET),
    ("2,000 items in batches of 250, to a fan-out of 8", "batches", "eight", "s", 1.5),
    ("API writes a step", "writes", None, "", 10),
    ("API writes when idle, but the Lease", "idle writes", None, "", 0),
    ("Container end to next Job", "handover", None, "ms", 100),
    ("The same beside a fan-out of 1,000 (played)", "crowded handover", None, "ms", 100),
    ("Chain of 100 routes", "routes", None, "s", 1),
    ("CPU an item, 10,000 to 1,000 (played)", "10,000 cpu", "1,000 cpu", "ms", 1.5),
    ("Bytes sent an item, 10,000 to 1,000 (played)", "10,000 bytes", "1,000 bytes", "B", 1.5),
    ("Peak memory while running those 10,000 (played)", "full memory", None, "MiB", 300),
    ("Peak memory after a restart with them (played)", "restart memory", None, "MiB", 300),
    ("Lease to a new workflow's first Job (played)", "first job", None, "s", 15),
    ("CPU for round 300 to round 10, with historyRounds 5 (played)", "history 300", "history 10", "ms", 1.5),
    ("The same with a conversation (played)", "conversation 300", "conversation 10", "ms", 1.5),
    ("CPU for turn 500 of a loop to turn 10 (played)", "turn 500", "turn 10", "ms", 1.2),
    ("Bytes sent for turn 500 to turn 10 (played)", "turn 500 bytes", "turn 10 bytes", "B", 1.2),
    ("API writes in a minute while 1,000 Workflows sleep", "sleeping writes", None, "", 0),
    ("1,000 Workflows waiting for approval", "waiting", None, "% of a core", 2),
    ("Peak memory with 30 Workflows of 300 items and a 200 KB document", "documents memory", None, "MiB", 300),
    ("Another namespace's delay beside those 30", "documents delay", None, "s", 2),
    ("Another namespace's delay beside a template that calls itself", "recursion delay", None, "s", 2),
    ("Idle memory, helpers included", "idle memory", None, "MiB", 150),
    ("A neighbour's delay beside hostile workflows", "delay", None, "s", 2),
    ("Another namespace's delay beside a webhook that hangs for 24 Workflows", "webhook delay", None, "s", 2),
    ("Upload of 2 GiB from a pod, to curl and SHA-256", "large upload", "curl floor", "s", 2),
    ("Download of 2 GiB to a pod, to curl and SHA-256", "large download", "curl floor", "s", 2),
    ("Upload of a directory of 10,000 small files", "small upload", None, "s", 10),
    ("Download of that directory", "small download", None, "s", 10),
    ("Peak memory of the pod in those transfers", "transfer memory", None, "MiB", 200),
    ("Peak memory of the file service", "service memory", None, "MiB", 200),
    ("The UI shows a list of 2,000 runs (played)", "runs page", None, "s", 2),
    ("The UI shows the graph of a run of 500 steps (played)", "steps page", None, "s", 2),
    ("The UI shows its timeline (played)", "steps timeline", None, "s", 2),
    ("The UI shows a run of 10,000 items (played)", "items page", None, "s", 2),
    ("The UI shows the list of those items (played)", "items list", None, "s", 2),
    ("A change appears in the list of runs (played)", "runs change", None, "s", 1),
    ("A change appears in the run of 500 steps (played)", "steps change", None, "s", 1),
    ("A change appears in the run of 10,000 items (played)", "items change", None, "s", 1),
    ("Watches for 50 open pages, to those for one", "many pages watches", "one page watches", "", 1),
    ("From starting reeve ui to the run of 10,000 items (played)", "first page", None, "s", NO_TARGET),
    ("Peak memory of reeve ui with all those (played)", "ui memory", None, "MiB", NO_TARGET),
)


def _short(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def table(found: dict[str, list[float]]) -> Iterator[str]:
    """Yield the lines of a Markdown table that compares each figure's median with its target.

    A ratio is the median of the rounds' ratios, since the machine's speed changes less within a round.
    """
    figures = {name: median(values) for name, values in found.items()}
    yield "\n| Work | Measured | Target | Met |\n| --- | --- | --- | --- |"
    for title, name, base, unit, most in TABLE:
        if name in figures and base in (None, *figures):
            value, shown = figures[name], f"{_short(figures[name])} {unit}".strip()
            if base:
                value = median(one / other for one, other in zip(found[name], found[base], strict=False))
                shown = f"{value:.2f} ({shown} to {_short(figures[base])} {unit})"
            verdict = "none | " if most == NO_TARGET else f"{most:g} | {'yes' if value <= most else 'NO'}"
            yield f"| {title} | {shown} | {verdict} |"


async def main(rounds: int | None, only: list[str]) -> None:
    """Run the measurements named in `only`, or all of them, and print the median of each figure."""
    found: dict[str, list[float]] = defaultdict(list)

    async def measure(measurements: list[Measurement]) -> None:
        for measurement in measurements:
            for _ in range(1 if measurement in RUN_ONCE else rounds or ROUNDS.get(measurement, 3)):
                figures = await measurement(client)
                print(", ".join(f"{name} {value:,.2f}" for name, value in figures.items()), flush=True)
                for name, value in figures.items():
                    found[name].append(value)

    real, played = ([one for one in group if not only or one.__name__ in only] for group in (REAL, PLAYED))
    async with connect() as connection:
        client = Client(connection, timeout=120)
        try:
            await measure(real)
            if played:
                await command(CLUSTER, "pause-controllers")
                await measure(played)
        finally:
            print("\n".join(table(found)))
            if played:
                print("\nRemoving the local cluster, which is full of played pods; `make up` starts another.")
                await command(CLUSTER, "down")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int)
    parser.add_argument("--only", nargs="+", default=[], choices=[one.__name__ for one in (*REAL, *PLAYED)])
    asyncio.run(main(**vars(parser.parse_args())))
