"""Holds Reeve's objects for all pages, with one watch for each kind in each namespace however many are open.

The cache knows nothing of users. A page reaches it only through `Visit`, which checks the user's right first.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Generic, Protocol, TypeVar

from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.v1alpha1.trigger import Trigger
from reeve.api.v1alpha1.worker import Worker
from reeve.api.v1alpha1.workflow_template import WorkflowTemplate
from reeve.client.approvals import ApprovalRequest
from reeve.kube.cluster import ApiError
from reeve.kube.connection import Connection
from reeve.kube.watch import Watch
from reeve.web.cached_objects import CachedRun, CachedTask, TaskParser
from reeve.web.changes import REQUESTS, Changes


class HasMetadata(Protocol):
    @property
    def metadata(self) -> Meta: ...


T = TypeVar("T", bound=HasMetadata)


class KindCache(Generic[T]):
    """The objects of one kind in one namespace. It is the Sink of its own watch."""

    def __init__(
        self, connection: Connection, changes: Changes, namespace: str, kind: Kind, parse: Callable[[Object], T]
    ) -> None:
        self.namespace, self.kind, self._changes, self._parse = namespace, kind, changes, parse
        self.watch = Watch(connection, kind, namespace, self, on_error=self._note_error)
        self.by_name: dict[str, T] = {}
        self.is_listed = asyncio.Event()
        # Why the objects could not be listed, until they have been.
        self.error: ApiError | None = None
        self._by_root: defaultdict[str, dict[str, T]] = defaultdict(dict)
        self._unconfirmed: set[str] = set()
        self._watching: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._watching = self._watching or asyncio.create_task(self.watch.run())

    def stop(self) -> None:
        if self._watching:
            self._watching.cancel()

    def below(self, root_uid: str) -> list[T]:
        """Return the objects in the tree of a topmost Workflow or Task, that object included."""
        return list(self._by_root.get(root_uid, {}).values())

    def search(self, text: str) -> list[T]:
        """Return the objects whose NAMESPACE/NAME contains the text, sorted by name."""
        return [one for name, one in sorted(self.by_name.items()) if text.lower() in f"{self.namespace}/{name}"]

    def listing(self) -> None:
        self._unconfirmed = set(self.by_name)

    def listed(self) -> None:
        for name in self._unconfirmed:
            self._replace(name, None)
        self._unconfirmed, self.error = set(), None
        if not self.is_listed.is_set():
            self.is_listed.set()
            # Every page listens to this topic, so those that are shown as loading hear of it too.
            self._changes.announce(self.namespace, REQUESTS)

    def put(self, body: Object) -> None:
        self._unconfirmed.discard(name := body["metadata"]["name"])
        known = self.by_name.get(name)
        if known is None or str(known.metadata.version) != body["metadata"]["resourceVersion"]:
            self._replace(name, self._parse(self.kind.header() | body))

    def deleted(self, body: Object) -> None:
        self._replace(body["metadata"]["name"], None)

    def _replace(self, name: str, new: T | None) -> None:
        if old := self.by_name.pop(name, None):
            del self._by_root[root := old.metadata.root_uid][name]
            if not self._by_root[root]:
                del self._by_root[root]
        if new:
            self.by_name[name] = self._by_root[new.metadata.root_uid][name] = new
        for topic in {self.kind.plural, *(one.metadata.root_uid for one in (old, new) if one)}:
            self._changes.announce(self.namespace, topic)

    def _note_error(self, error: ApiError) -> None:
        self.error = error


class TaskCache(KindCache[CachedTask]):
    """Also keeps the open requests, by the name of their Task."""

    def __init__(self, connection: Connection, changes: Changes, namespace: str) -> None:
        super().__init__(connection, changes, namespace, Kind.TASK, TaskParser())
        self.requests: dict[str, ApprovalRequest] = {}

    def _replace(self, name: str, new: CachedTask | None) -> None:
        super()._replace(name, new)
        had_request = self.requests.pop(name, None) is not None
        if new and new.task.status.review:
            self.requests[name] = ApprovalRequest(new.task, new.task.status.review)
        if had_request or name in self.requests:
            self._changes.announce(self.namespace, REQUESTS)


class NamespaceCache:
    """Each kind is watched from when it is first needed."""

    def __init__(self, connection: Connection, changes: Changes, namespace: str) -> None:
        self.runs = KindCache(connection, changes, namespace, Kind.WORKFLOW, CachedRun)
        self.tasks = TaskCache(connection, changes, namespace)
        self.templates = KindCache(connection, changes, namespace, Kind.TEMPLATE, WorkflowTemplate.parse)
        self.triggers = KindCache(connection, changes, namespace, Kind.TRIGGER, Trigger.parse)
        self.workers = KindCache(connection, changes, namespace, Kind.WORKER, Worker.parse)

    def stop(self) -> None:
        for cache in (self.runs, self.tasks, self.templates, self.triggers, self.workers):
            cache.stop()


class Cache:
    def __init__(self, connection: Connection) -> None:
        self._connection, self.changes = connection, Changes()
        self.namespaces: dict[str, NamespaceCache] = {}

    def serve_only(self, wanted: Collection[str]) -> None:
        """Drop the other namespaces. In the new ones, list the runs at once, so that the first page is quick."""
        for name in self.namespaces.keys() - set(wanted):
            self.namespaces.pop(name).stop()
        for name in set(wanted) - self.namespaces.keys():
            added = self.namespaces[name] = NamespaceCache(self._connection, self.changes, name)
            added.runs.start()
            added.tasks.start()
