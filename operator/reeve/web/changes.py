"""Tells the open pages that something which they show has changed."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# The topic of open requests. The others are a kind's plural, and the UID of a topmost Workflow or Task.
REQUESTS = "requests"


class Listener:
    """Collects the changes that one page has not been told of, each as its namespace and topic."""

    def __init__(self) -> None:
        self.pending: set[tuple[str, str]] = set()
        self.is_due = asyncio.Event()

    def take(self) -> set[tuple[str, str]]:
        taken, self.pending = self.pending, set()
        self.is_due.clear()
        return taken


class Changes:
    def __init__(self) -> None:
        self._listeners: defaultdict[str, set[Listener]] = defaultdict(set)
        self.is_closed = False

    def announce(self, namespace: str, topic: str) -> None:
        for listener in self._listeners.get(topic, ()):
            listener.pending.add((namespace, topic))
            listener.is_due.set()

    @contextmanager
    def listen(self, topics: Iterable[str]) -> Iterator[Listener]:
        listener, distinct = Listener(), set(topics)
        for topic in distinct:
            self._listeners[topic].add(listener)
        try:
            yield listener
        finally:
            for topic in distinct:
                self._listeners[topic].remove(listener)
                if not self._listeners[topic]:
                    del self._listeners[topic]

    def close(self) -> None:
        """Wake every listener, so that its stream ends and the server can stop."""
        self.is_closed = True
        for listeners in self._listeners.values():
            for listener in listeners:
                listener.is_due.set()
