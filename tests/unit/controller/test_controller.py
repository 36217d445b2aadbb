import asyncio
import time
from types import SimpleNamespace

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import unused_port

from reeve.api.kubernetes.kinds import Kind
from reeve.controller import controller, dispatcher, work_queue
from reeve.controller.cache.sink import CacheSink
from reeve.controller.cache.store import Cache
from reeve.controller.dispatcher import Dispatcher
from reeve.controller.keys import Key
from reeve.controller.telemetry.metrics import REGISTRY
from reeve.kube import watch
from reeve.kube.cluster import ApiError
from reeve.kube.connection import Connection
from reeve.kube.http_cluster import HttpCluster
from reeve.kube.lease import Lease, LeaseLost, Timing
from reeve.sandbox.settings import SandboxSettings
from reeve.service.health import serve_health
from tests.support.local_server import against, run


def account(name, version, uid=None):
    return {"metadata": {"name": name, "namespace": "n", "uid": uid or name, "resourceVersion": str(version)}}


def cached(cache):
    return {one.metadata.name: one.metadata.version for one in cache.all(Kind.SERVICE_ACCOUNT)}


def key(name, root=""):
    return Key("n", Kind.TASK, name, root)


def test_the_cache_never_goes_back():
    cache = Cache(lambda *_: None)
    for body in (account("a", 5), account("a", 4), account("b", 6)):
        cache.put(Kind.SERVICE_ACCOUNT, body)
    cache.deleted(Kind.SERVICE_ACCOUNT, account("b", 8))
    cache.put(Kind.SERVICE_ACCOUNT, account("b", 7))
    assert cached(cache) == {"a": 5}
    cache.put(Kind.SERVICE_ACCOUNT, account("a", 10, uid="namesake"))
    cache.deleted(Kind.SERVICE_ACCOUNT, account("a", 9))
    assert cached(cache) == {"a": 10}


def test_a_relist_forgets_what_is_gone_but_not_what_was_made_meanwhile():
    cache = Cache(lambda *_: None)
    feed = CacheSink(cache, Kind.SERVICE_ACCOUNT, lambda kind: None)
    feed.put(account("gone", 1))
    feed.listing()
    feed.put(account("listed", 2))
    cache.put(Kind.SERVICE_ACCOUNT, account("made", 3))
    feed.listed()
    assert cached(cache) == {"listed": 2, "made": 3}


async def handled(keys, count, handle=None):
    """Queue the keys, and return the names of the first that are reconciled."""
    taken = asyncio.Queue()

    async def record(one):
        taken.put_nowait(one.name)
        return await handle(work.queue, one) if handle else None

    work = Dispatcher(record)
    for one in keys:
        work.queue.add(one)
    running = asyncio.create_task(work.run())
    names = [await taken.get() for _ in range(count)]
    running.cancel()
    return names


def test_keys_wait_once_and_roots_take_slots():
    async def scenario():
        added = ("big-1", "big"), ("big-2", "big"), ("big-1", "big"), ("big-3", "big"), ("small", "")
        return await handled([key(name, root) for name, root in added], 4)

    assert run(scenario) == ["big-1", "small", "big-2", "big-3"]


@pytest.mark.parametrize("error", [ApiError(409, "", ""), ApiError(429, "", "", 7), ApiError(503, "", ""), KeyError()])
def test_a_failing_key_backs_off_and_holds_up_no_other(monkeypatch, error):
    asked = []
    monkeypatch.setattr(work_queue, "backoff", lambda *arguments: asked.append(arguments) or 0.01)

    async def scenario():
        async def handle(queue, one):
            if one.name == "bad":
                queue.add(one)
                raise error

        return await handled([key("bad"), key("good")], 4, handle)

    assert run(scenario) == ["bad", "good", "bad", "bad"]
    assert asked[:3] == [(failures, getattr(error, "retry_after", 0)) for failures in (1, 2, 3)]


@pytest.mark.parametrize(("failures", "retry_after", "least"), [(1, 0, 0.05), (4, 0, 0.4), (9999, 0, 10), (1, 30, 30)])
def test_backoff_doubles_up_to_a_cap_and_honours_retry_after(failures, retry_after, least):
    delays = []
    clock = SimpleNamespace(time=lambda: 0, call_later=lambda *timer: delays.append(timer))
    queue = work_queue.WorkQueue(clock)
    queue.add(key("bad"))
    for _ in range(failures):
        queue.failed(queue.take()[0], retry_after)
        delay, on_due, due = delays.pop()
        on_due(due)
    assert least < delay <= least * 1.25


def test_a_watch_outlives_every_error_and_notices_deletions_in_the_gap(monkeypatch):
    monkeypatch.setattr(watch, "LONGEST_PAUSE_SECONDS", 0.01)
    lists = [[account("a", 1), account("b", 2)], 401, 404, [account("b", 2)], [account("c", 3)]]
    watches = [410, 500, 410]
    selectors = set()

    async def answer(request):
        selectors.add(request.query["labelSelector"])
        if "watch" in request.query:
            return web.json_response({"type": "ERROR", "object": {"code": watches.pop(0) if watches else 410}})
        if isinstance(items := lists.pop(0) if lists else [], int):
            return web.json_response({"kind": "Status"}, status=items)
        return web.json_response({"items": items, "metadata": {"resourceVersion": "9"}})

    async def scenario(connection):
        cache, states = Cache(lambda *_: None), asyncio.Queue()
        feed = CacheSink(cache, Kind.SERVICE_ACCOUNT, lambda kind: states.put_nowait(list(cached(cache))))
        watching = asyncio.create_task(watch.Watch(connection, Kind.SERVICE_ACCOUNT, "n", feed, labels="ours").run())
        seen = [await states.get() for _ in range(3)]
        watching.cancel()
        return seen

    assert (against(answer, scenario), selectors) == ([["a", "b"], ["b"], ["c"]], {"ours"})


def test_a_leader_that_cannot_renew_gives_up():
    answers = [
        web.json_response({}, status=404),
        web.json_response({"metadata": {"name": "l", "namespace": "n"}, "spec": {"holderIdentity": "me"}}),
    ]

    async def answer(request):
        return answers.pop(0) if answers else web.Response(status=503, text="<html>")

    async def scenario(connection):
        lease = Lease(HttpCluster(connection), "n", "l", "me", Timing(1, 0.3, 0.01, 0.01))
        await lease.acquire()
        with pytest.raises(LeaseLost, match="could not renew"):
            await lease.keep()
        return answers

    assert against(answer, scenario) == []


def test_the_probe_fails_once_a_watch_or_the_queue_is_stuck(monkeypatch):
    async def scenario():
        port = unused_port()
        leader = controller.Controller(Connection("", None), None, SandboxSettings(), "home", "")
        leader._serve_only({"home"})
        async with serve_health("127.0.0.1", port, leader.problems, REGISTRY), aiohttp.ClientSession() as session:

            async def probe():
                async with session.get(f"http://127.0.0.1:{port}/healthz") as response:
                    return response.status, (await response.text()).splitlines()

            healthy = await probe()
            leader._dispatcher.queue.add(key("never taken"))
            later = SimpleNamespace(monotonic=lambda: time.monotonic() + 600)
            for module in (controller, dispatcher):
                monkeypatch.setattr(module, "time", later)
            return healthy, await probe()

    assert run(scenario) == ((200, ["ok"]), (503, ["the watch of namespaces is stuck", "the work queue is stuck"]))
