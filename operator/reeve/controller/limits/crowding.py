"""Tells when standby pods must give way to attempts that wait for room."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.standby import Program
from reeve.controller.cache.indexes import NEEDS_ROOM
from reeve.controller.cache.store import Cache
from reeve.engine.task_stages.context import program

# No standby pod starts for this long after the last attempt found room, or it would take that room again.
CALM = timedelta(minutes=1)


@dataclass
class Nodes:
    """What the namespaces of one operator tell each other about the nodes that they share."""

    # The namespaces in which even an ordinary pod finds no node. A larger pod says little about the cluster.
    full_for: set[str] = field(default_factory=set)
    # By namespace, what to call when the cluster becomes full, or stops being so.
    listeners: dict[str, Callable[[], None]] = field(default_factory=dict)

    def report(self, namespace: str, *, is_full: bool) -> None:
        was_full = bool(self.full_for)
        (self.full_for.add if is_full else self.full_for.discard)(namespace)
        for listener in self.listeners.values() if was_full != bool(self.full_for) else ():
            listener()

    def leave(self, namespace: str) -> None:
        del self.listeners[namespace]
        self.report(namespace, is_full=False)


class Crowding:
    def __init__(self, namespace: str, cache: Cache, nodes: Nodes, on_change: Callable[[], None]) -> None:
        """`on_change` is called when the cluster becomes full, or stops being so."""
        nodes.listeners[namespace] = on_change
        self._namespace, self._cache, self._nodes = namespace, cache, nodes
        self._is_crowded = False
        # When standby pods may start again, if the namespace has been crowded.
        self.calm_at: datetime | None = None

    def gives_way(self, now: datetime) -> bool:
        """Look at the waiting attempts again, and return whether the namespace must have no standby pod."""
        pods = self._cache.find(Kind.POD, NEEDS_ROOM, "")
        tasks = (self._cache.by_uid(Kind.TASK, pod.metadata.labels.get(names.TASK_UID)) for pod in pods)
        specs = (program(task.spec, task.status) for task in tasks if task and not task.problem)
        self._nodes.report(self._namespace, is_full=any(spec and Program(None, spec).is_ordinary for spec in specs))
        was_crowded = self._is_crowded
        self._is_crowded = bool(pods or self._nodes.full_for or self._cache.count(Kind.TASK, NEEDS_ROOM, ""))
        if was_crowded and not self._is_crowded:
            self.calm_at = now + CALM
        elif self._is_crowded or (self.calm_at and now >= self.calm_at):
            self.calm_at = None
        return self._is_crowded or self.calm_at is not None
