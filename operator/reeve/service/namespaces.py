"""Follows the namespaces that an admin has enabled for a service, by putting its label on them."""

import asyncio
import time
from collections.abc import Callable

from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.kube.cluster import Cluster
from reeve.kube.connection import Connection
from reeve.kube.watch import SILENCE_SECONDS, Watch


class ServedNamespaces:
    """Holds the metadata of each Namespace that has the label, by name. It is the Sink of its own watch."""

    def __init__(self, connection: Connection, cluster: Cluster, label: str) -> None:
        self._cluster, self._selector = cluster, f"{label}=true"
        self.watch = Watch(connection, Kind.NAMESPACE, None, self, labels=self._selector)
        self.all: dict[str, Object] = {}
        self._observers: list[Callable[[list[Object]], None]] = []
        self._unconfirmed: set[str] = set()
        self.is_listed = asyncio.Event()

    async def find(self, name: str) -> Object | None:
        """Return the Namespace's metadata, or None if it is not enabled. It may be newer than the watch knows."""
        if name in self.all:
            return self.all[name]
        listed = self._cluster.list(Kind.NAMESPACE, "", labels=self._selector, fields=f"metadata.name={name}")
        return next(iter([body["metadata"] async for body in listed]), None)

    def observe(self, observer: Callable[[list[Object]], None]) -> None:
        """Call the observer with the metadata of all enabled Namespaces, now and after every change."""
        self._observers.append(observer)
        observer(list(self.all.values()))

    def problems(self) -> list[str]:
        """Return what a restart might cure, for the liveness probe."""
        is_silent = time.monotonic() - self.watch.heard_at > 2 * SILENCE_SECONDS
        return ["the API server has not answered the watch of namespaces for a long time"] if is_silent else []

    def listing(self) -> None:
        self._unconfirmed = set(self.all)

    def listed(self) -> None:
        for name in self._unconfirmed:
            del self.all[name]
        self._unconfirmed = set()
        self._announce()
        self.is_listed.set()

    def put(self, body: Object) -> None:
        self._unconfirmed.discard(body["metadata"]["name"])
        self.all[body["metadata"]["name"]] = body["metadata"]
        self._announce()

    def deleted(self, body: Object) -> None:
        self.all.pop(body["metadata"]["name"], None)
        self._announce()

    def _announce(self) -> None:
        for observer in self._observers:
            observer(list(self.all.values()))
