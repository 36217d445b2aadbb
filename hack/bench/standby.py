"""This module measures what pods that are started ahead save, each time against the same work started cold."""

import asyncio
from contextlib import aclosing
from itertools import pairwise
from statistics import median

from hack.bench import probe
from hack.bench.floor import floor, floor_ahead
from hack.bench.rows import Figures
from hack.bench.space import PYTHON, SETTLE_SECONDS, Space, chain, fresh
from reeve.api import names
from reeve.api.data import Object
from reeve.api.grants import Grant, Grantable
from reeve.api.kubernetes.kinds import Kind
from reeve.client.connection import Client
from reeve.engine.workflow.lookahead import MOST_PODS

# The source is the first and the last of a step's code to run, so the times are taken there.
TIMED = {"python": "import time\nbegan = time.time()\ndef run(input, task): time.sleep(1); return [began, time.time()]"}
ROUNDS = 10
# A model that takes 1 s, and a tool that takes no time. Its last answer is the mean time between two of its calls.
SERVICES = f"""
import http.server, json, time

asked, answered = [], []

class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        answer = json.dumps(self.think() if self.path.startswith("/v1") else "done").encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(answer)

    def think(self):
        asked.append(time.monotonic())
        time.sleep(1)
        call = dict(id=f"call_{{len(asked)}}", type="function", function=dict(name="tool", arguments="{{}}"))
        message = dict(tool_calls=[call]) if len(asked) <= {ROUNDS} else dict(
            content=str((sum(asked[1:]) - sum(answered)) / {ROUNDS}))
        answered.append(time.monotonic())
        return dict(choices=[dict(message=message)], usage=dict(prompt_tokens=1, completion_tokens=1))

http.server.HTTPServer(("", 8080), Handler).serve_forever()
"""
NETWORK = Grant(Grantable.NETWORK, "services")


async def gaps(client: Client) -> Figures:
    """Measure the time between two Python steps of 1 s in a chain of 15, and the operator's writes for each."""
    figures = {}
    for name, lookahead in (("cold gap", False), ("gap", True)):
        async with fresh(client) as space:
            before = await probe.read(client)
            await space.run(chain(15, TIMED) | {"lookahead": lookahead})
            await asyncio.sleep(SETTLE_SECONDS)
            writes = (await probe.read(client)).writes - before.writes
            times = sorted([task["status"]["output"] async for task in client.list(Kind.TASK, space.name)])
        figures[name] = median(began - ended for (_, ended), (began, _) in pairwise(times)) * 1000
    # The first step starts cold, so a run of only that step is taken off.
    async with fresh(client) as space:
        before = await probe.read(client)
        await space.run(chain(1, TIMED))
        await asyncio.sleep(SETTLE_SECONDS)
        return figures | {"standby writes": (writes - ((await probe.read(client)).writes - before.writes)) / 14}


async def empty_steps(client: Client) -> Figures:
    """Time a chain of 20 empty Python steps against both floors."""
    async with fresh(client) as space:
        cold = await floor(space, 20, 1)
    async with fresh(client) as space:
        ahead = await floor_ahead(space, 20, MOST_PODS)
    async with fresh(client) as space:
        return {"cold floor": cold, "floor ahead": ahead, "python": await space.run(chain(20, PYTHON))}


async def agent(client: Client) -> Figures:
    """Measure the time that a round of an agent takes beyond its model's, with and without standby pods."""
    figures = {}
    for name, standby in (("cold round", 0), ("round", 2)):
        async with fresh(client, NETWORK, files=True) as space:
            await _set_up_agent(space, standby)
            supervise = {"planner": "planner", "workers": ["tool"], "maxRounds": ROUNDS + 1}
            step = {"name": "agent", "input": "Go.", "supervise": supervise}
            await space.run({"steps": [step], "output": "<% double(steps.agent.output) %>"})
            figures[name] = (await client.get(Kind.WORKFLOW, space.name, "bench"))["status"]["output"] * 1000
    return figures


async def _set_up_agent(space: Space, standby: int) -> None:
    address = await space.start_server("services", SERVICES)
    selector, peer = {names.NETWORK_PREFIX + NETWORK.name: "true"}, {"ipBlock": {"cidr": f"{address}/32"}}
    policy = {"podSelector": {"matchLabels": selector}, "policyTypes": ["Egress"], "egress": [{"to": [peer]}]}
    await space.create(Kind.NETWORK_POLICY, NETWORK.name, spec=policy)
    programs: dict[str, Object] = {
        "planner": {"llm": {"baseURL": f"http://{address}:8080/v1", "model": "any", "toolCalls": True}},
        "tool": {"http": {"url": f"http://{address}:8080/tool", "body": {}}},
    }
    for name, run in programs.items():
        spec = {"run": run, "access": {"networks": [NETWORK.name]}, "standby": standby}
        await space.create(Kind.WORKER, name, spec=spec)
    async with asyncio.timeout(120), aclosing(space.changes(Kind.WORKER)) as workers:
        async for worker in workers:
            if worker["status"].get("standby", {}).get("ready", 0) == standby:
                programs.pop(worker["metadata"]["name"], None)
            if not programs:
                break
    await asyncio.sleep(SETTLE_SECONDS)
