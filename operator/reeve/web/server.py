"""Puts together the web server that runs in the cluster, for the namespaces that are enabled for it."""

import asyncio
import logging

from prometheus_client import CollectorRegistry

from reeve.api.web import LEVELS
from reeve.client.connection import Client
from reeve.kube.connection import Connection
from reeve.service import http
from reeve.service.namespaces import ServedNamespaces
from reeve.web.application import application
from reeve.web.cache import Cache
from reeve.web.rights import SignedInRights
from reeve.web.site import Authenticator, Site

log = logging.getLogger(__name__)


class WebServer:
    def __init__(self, connection: Connection, authenticator: Authenticator) -> None:
        self.registry, self.is_ready, client = CollectorRegistry(), False, Client(connection)
        self._namespaces = ServedNamespaces(connection, client, LEVELS["read"])
        self._site = Site(client, Cache(connection), SignedInRights(client, self._namespaces.all), authenticator)

    def problems(self) -> list[str]:
        return self._namespaces.problems()

    async def run(self, host: str | None, port: int) -> None:
        cache = self._site.cache
        logging.getLogger("httpx2").setLevel(logging.WARNING)
        self._namespaces.observe(lambda found: cache.serve_only([metadata["name"] for metadata in found]))
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._namespaces.watch.run())
                await self._namespaces.is_listed.wait()
                async with http.serve(application(self._site, self.registry), host, port):
                    self.is_ready = True
                    log.info("serving the web UI on port %d", port)
                    await asyncio.Future()
        finally:
            cache.serve_only(())
