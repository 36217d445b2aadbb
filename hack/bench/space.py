"""This module provides a fresh, enabled namespace, and the Workflow specs that are timed in it."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncGenerator, AsyncIterator, Coroutine
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import yaml

from reeve.api import names
from reeve.api.data import Object
from reeve.api.grants import Grant
from reeve.api.kubernetes.kinds import KINDS, Kind
from reeve.api.kubernetes.meta import Meta
from reeve.client.connection import Client
from reeve.install import enable
from reeve.kube.cluster import ApiError
from reeve.sandbox.settings import PYTHON_IMAGE

BUSYBOX = {"image": "busybox:stable", "command": ["true"]}
PYTHON = {"python": "def run(input, task): return 1"}
CONFINED = {
    "runAsNonRoot": True,
    "runAsUser": 65532,
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "seccompProfile": {"type": "RuntimeDefault"},
}
# For the controllers and the kubelet to finish with the last run's pods.
SETTLE_SECONDS = 3


def chain(length: int, run: Object) -> Object:
    return {"steps": [{"name": f"s{n}", "run": run, "needs": [f"s{n - 1}"] if n else []} for n in range(length)]}


def fan_out(width: int, at_once: int = 50) -> Object:
    step = {"name": "each", "run": BUSYBOX, "forEach": "<% input.items %>", "input": {"item": "<% item %>"}}
    return {"input": {"items": list(range(width))}, "parallelism": at_once, "steps": [step]}


def routes(length: int) -> Object:
    def step(n: int) -> Object:
        condition = f"<% steps.s{n - 1}.output.label == 'go' %>" if n else "<% size(input) == 0 %>"
        return {"name": f"s{n}", "route": {"rules": [{"label": "go", "when": condition}], "default": "stop"}}

    return {"steps": [*map(step, range(length))]}


def has_ended(pod: Object) -> bool:
    return "terminated" in (pod["status"].get("containerStatuses") or [{}])[0].get("state", {})


@dataclass(frozen=True)
class Space:
    """A namespace in which the benchmark creates and watches objects."""

    client: Client
    name: str

    async def create(self, kind: Kind, name: str, **body: object) -> Object:
        return await self.client.create(
            kind, {**kind.header(), "metadata": {"name": name, "namespace": self.name}, **body}
        )

    async def changes(self, kind: Kind, **selectors: str) -> AsyncGenerator[Object, None]:
        """Yield every object that exists, and then each change, the moment that it arrives.

        This is a bare watch, so that neither a list nor a pause between retries is timed. A watch that ends resumes
        from the last version: starting over with thousands of objects would never catch up.
        """
        version = 0
        while True:
            # If a resumed watch gives nothing, its version may have been too old, so the next one starts over.
            # Version 0 starts from the API server's cache, and does not wait for that to hear from etcd.
            since, version = {"resourceVersion": str(version)}, 0
            query = {"watch": "true", "timeoutSeconds": "300"} | selectors | since
            async for line in self.client.stream_lines(kind.path(self.name), query):
                if (event := json.loads(line))["type"] == "ERROR":
                    break
                version = max(version, int(event["object"]["metadata"]["resourceVersion"]))
                yield event["object"]

    async def run(self, spec: Object, name: str = "bench", phase: str = "Succeeded") -> float:
        """Run a Workflow, and return the seconds from its creation until a watch shows its end in `phase`."""
        began = time.monotonic()
        await self.create(Kind.WORKFLOW, name, spec=spec)
        async with aclosing(self.changes(Kind.WORKFLOW, fieldSelector=f"metadata.name={name}")) as workflows:
            async for found in workflows:
                if "finishedAt" in found["status"]:
                    break
        if found["status"]["phase"] != phase:
            raise SystemExit(f"{name} ended as {found['status']['phase']}: {found['status'].get('message')}")
        return time.monotonic() - began

    async def start_server(self, name: str, source: str) -> str:
        """Run Python source in a plain pod, and return the pod's address."""
        command = ["python3", "-c", source]
        container = {"name": "server", "image": PYTHON_IMAGE, "command": command, "securityContext": CONFINED}
        spec = {"containers": [container], "terminationGracePeriodSeconds": 0, "automountServiceAccountToken": False}
        await self.create(Kind.POD, name, spec=spec)
        async with (
            asyncio.timeout(120),
            aclosing(self.changes(Kind.POD, fieldSelector=f"metadata.name={name}")) as pods,
        ):
            return await anext(str(pod["status"]["podIP"]) async for pod in pods if pod["status"]["phase"] == "Running")

    async def run_chain(self, length: int, run: Object) -> tuple[float, list[float]]:
        """Run a chain. Return its total seconds, and the seconds from each container's end to the next Job."""
        ends: dict[str, float] = {}
        starts: dict[str, float] = {}

        async def note(kind: Kind, times: dict[str, float]) -> None:
            async for body in self.changes(kind, labelSelector=f"{names.WORKFLOW}=chain"):
                if kind is Kind.JOB or has_ended(body):
                    times.setdefault(body["metadata"]["labels"][names.STEP], time.monotonic())

        async with beside(note(Kind.POD, ends), note(Kind.JOB, starts)):
            seconds = await self.run(chain(length, run), "chain")
        return seconds, [starts[f"s{n}"] - ends[f"s{n - 1}"] for n in range(1, length)]


@asynccontextmanager
async def beside(*work: Coroutine[Any, Any, object]) -> AsyncIterator[None]:
    """Run the coroutines in the background for the duration of the block."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(one) for one in work]
        yield
        for task in tasks:
            task.cancel()


@asynccontextmanager
async def fresh(client: Client, *grants: Grant, can_delete: bool = True, files: bool = False) -> AsyncIterator[Space]:
    """Create an enabled namespace, and delete it after the block.

    With `can_delete=False` the namespace is only disabled, because paused controllers would never empty it.
    """
    space = Space(client, f"bench-{secrets.token_hex(4)}")
    namespace, *others = yaml.safe_load_all(enable.manifests(space.name, grants, files=files))
    namespace["metadata"]["namespace"] = ""
    made = Meta.parse(await client.create(Kind.NAMESPACE, namespace))
    try:
        for body in others:
            await client.create(KINDS[body["kind"]], body)
        # This starts no pod, and shows that the operator has taken up the namespace.
        await space.run(routes(1), "warm-up")
        await asyncio.sleep(SETTLE_SECONDS)
        yield space
    finally:
        if can_delete:
            await client.delete(Kind.NAMESPACE, made)
            with suppress(ApiError):
                while await client.get(Kind.NAMESPACE, "", space.name):  # noqa: ASYNC110
                    await asyncio.sleep(0.5)
        else:
            await client.patch(Kind.NAMESPACE, made, {"metadata": {"labels": {names.ENABLED: None}}})
