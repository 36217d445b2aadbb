"""Each function here runs one round of a measurement, and returns its figures by name."""

import asyncio
import json
import time
from contextlib import aclosing
from itertools import pairwise
from statistics import median

from hack.bench import nodes, probe
from hack.bench.floor import floor
from hack.bench.space import BUSYBOX, SETTLE_SECONDS, Space, beside, chain, fan_out, fresh, routes
from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.client.connection import Client

Figures = dict[str, float]

QUIET_SECONDS = 15
# What the Job controller manages with its default of 20 requests a second.
JOBS_A_SECOND = 4
RUNAWAY = "<% lists.range(9999).map(a, lists.range(9999)).size() > 0 %>"
BAD_RESULTS = ("[" * 2000 + "]" * 2000, '"\\ud800"', "NaN", '{"a": 1, "a": 2}', "9" * 4000)
FLOOD = "def run(input, task):\n  for n in range(200): task.save([n, 'x' * 30_000])\n  raise SystemExit(1)"


async def chains(client: Client) -> Figures:
    """Time a chain of 20 steps against the floor, and measure the writes and the hand-over time of a step."""
    async with fresh(client) as space:
        least = await floor(space, 20, 1)
    async with fresh(client) as space:
        before = await probe.read(client)
        seconds, handovers = await space.run_chain(20, BUSYBOX)
        await asyncio.sleep(SETTLE_SECONDS)
        writes = (await probe.read(client)).writes - before.writes
    return {"chain floor": least, "chain": seconds, "writes": writes / 20, "handover": median(handovers) * 1000}


async def wide(client: Client) -> Figures:
    """Time a fan-out of 60 items against the floor."""
    async with fresh(client) as space:
        least = await floor(space, 60, 60)
    async with fresh(client) as space:
        return {"fan-out floor": least, "fan-out": await space.run(fan_out(60, 60))}


async def idle(client: Client) -> Figures:
    """Time 100 routes on a new leader, and then measure its idle writes and memory.

    The routes come first so that the memory includes an evaluator subprocess.
    """
    await probe.restart(client)
    async with fresh(client) as space:
        seconds = await space.run(routes(100))
        await asyncio.sleep(SETTLE_SECONDS)
        before = await probe.read(client)
        await asyncio.sleep(QUIET_SECONDS)
        after = await probe.read(client)
    return {"routes": seconds, "idle writes": after.writes - before.writes, "idle memory": after.resident_mib}


def _hostile() -> list[Object]:
    """Return Workflow specs that try to exhaust the operator's time or memory. Each of them must fail."""

    def rule(condition: str) -> Object:
        return {"route": {"rules": [{"label": "a", "when": condition}], "default": "b"}, "optional": True}

    def writing(text: str) -> Object:
        return {"image": BUSYBOX["image"], "script": 'printf %s "$TEXT" >"$REEVE_OUTPUT"', "env": {"TEXT": text}}

    doubling = "cel.bind(s, s + s + s + s, " * 15 + "size(s) > 0" + ")" * 15
    levels = {f"l{n}": {"anyOf": [{"$ref": f"#/$defs/l{n + 1}"}] * 4} for n in range(30)} | {"l30": {"type": "null"}}
    failing = {"name": "last", "route": {"rules": [{"label": "a", "when": "<% 1 / 0 == 1 %>"}], "default": "b"}}
    return [
        {"steps": [*({"name": f"s{n}"} | rule(RUNAWAY) for n in range(8)), failing]},
        {"steps": [*({"name": f"s{n}"} | rule(f"<% cel.bind(s, 'abc', {doubling}) %>") for n in range(3)), failing]},
        {"steps": [failing], "inputSchema": {"$defs": levels, "$ref": "#/$defs/l0"}},
        {"steps": [failing], "inputSchema": {"$ref": "#", "type": "null"}},
        {"steps": [failing], "inputSchema": {"pattern": "^(a+)+$"}, "input": "a" * 50_000 + "!"},
        {"steps": [failing], "input": json.loads("[" * 500 + "]" * 500)},
        {"steps": [{"name": f"s{n}", "run": writing(text)} for n, text in enumerate(BAD_RESULTS)]},
        {"steps": [{"name": "flood", "run": {"python": FLOOD}}]},
    ]


async def neighbour(client: Client) -> Figures:
    """Measure the worst delay to a chain of 5 routes, which runs repeatedly beside each hostile workflow."""
    async with fresh(client) as space:
        alone, worst, count = await space.run(routes(5), "alone"), 0.0, 0
        for number, spec in enumerate(_hostile()):
            hostile = asyncio.create_task(space.run(spec, f"hostile-{number}", "Failed"))
            while not hostile.done():
                worst = max(worst, await space.run(routes(5), f"beside-{(count := count + 1)}"))
                await asyncio.wait([hostile], timeout=0.2)
            hostile.result()
    return {"delay": max(worst - alone, 0)}


async def crowded(client: Client) -> Figures:
    """Measure a chain's hand-over time beside a fan-out of 1,000 items."""
    async with fresh(client, can_delete=False) as space, beside(nodes.play(space, JOBS_A_SECOND)):
        await space.create(Kind.WORKFLOW, "wide", spec=fan_out(1000))
        await asyncio.sleep(5)
        _, handovers = await space.run_chain(20, BUSYBOX)
    return {"crowded handover": median(handovers) * 1000}


async def waiting(client: Client) -> Figures:
    """Measure the operator's CPU use while 1,000 Workflows wait for approval."""
    asking = {"steps": [{"name": "ask", "approval": {"groups": ["reviewers"]}}]}
    async with fresh(client, can_delete=False) as space:
        for number in range(1000):
            await space.create(Kind.WORKFLOW, f"waits-{number}", spec=asking)
        left = {f"waits-{number}" for number in range(1000)}
        async with aclosing(space.changes(Kind.WORKFLOW)) as workflows:
            async for found in workflows:
                left -= {found["metadata"]["name"]} if found["status"].get("phase") == "Waiting" else set()
                if not left:
                    break
        await asyncio.sleep(3 * SETTLE_SECONDS)
        readings = [await probe.read(client)]
        for _ in range(3):
            await asyncio.sleep(QUIET_SECONDS)
            readings.append(await probe.read(client))
    return {"waiting": median(100 * (b.cpu_seconds - a.cpu_seconds) / (b.at - a.at) for a, b in pairwise(readings))}


async def _each_item(space: Space, width: int, name: str) -> Figures:
    before = await probe.read(space.client)
    async with beside(nodes.play(space)):
        seconds = await space.run(fan_out(width))
        await asyncio.sleep(1)
    after = await probe.read(space.client)
    cpu, sent = after.cpu_seconds - before.cpu_seconds, after.sent_bytes - before.sent_bytes
    return {f"{name} cpu": cpu / width * 1000, f"{name} bytes": sent / width, f"{name} seconds": seconds}


async def thousand(client: Client) -> Figures:
    """Measure the CPU time and the bytes sent for each item of a fan-out of 1,000."""
    async with fresh(client, can_delete=False) as space:
        return await _each_item(space, 1000, "1,000")


async def ten_thousand(client: Client, width: int = 10_000) -> Figures:
    """Measure the cost of each item of a fan-out of 10,000, the peak memory, and restarts afterwards."""
    await probe.restart(client)
    async with fresh(client, can_delete=False) as space:
        figures = await _each_item(space, width, "10,000") | {"full memory": (await probe.read(client)).peak_mib}
        return figures | await restarts(space)


async def restarts(space: Space) -> Figures:
    """Restart the operator three times, and return the median time to a new Job and the median peak memory."""
    waits, peaks = [], []
    for number in range(3):
        taken_at, name = await probe.restart(space.client), f"new-{number}"
        await space.create(Kind.WORKFLOW, name, spec=chain(1, BUSYBOX))
        async with aclosing(space.changes(Kind.JOB, labelSelector=f"{names.WORKFLOW}={name}")) as jobs:
            await anext(jobs)
        waits.append(time.monotonic() - taken_at)
        await space.run(routes(1), f"with-a-helper-{number}")
        await asyncio.sleep(3 * SETTLE_SECONDS)
        peaks.append((await probe.read(space.client)).peak_mib)
    return {"first job": median(waits), "restart memory": median(peaks)}
