"""Time Reeve beside the floor: what Kubernetes itself costs for a ServiceAccount and a Job a step.

Both are timed by this process, from the first request until a watch shows the last step done.
"""

import argparse
import asyncio
import json
import secrets
import statistics
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass

import yaml

from reeve.api.data import Object
from reeve.api.kinds import Kind
from reeve.api.meta import Meta
from reeve.controller.client import Client
from reeve.controller.cluster import ApiError
from reeve.controller.connection import Connection, connect
from reeve.install import enable

RUN = {"image": "busybox:stable", "command": ["true"]}
PATIENCE_SECONDS = 600
# For the controllers and the kubelet to finish with the last run's pods.
SETTLE_SECONDS = 5


@dataclass(frozen=True)
class Bench:
    connection: Connection
    client: Client
    namespace: str

    async def create(self, kind: Kind, name: str, **body: object) -> None:
        await self.client.create(
            kind, {**kind.header(), "metadata": {"name": name, "namespace": self.namespace}, **body}
        )

    async def changes(self, kind: Kind) -> AsyncGenerator[Object, None]:
        url = self.connection.server + kind.path(self.namespace)
        async with self.connection.session.get(url, params={"watch": "true"}, read_bufsize=2**21) as response:
            async for line in response.content:
                yield json.loads(line)["object"]


async def floor(bench: Bench, steps: int, at_once: int) -> None:
    """Moves on as soon as a container has ended, not when its Job says so."""

    async def start(index: int) -> None:
        name = f"step-{index}"
        container = {"name": "worker", **RUN, "securityContext": CONFINED}
        pod = {"restartPolicy": "Never", "serviceAccountName": name, "containers": [container]}
        await bench.create(Kind.ACCOUNT, name, automountServiceAccountToken=False)
        await bench.create(Kind.JOB, name, spec={"backoffLimit": 0, "template": {"spec": pod}})

    for index in range(at_once):
        await start(index)
    ended: set[str] = set()
    async with aclosing(bench.changes(Kind.POD)) as pods:
        async for pod in pods:
            end = (pod["status"].get("containerStatuses") or [{}])[0].get("state", {}).get("terminated")
            if end and pod["metadata"]["name"] not in ended:
                if end["exitCode"]:
                    raise SystemExit(f"a pod of the floor failed: {end}")
                ended.add(pod["metadata"]["name"])
                if len(ended) == steps:
                    return
                if len(ended) + at_once <= steps:
                    await start(len(ended) + at_once - 1)


CONFINED = {
    "runAsNonRoot": True,
    "runAsUser": 65532,
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "seccompProfile": {"type": "RuntimeDefault"},
}


async def workflow(bench: Bench, spec: Object, name: str = "bench") -> None:
    await bench.create(Kind.WORKFLOW, name, spec=spec)
    async with aclosing(bench.changes(Kind.WORKFLOW)) as workflows:
        async for found in workflows:
            if found["metadata"]["name"] == name and "finishedAt" in found["status"]:
                if found["status"]["phase"] != "Succeeded":
                    raise SystemExit(f"the Workflow failed: {found['status']['message']}")
                return


def chain(length: int) -> Object:
    return {"steps": [{"name": f"s{n}", "run": RUN, "needs": [f"s{n - 1}"] if n else []} for n in range(length)]}


def fan_out(width: int) -> Object:
    return {"parallelism": width, "steps": [{"name": "each", "run": RUN, "forEach": list(range(width))}]}


@asynccontextmanager
async def fresh_namespace(connection: Connection) -> AsyncIterator[Bench]:
    bench = Bench(connection, Client(connection), f"bench-{secrets.token_hex(4)}")
    kinds = {kind.title: kind for kind in Kind}
    namespace, *others = yaml.safe_load_all(enable.manifests(bench.namespace))
    namespace["metadata"]["namespace"] = ""
    made = Meta.parse(await bench.client.create(Kind.NAMESPACE, namespace))
    try:
        for body in others:
            await bench.client.create(kinds[body["kind"]], body)
        # It starts no pod, and shows that the operator has taken up the namespace.
        await workflow(bench, {"steps": [{"name": "none", "run": RUN, "when": False}]}, "warm-up")
        await asyncio.sleep(SETTLE_SECONDS)
        yield bench
    finally:
        await bench.client.delete(Kind.NAMESPACE, made)
        try:
            while await bench.client.get(Kind.NAMESPACE, "", bench.namespace):  # noqa: ASYNC110
                await asyncio.sleep(0.5)
        except ApiError:
            pass


Work = Callable[[Bench], Awaitable[None]]
ROWS: dict[str, tuple[Work, Work]] = {
    "Chain of 20": (lambda bench: floor(bench, 20, 1), lambda bench: workflow(bench, chain(20))),
    "Fan-out of 60": (lambda bench: floor(bench, 60, 60), lambda bench: workflow(bench, fan_out(60))),
}


async def seconds(connection: Connection, work: Work) -> float:
    async with asyncio.timeout(PATIENCE_SECONDS), fresh_namespace(connection) as bench:
        began = time.monotonic()
        await work(bench)
        return time.monotonic() - began


async def main(rounds: int, only: str) -> None:
    table = [f"\n| Work (medians of {rounds}) | Floor | Reeve | Ratio |", "| --- | --- | --- | --- |"]
    async with connect() as connection:
        for title, pair in ROWS.items():
            if only.lower() not in title.lower():
                continue
            times = []
            for number in range(1, rounds + 1):
                times.append([await seconds(connection, work) for work in pair])
                print(f"{title}, round {number}: floor {times[-1][0]:.1f} s, Reeve {times[-1][1]:.1f} s", flush=True)
            least, ours = map(statistics.median, zip(*times, strict=True))
            table.append(f"| {title} | {least:.1f} s | {ours:.1f} s | {ours / least:.2f} |")
    print("\n".join(table))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="only the rows whose title holds this")
    asyncio.run(main(**vars(parser.parse_args())))
