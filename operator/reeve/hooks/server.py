"""Puts the receiver together: its two routes, and a watch of the Triggers in each namespace that is enabled for it."""

import asyncio
import contextlib
import logging
from collections.abc import Mapping

from aiohttp import web
from prometheus_client import CollectorRegistry, Counter

from reeve.api import hooks
from reeve.api.callbacks import ROUTE as CALLBACK_ROUTE
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.expressions.isolated import SPARE_SECONDS, Isolated
from reeve.hooks import callbacks, settings, webhooks
from reeve.hooks.triggers import ROUTE as WEBHOOK_ROUTE
from reeve.hooks.triggers import Triggers
from reeve.kube.connection import Connection
from reeve.kube.http_cluster import HttpCluster
from reeve.kube.watch import Watch
from reeve.service import http
from reeve.service.errors import not_found, too_many
from reeve.service.fairness import RateLimit, Slots
from reeve.service.namespaces import ServedNamespaces

log = logging.getLogger(__name__)


def application(served: Mapping[str, Triggers], registry: CollectorRegistry) -> web.Application:
    """Return the receiver's routes for the namespaces in `served`, which may change."""
    slots = Slots("requests", settings.REQUESTS, settings.REQUESTS_OF_A_NAMESPACE, settings.REQUEST_WAIT_SECONDS)
    of_address = RateLimit(settings.REQUESTS_A_SECOND, settings.REQUEST_BURST, 0, refusal=too_many)
    of_trigger = RateLimit(settings.DELIVERIES_A_SECOND, settings.DELIVERY_BURST, 0, "one Trigger's senders", too_many)
    of_run = RateLimit(settings.CALLBACKS_A_SECOND, settings.CALLBACK_BURST, 0, "one run's callbacks", too_many)
    results = Counter("reeve_hooks_accepted", "Requests answered with 2xx", ["namespace", "result"], registry=registry)

    async def answer(request: web.Request) -> web.Response:
        if (triggers := served.get(request.match_info["namespace"])) is None:
            raise not_found(webhooks.NOT_FOUND)
        async with slots.hold(triggers.namespace):
            if "trigger" in request.match_info:
                code, body = await webhooks.receive(request, triggers, of_trigger)
            else:
                code, body = await callbacks.receive(request, triggers.cluster, of_run)
        results.labels(triggers.namespace, body["result"]).inc()
        return web.json_response(body, status=code)

    # A handler's name is its route's label in the metrics.
    async def webhook(request: web.Request) -> web.Response:
        return await answer(request)

    async def callback(request: web.Request) -> web.Response:
        return await answer(request)

    routes = [web.post(WEBHOOK_ROUTE, webhook), web.post(CALLBACK_ROUTE, callback)]
    return http.application(routes, http.RequestMetrics("reeve_hooks", registry), of_address, _without_token)


def _without_token(request: web.Request) -> str:
    """Return the path to log. One that matches no route may still hold a token, anywhere."""
    if request.match_info.http_exception:
        return "(an unknown route)"
    return request.path.rpartition("/")[0] if "token" in request.match_info else request.path


class Receiver:
    """`address` is the URL at which senders reach the receiver."""

    def __init__(self, connection: Connection, address: str) -> None:
        self.registry, self.is_ready = CollectorRegistry(), False
        self._connection, self._cluster, self._address = connection, HttpCluster(connection), address
        self._namespaces = ServedNamespaces(connection, self._cluster, hooks.LABEL)
        self._evaluator, self._group = Isolated(), asyncio.TaskGroup()
        self._served: dict[str, Triggers] = {}
        self._tasks: dict[str, list[asyncio.Task[None]]] = {}

    def problems(self) -> list[str]:
        return self._namespaces.problems()

    async def run(self, host: str | None, port: int) -> None:
        with contextlib.closing(self._evaluator):
            async with self._group:
                self._group.create_task(self._namespaces.watch.run())
                self._namespaces.observe(self._serve_only)
                # Before this, a delivery would get a 404, which senders do not try again.
                await self._namespaces.is_listed.wait()
                async with http.serve(application(self._served, self.registry), host, port):
                    self.is_ready = True
                    log.info("receiving webhooks and callbacks on port %d", port)
                    while True:
                        await asyncio.sleep(SPARE_SECONDS)
                        self._evaluator.trim()

    def _serve_only(self, enabled: list[Object]) -> None:
        wanted = {metadata["name"] for metadata in enabled}
        for name in self._served.keys() - wanted:
            del self._served[name]
            for task in self._tasks.pop(name):
                task.cancel()
        for name in wanted - self._served.keys():
            triggers = Triggers(self._cluster, name, self._evaluator.for_namespace(), self._address)
            work = (
                Watch(self._connection, Kind.TRIGGER, name, triggers).run(),
                triggers.keep_statuses(),
                triggers.keep_sweeping(),
            )
            self._served[name], self._tasks[name] = triggers, [self._group.create_task(one) for one in work]
