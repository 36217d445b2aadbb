"""The leader's work: it watches each enabled namespace, and reconciles the objects that change there."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from reeve.api.kubernetes.kinds import Kind
from reeve.controller.cache.indexes import REVIEWING
from reeve.controller.cache.selectors import SELECTORS
from reeve.controller.cache.store import PARSERS
from reeve.controller.decisions import Decisions
from reeve.controller.dispatcher import Dispatcher
from reeve.controller.enabled_namespaces import EnabledNamespaces
from reeve.controller.fair_queue import MOST_RECONCILES
from reeve.controller.file_service import FileService
from reeve.controller.keys import Key
from reeve.controller.limits.crowding import Nodes
from reeve.controller.namespace import ServedNamespace
from reeve.controller.reconciler import Reconciler
from reeve.controller.telemetry import metrics
from reeve.controller.telemetry.changes import Change
from reeve.controller.telemetry.events import EventRecorder
from reeve.expressions.evaluator import Evaluator
from reeve.kube.connection import Connection
from reeve.kube.http_cluster import HttpCluster
from reeve.kube.watch import SILENCE_SECONDS, Watch
from reeve.sandbox.settings import SandboxSettings

log = logging.getLogger(__name__)

# By then a silent watch has been restarted, and has failed again.
WATCH_STUCK_SECONDS = SILENCE_SECONDS + 90
QUEUE_STUCK_SECONDS = 300

Trace = Callable[[Change], None]


def clock() -> datetime:
    """Return the current time, cut to the milliseconds that a status stores."""
    now = datetime.now(UTC)
    return now.replace(microsecond=now.microsecond // 1000 * 1000)


@dataclass(frozen=True)
class WatchedNamespace:
    """A served namespace, with its reconciler, its watches, and the asyncio tasks that watch and send its Events."""

    state: ServedNamespace
    reconciler: Reconciler
    watches: list[Watch]
    tasks: list[asyncio.Task[None]]

    @property
    def failing_watches(self) -> int:
        """How many watches fail, apart from those of the kinds that the namespace is served without."""
        pairs = zip(PARSERS, self.watches, strict=True)
        return sum(watch.is_failing for kind, watch in pairs if kind not in self.state.unreadable)


class Controller:
    """Connects the watches, the work queue and the reconciler. It never serves `home`, the operator's namespace."""

    def __init__(
        self,
        connection: Connection,
        evaluator: Evaluator,
        settings: SandboxSettings,
        home: str,
        selector: str,
        trace: Trace | None = None,
    ) -> None:
        self._connection, self._evaluator, self._settings = connection, evaluator, settings
        self._home, self._trace = home, trace
        self._client = HttpCluster(connection, on_request=metrics.record_request)
        self._dispatcher, self._group = Dispatcher(self._reconcile), asyncio.TaskGroup()
        self.namespaces = EnabledNamespaces(self._client, selector, self._serve_only)
        self._files = FileService(self._client, home, clock)
        # Threads are started only as they are needed.
        self._threads = ThreadPoolExecutor(MOST_RECONCILES)
        self._served: dict[str, WatchedNamespace] = {}
        self._is_home_enabled, self._nodes = False, Nodes()

    async def run(self) -> None:
        """Watch and reconcile until cancelled."""
        served, gauges = self._served.items(), metrics.LIVE_GAUGES
        gauges.queue_depth = lambda: len(self._dispatcher.queue.waiting)
        gauges.longest_running = lambda: dict.fromkeys(self._served, 0.0) | self._dispatcher.longest_running()
        gauges.reviews = lambda: {name: one.state.cache.count(Kind.TASK, REVIEWING, "") for name, one in served}
        gauges.failing_watches = lambda: {name: one.failing_watches for name, one in served}
        try:
            async with self._group as group:
                group.create_task(self.namespaces.run())
                group.create_task(self._dispatcher.run())
        finally:
            gauges.reset()

    def problems(self) -> list[str]:
        """Return a sentence for each way in which the operator as a whole is stuck.

        Trouble in some namespaces is left to the log and the metrics, because a restart would interrupt all the others.
        """
        heard_at = [watch.heard_at for served in self._served.values() for watch in served.watches]
        now = time.monotonic()
        checks = {
            "the watch of namespaces is stuck": now - self.namespaces.heard_at > WATCH_STUCK_SECONDS,
            "every watch of every namespace is stuck": now - max(heard_at, default=now) > WATCH_STUCK_SECONDS,
            "the work queue is stuck": self._dispatcher.stuck_for() > QUEUE_STUCK_SECONDS,
        }
        return [problem for problem, holds in checks.items() if holds]

    def _on_reconcile_request(self, method: str, kind: Kind, code: int, sent: int, seconds: float) -> None:
        metrics.record_request(method, kind, code, sent, seconds)
        self._dispatcher.note_progress()

    def _report(self, events: EventRecorder, change: Change) -> None:
        for event in change.events:
            events.add(change.kind, change.subject.metadata, event)
        metrics.record_change(change)
        if self._trace:
            self._trace(change)

    async def _reconcile(self, key: Key) -> float | None:
        served = self._served.get(key.namespace)
        if served is None or not served.state.is_listed:
            return None
        wake_at = await served.reconciler.reconcile(served.state, key)
        return (wake_at - clock()).total_seconds() if wake_at else None

    def _serve_only(self, enabled: set[str]) -> None:
        if self._home in enabled and not self._is_home_enabled:
            log.warning("not serving namespace %s: a worker must never run beside the operator", self._home)
        self._is_home_enabled = self._home in enabled
        for name in sorted(self._served.keys() - enabled):
            self._stop_serving(name)
        for name in sorted(enabled - self._served.keys() - {self._home}):
            self._serve(name)

    def _serve(self, name: str) -> None:
        log.info("serving namespace %s", name)
        metrics.add_namespace(name)
        state = ServedNamespace(name, self._dispatcher.queue.add, clock, self._nodes)
        watches = [
            Watch(
                self._connection,
                kind,
                name,
                state.sink(kind),
                on_error=partial(state.watch_failed, kind),
                **SELECTORS.get(kind, {}),
            )
            for kind in PARSERS
        ]
        # Whatever can fill up or be kept waiting is the namespace's own.
        events = EventRecorder(self._client)
        decisions = Decisions(self._threads, self._evaluator.for_namespace(), self._dispatcher.note_progress)
        client = HttpCluster(self._connection, on_request=self._on_reconcile_request)
        reconciler = Reconciler(
            client, decisions, self._settings, clock, partial(self._report, events), decisions.run, self._files
        )
        tasks = [self._group.create_task(work) for work in (events.run(), *(watch.run() for watch in watches))]
        self._served[name] = WatchedNamespace(state, reconciler, watches, tasks)

    def _stop_serving(self, name: str) -> None:
        log.info("no longer serving namespace %s", name)
        metrics.remove_namespace(name)
        self._nodes.leave(name)
        for task in self._served.pop(name).tasks:
            task.cancel()
