"""This module measures sleeping Workflows, the late turns of a loop, and batches."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from statistics import median

from hack.bench import nodes, probe
from hack.bench.rows import QUIET_SECONDS, Figures
from hack.bench.space import BUSYBOX, SETTLE_SECONDS, Space, fresh
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.status import Reason
from reeve.client.connection import Client

SLEEPERS = 1000
# One turn takes too little CPU to read, so this many are read together.
WINDOW = 16
# Even then, one reading can be half as much again as the next.
PAIRS = 7
DOUBLE = {"python": "def run(input, task): return [row * 2 for row in input['rows']]"}


async def sleeping(client: Client) -> Figures:
    """Count the API writes while 1,000 Workflows sleep."""
    async with fresh(client, can_delete=False) as space:
        for number in range(SLEEPERS):
            await space.create(Kind.WORKFLOW, f"nap-{number}", spec={"steps": [{"name": "a", "wait": {"for": "1h"}}]})
        asleep = set[str]()
        async with aclosing(space.changes(Kind.WORKFLOW)) as workflows:
            async for body in workflows:
                asleep |= {body["metadata"]["name"]} if body["status"].get("reason") == Reason.SLEEPING else set()
                if len(asleep) == SLEEPERS:
                    break
        # The Events of their starts are sent at a limited rate.
        before = await probe.read(client)
        for _ in range(60):
            await asyncio.sleep(SETTLE_SECONDS)
            earlier, before = before, await probe.read(client)
            if earlier.writes == before.writes:
                break
        await asyncio.sleep(4 * QUIET_SECONDS)
        return {"sleeping writes": (await probe.read(client)).writes - before.writes}


@dataclass
class PlayedLoop:
    """An endless loop whose turns end only when they are played."""

    space: Space
    jobs: AsyncIterator[Object]
    seen: set[str] = field(default_factory=set)

    async def play(self, count: int) -> None:
        wanted = len(self.seen) + count
        while len(self.seen) < wanted:
            if (job := await anext(self.jobs))["metadata"]["uid"] not in self.seen:
                self.seen.add(job["metadata"]["uid"])
                await nodes.finish(self.space, job)

    async def measure(self) -> tuple[float, float]:
        """Play WINDOW turns, and return the milliseconds of CPU and the bytes sent for each."""
        await asyncio.sleep(2)  # for the last turn's clean-up
        before = await probe.read(self.space.client)
        await self.play(WINDOW)
        await asyncio.sleep(2)
        after = await probe.read(self.space.client)
        return (after.cpu_seconds - before.cpu_seconds) / WINDOW * 1000, (after.sent_bytes - before.sent_bytes) / WINDOW


@asynccontextmanager
async def _loop(client: Client) -> AsyncIterator[PlayedLoop]:
    repeat = {"until": "<% iteration > 9000 %>", "input": {"before": "<% size(output) %>"}, "limit": 1000}
    async with fresh(client, can_delete=False) as space, aclosing(space.changes(Kind.JOB)) as jobs:
        await space.create(Kind.WORKFLOW, "loop", spec={"steps": [{"name": "a", "run": BUSYBOX, "repeat": repeat}]})
        yield PlayedLoop(space, jobs)


async def turns(client: Client) -> Figures:
    """Measure the turns of a loop around its 500th, in turn with those of new loops around their 10th."""
    found: dict[int, list[tuple[float, float]]] = {10: [], 500: []}
    async with _loop(client) as old:
        await old.play(500 - PAIRS * WINDOW // 2)
        for _ in range(PAIRS):
            async with _loop(client) as new:
                await new.play(10 - WINDOW // 2)
                found[10].append(await new.measure())
            found[500].append(await old.measure())
    cpu = {f"turn {at}": median(cpu for cpu, _ in windows) for at, windows in found.items()}
    return cpu | {f"turn {at} bytes": median(sent for _, sent in windows) for at, windows in found.items()}


async def batches(client: Client) -> Figures:
    """Time 2,000 items in batches of 250 against a fan-out of 8 items, with the same program."""
    step = {"name": "each", "run": DOUBLE}
    of_eight = step | {"forEach": "<% range(8) %>", "input": {"rows": ["<% item %>"]}}
    batched = step | {"forEach": "<% range(2000) %>", "batchSize": 250, "input": {"rows": "<% item %>"}}
    figures = {}
    for name, each in (("eight", of_eight), ("batches", batched)):
        async with fresh(client) as space:
            figures[name] = await space.run({"steps": [each], "output": "<% steps.each.output %>"})
    return figures
