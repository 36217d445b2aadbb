"""This module measures how an admission webhook that hangs in one namespace delays another namespace."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import NamedTemporaryFile

from hack.bench.probe import command
from hack.bench.rows import Figures
from hack.bench.space import BUSYBOX, SETTLE_SECONDS, Space, chain, fresh, routes
from reeve.api.kubernetes.kinds import Kind
from reeve.client.connection import Client

WORKFLOWS = 24
PORT = 8443
HANG_SECONDS = 10
# The server accepts connections and never answers, so it needs no certificate. It prints a line for each.
SERVER = f"""
import socket
server, held = socket.create_server(("", {PORT}), backlog=256), []
while True:
    held.append(server.accept())
    print("held", flush=True)
"""


@asynccontextmanager
async def _hanging_on_creates(space: Space) -> AsyncIterator[None]:
    """For the length of the block, make each create of a Task in this namespace, and no other, hang and then fail."""
    rule = {"operations": ["CREATE"], "apiGroups": [Kind.TASK.group], "apiVersions": ["*"], "resources": ["tasks"]}
    webhook = {
        "name": "hangs.bench.reeve.dev",
        "clientConfig": {"url": f"https://{await space.start_server('webhook', SERVER)}:{PORT}/"},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": space.name}},
        "rules": [rule | {"scope": "Namespaced"}],
        "timeoutSeconds": HANG_SECONDS,
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    # If the benchmark is killed, the configuration still goes with the namespace.
    uid = (await space.client.get(Kind.NAMESPACE, "", space.name))["metadata"]["uid"]
    metadata = {"name": space.name, "ownerReferences": [{**Kind.NAMESPACE.header(), "name": space.name, "uid": uid}]}
    header = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration"}
    with NamedTemporaryFile("w", suffix=".json") as manifest:
        json.dump({**header, "metadata": metadata, "webhooks": [webhook]}, manifest)
        manifest.flush()
        try:
            await command("kubectl", "create", "-f", manifest.name)
            await asyncio.sleep(SETTLE_SECONDS)
            yield
        finally:
            await command("kubectl", "delete", "--ignore-not-found", "-f", manifest.name)


async def hanging_webhook(client: Client) -> Figures:
    """Measure the worst delay to a chain of 5 routes, which runs repeatedly while another namespace's creates hang."""
    async with fresh(client) as quiet, fresh(client) as troubled, _hanging_on_creates(troubled):
        alone, times = await quiet.run(routes(5), "alone"), list[float]()
        for number in range(WORKFLOWS):
            await troubled.create(Kind.WORKFLOW, f"hangs-{number}", spec=chain(1, BUSYBOX))
        end = time.monotonic() + 2.5 * HANG_SECONDS
        while time.monotonic() < end:
            times.append(await quiet.run(routes(5), f"beside-{len(times)}"))
            await asyncio.sleep(0.2)
        held = [line async for line in client.stream_lines(Kind.POD.path(troubled.name, "webhook", "log"), {})]
        if held.count(b"held") < WORKFLOWS:
            raise SystemExit("the API server did not wait for the webhook, so nothing was measured")
    return {"webhook delay": max(max(times) - alone, 0)}
