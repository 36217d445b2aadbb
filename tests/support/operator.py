"""The real cache and reconciler on the in-memory API server, stepped by hand in place of an event loop."""

import types
from datetime import timedelta

from reeve.api.grants import allows
from reeve.api.kinds import Kind
from reeve.controller.cache import PARSERS
from reeve.controller.cluster import ApiError
from reeve.controller.namespace import Namespace
from reeve.controller.reconciler import Reconciler
from reeve.expressions.operations import InProcess
from reeve.install import shipped
from reeve.sandbox.settings import SandboxSettings
from tests.support.api_server import NAMESPACE

OPERATOR_RULES = shipped.objects("namespace", Kind.ROLE)["reeve-operator"]["rules"]


class Crash(BaseException):
    pass


@types.coroutine
def pause():
    """Where other passes, events and the rest of the cluster may come in between."""
    yield


class Wire:
    """The Cluster calls. `fault` is asked before and after each write, and may raise."""

    def __init__(self, api):
        self.api, self.writes, self.calls = api, [], set()
        self.fault = lambda moment: None

    async def get(self, kind, namespace, name):
        await self._authorize("get", kind)
        return self.api.get(kind, name)

    async def list(self, kind, namespace, *, labels="", fields=""):
        await self._authorize("list", kind)
        key, _, value = labels.partition("=")
        found = [body for body in self.api.all(kind) if not key or body["metadata"].get("labels", {}).get(key) == value]
        await pause()
        for body in found:
            yield body

    async def create(self, kind, body):
        return await self._write("create", kind, body)

    async def replace(self, kind, body):
        return await self._write("update", kind, body)

    async def replace_status(self, kind, target, status):
        return await self._write("replace_status", kind, target, status)

    async def patch(self, kind, target, body):
        return await self._write("patch", kind, target.name, body, target.uid)

    async def delete(self, kind, target):
        return await self._write(
            "delete", kind, target.name, target.uid, 30, target.version if kind is Kind.KEY else None
        )

    async def _authorize(self, verb, kind):
        call = (
            ("update", kind.group, f"{kind.plural}/status")
            if verb == "replace_status"
            else (verb, kind.group, kind.plural)
        )
        if call not in self.calls:
            assert any(allows(rule, *call, "any") for rule in OPERATOR_RULES), f"the operator's Role lacks {call}"
            self.calls.add(call)
        await pause()

    async def _write(self, verb, kind, *arguments):
        await self._authorize(verb, kind)
        self.writes.append((verb, kind))
        self.fault("before")
        answer = getattr(self.api, verb)(kind, *arguments)
        self.fault("after")
        await pause()
        return answer


async def inline(question):
    decision = question()
    await pause()
    return decision


class Operator:
    """One life of the process. A new one knows nothing but what it lists."""

    def __init__(self, api, wire, notices):
        self.api = api
        self.due, self.passes = {}, {}
        self.space = Namespace(NAMESPACE, self._enqueue, lambda: api.now)
        self.feeds = {kind: self.space.feed(kind) for kind in PARSERS}

        def notify(kind, meta, notice):
            notices.append((meta.name, notice))

        self.reconciler = Reconciler(wire, InProcess(), SandboxSettings(), lambda: api.now, notify, inline)
        for kind in PARSERS:
            self.relist(kind)

    def relist(self, kind):
        self.api.events[kind].clear()
        self.feeds[kind].listing()
        for body in self.api.all(kind):
            self.feeds[kind].put(body)
        self.feeds[kind].listed()

    def undelivered(self):
        return [kind for kind in PARSERS if self.api.events[kind]]

    def deliver(self, kind, position=0):
        event, body = self.api.events[kind][position]
        del self.api.events[kind][position]
        (self.feeds[kind].deleted if event == "DELETED" else self.feeds[kind].put)(body)

    def runnable(self):
        return [*self.passes, *(key for key, at in self.due.items() if at <= self.api.now and key not in self.passes)]

    def step(self, key):
        if key not in self.passes:
            del self.due[key]
            self.passes[key] = self.reconciler.reconcile(self.space, key)
        try:
            self.passes[key].send(None)
        except StopIteration as done:
            del self.passes[key]
            if done.value:
                self._enqueue(key, max((done.value - self.api.now).total_seconds(), 0.001))
        except ApiError:
            del self.passes[key]
            self._enqueue(key, 0.1)

    def end(self):
        for unfinished in self.passes.values():
            unfinished.close()

    def _enqueue(self, key, delay):
        at = self.api.now + timedelta(seconds=delay)
        self.due[key] = min(self.due.get(key, at), at)
