"""This module measures sleeping Workflows, the late turns of a loop, and batches."""

import asyncio
from contextlib import aclosing

from hack.bench import nodes, probe
from hack.bench.rows import QUIET_SECONDS, Figures
from hack.bench.space import BUSYBOX, SETTLE_SECONDS, fresh
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.status import Reason
from reeve.client.connection import Client

SLEEPERS = 1000
TURNS = (10, 500)
# One turn takes too little CPU to read, so each figure is the mean of the turns this near to it.
AROUND = 8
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


async def turns(client: Client) -> Figures:
    """Measure the CPU time and the bytes sent for a loop's 10th turn and its 500th."""
    repeat = {"until": "<% iteration > 9000 %>", "input": {"before": "<% size(output) %>"}, "limit": 1000}
    edges = {middle + side for middle in TURNS for side in (-AROUND, AROUND)}
    seen, readings = set[str](), dict[int, probe.Reading]()
    async with fresh(client, can_delete=False) as space:
        await space.create(Kind.WORKFLOW, "loop", spec={"steps": [{"name": "a", "run": BUSYBOX, "repeat": repeat}]})
        async with aclosing(space.changes(Kind.JOB)) as jobs:
            async for job in jobs:
                if job["metadata"]["uid"] in seen:
                    continue
                seen.add(job["metadata"]["uid"])
                if len(seen) in edges:
                    await asyncio.sleep(2)  # for the last turn's clean-up
                    readings[len(seen)] = await probe.read(client)
                    if len(seen) == max(edges):
                        break
                await nodes.finish(space, job)
    spans = {at: (readings[at - AROUND], readings[at + AROUND]) for at in TURNS}
    cpu = {
        f"turn {at}": (end.cpu_seconds - start.cpu_seconds) / (2 * AROUND) * 1000 for at, (start, end) in spans.items()
    }
    return cpu | {
        f"turn {at} bytes": (end.sent_bytes - start.sent_bytes) / (2 * AROUND) for at, (start, end) in spans.items()
    }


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
