"""This module measures the floors: the time that Kubernetes itself needs for the same work, without Reeve."""

import asyncio
import time
from contextlib import aclosing

from hack.bench.space import BUSYBOX, CONFINED, Space, has_ended
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.sandbox.settings import PYTHON_IMAGE

# A step that is started ahead: it watches the ConfigMap of its name for its input, and writes its output there.
WAITER = """
import json, os, socket, ssl, sys

name, account = sys.argv[1], "/var/run/secrets/kubernetes.io/serviceaccount/"
token, namespace = (open(account + file).read() for file in ("token", "namespace"))
address = os.environ["KUBERNETES_SERVICE_HOST"].encode(), int(os.environ["KUBERNETES_SERVICE_PORT"])
trust = ssl.create_default_context(cafile=account + "ca.crt")
watch, write = (trust.wrap_socket(socket.create_connection(address), server_hostname=address[0]) for _ in range(2))

def send(connection, method, suffix, body=""):
    head = f"{method} /api/v1/namespaces/{namespace}/configmaps{suffix} HTTP/1.0", f"Authorization: Bearer {token}"
    more = "Content-Type: application/merge-patch+json", f"Content-Length: {len(body)}", "", body
    connection.sendall("\\r\\n".join((*head, *more)).encode())
    return connection.makefile()

for line in send(watch, "GET", f"?watch=true&resourceVersion=0&fieldSelector=metadata.name%3D{name}"):
    if line.startswith("{") and "input" in json.loads(line)["object"].get("data", ()):
        break
send(write, "PATCH", f"/{name}", json.dumps({"data": {"output": "1"}})).read()
"""


async def floor(space: Space, steps: int, at_once: int) -> float:
    """Return the seconds that `steps` bare Jobs take, with `at_once` running at a time.

    Each Job has its own ServiceAccount, and the next Job starts as soon as a container has ended.
    """

    async def start(index: int) -> None:
        name = f"step-{index}"
        container = {"name": "worker", **BUSYBOX, "securityContext": CONFINED}
        pod = {"restartPolicy": "Never", "serviceAccountName": name, "containers": [container]}
        await space.create(Kind.SERVICE_ACCOUNT, name, automountServiceAccountToken=False)
        await space.create(Kind.JOB, name, spec={"backoffLimit": 0, "template": {"spec": pod}})

    began, ended = time.monotonic(), set[str]()
    for index in range(at_once):
        await start(index)
    async with aclosing(space.changes(Kind.POD)) as pods:
        async for pod in pods:
            if has_ended(pod) and pod["metadata"]["name"] not in ended:
                if pod["status"]["containerStatuses"][0]["state"]["terminated"]["exitCode"]:
                    raise SystemExit(f"a pod of the floor failed: {pod['status']}")
                ended.add(pod["metadata"]["name"])
                if len(ended) == steps:
                    break
                if len(ended) + at_once <= steps:
                    await start(len(ended) + at_once - 1)
    return time.monotonic() - began


async def floor_ahead(space: Space, steps: int, ahead: int) -> float:
    """Return the seconds that a chain of empty Python steps takes, if `ahead` pods are started before their turn.

    Each has its own ServiceAccount, Role, binding and Job. The next step gets its input as soon as an output is stored.
    """
    mailboxes: list[Meta] = []

    async def start() -> None:
        name = f"step-{len(mailboxes)}"
        mailboxes.append(Meta.parse(await space.create(Kind.CONFIG_MAP, name)))
        await space.create(Kind.SERVICE_ACCOUNT, name)
        rule = {"apiGroups": [""], "resources": ["configmaps"], "resourceNames": [name], "verbs": ["watch", "patch"]}
        await space.create(Kind.ROLE, name, rules=[rule])
        role = {"apiGroup": Kind.ROLE.group, "kind": Kind.ROLE.title, "name": name}
        await space.create(Kind.ROLE_BINDING, name, roleRef=role, subjects=[{"kind": "ServiceAccount", "name": name}])
        command = ["python3", "-c", WAITER, name]
        container = {"name": "worker", "image": PYTHON_IMAGE, "command": command, "securityContext": CONFINED}
        pod = {"restartPolicy": "Never", "serviceAccountName": name, "containers": [container]}
        await space.create(Kind.JOB, name, spec={"backoffLimit": 0, "template": {"spec": pod}})

    began = time.monotonic()
    await start()
    async with asyncio.timeout(300), aclosing(space.changes(Kind.CONFIG_MAP)) as changes:
        for index in range(steps):
            await space.client.patch(Kind.CONFIG_MAP, mailboxes[index], {"data": {"input": "{}"}})
            while len(mailboxes) < min(index + 1 + ahead, steps):
                await start()
            await anext(one async for one in changes if "output" in one.get("data", ()))
    return time.monotonic() - began
