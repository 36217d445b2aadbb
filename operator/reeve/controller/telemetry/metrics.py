"""Defines the Prometheus metrics. No label holds a value that a workflow's author chooses, so series stay few."""

from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, disable_created_metrics
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow import Workflow
from reeve.controller.telemetry.changes import Change, added_usage, ended_attempts, final_status

QUICK = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
LONG = (1, 2.5, 5, 10, 30, 60, 300, 900, 3600, 6 * 3600, 86400, 7 * 86400)

disable_created_metrics()  # type: ignore[no-untyped-call]
REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(f"reeve_{name}", meaning, labels, registry=REGISTRY)


def _seconds(name: str, meaning: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
    return Histogram(f"reeve_{name}_seconds", meaning, labels, buckets=buckets, registry=REGISTRY)


LEADER = Gauge("reeve_leader", "1 while this replica holds the Lease", ["lease"], registry=REGISTRY)
WORKFLOWS = _counter("workflows", "Workflows that ended, by phase", "namespace", "result")
ATTEMPTS = _counter("attempts", "Attempts that ended: Succeeded, or the reason", "namespace", "result")
STANDBY_ATTEMPTS = _counter("standby_attempts", "Attempts that ended, and had a standby pod", "namespace")
TOKENS = _counter("tokens", "Tokens that workers reported", "namespace")
COST = _counter("cost", "Cost that workers reported", "namespace")
WORKFLOW_SECONDS = _seconds("workflow_duration", "From a Workflow's start to its end", LONG, "result")
ATTEMPT_SECONDS = _seconds("attempt_duration", "From an attempt's admission to its end", LONG)
QUEUE_SECONDS = _seconds("queue_delay", "How long an object waited for its reconcile", QUICK)
RECONCILE_SECONDS = _seconds("pass_duration", "How long a reconcile took, its API calls included", QUICK, "kind")
RECONCILE_FAILURES = _counter("pass_failures", "Reconciles that failed: Conflict, Api or Unexpected", "cause")
for cause in ("Conflict", "Api", "Unexpected"):
    RECONCILE_FAILURES.labels(cause)
API_CALLS = _counter("api_requests", "Calls to the API server; code 0 is no answer", "method", "resource", "code")
API_BYTES = _counter("api_sent_bytes", "The size of those calls' bodies", "resource")
API_SECONDS = _seconds("api_request_duration", "How long those calls took", QUICK, "method")


class LiveGauges(Collector):
    """Gauges that are read from the leader's state when they are scraped."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Report what a standby does: an empty queue and no namespaces."""
        self.queue_depth: Callable[[], int] = lambda: 0
        self.reviews: Callable[[], Mapping[str, int]] = dict
        self.failing_watches: Callable[[], Mapping[str, int]] = dict
        self.longest_running: Callable[[], Mapping[str, float]] = dict

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield GaugeMetricFamily("reeve_queue_depth", "Objects that wait for a reconcile", self.queue_depth())
        for name, meaning, read in (
            ("reeve_reviews_pending", "Requests that wait for a person", self.reviews),
            ("reeve_watches_failing", "Watches that cannot list or follow their objects", self.failing_watches),
            ("reeve_longest_running_pass_seconds", "The age of the oldest reconcile that runs", self.longest_running),
        ):
            family = GaugeMetricFamily(name, meaning, labels=["namespace"])
            for namespace, count in read().items():
                family.add_metric([namespace], count)
            yield family


LIVE_GAUGES = LiveGauges()
REGISTRY.register(LIVE_GAUGES)


def record_change(change: Change) -> None:
    """Count the Workflow or attempts that a status write ended, and the tokens and cost that it added."""
    subject, namespace = change.subject, change.subject.metadata.namespace
    if isinstance(subject, Workflow) and (status := final_status(change)) and status.finished_at and status.started_at:
        WORKFLOWS.labels(namespace, status.phase.value).inc()
        WORKFLOW_SECONDS.labels(status.phase.value).observe((status.finished_at - status.started_at).total_seconds())
    if isinstance(subject, Task):
        for attempt, finished_at in ended_attempts(change):
            ATTEMPTS.labels(namespace, attempt.reason).inc()
            STANDBY_ATTEMPTS.labels(namespace).inc(bool(attempt.standby))
            ATTEMPT_SECONDS.observe((finished_at - attempt.created_at).total_seconds())
        if (usage := added_usage(change)).tokens or usage.cost != "0":
            TOKENS.labels(namespace).inc(usage.tokens)
            COST.labels(namespace).inc(float(Decimal(usage.cost)))


def record_request(method: str, kind: Kind, code: int, sent: int, seconds: float) -> None:
    """Count one call to the API server."""
    API_CALLS.labels(method, kind.plural, code).inc()
    API_BYTES.labels(kind.plural).inc(sent)
    API_SECONDS.labels(method).observe(seconds)


def add_namespace(namespace: str) -> None:
    """Create the namespace's counters at zero, so that rate() sees their first increment."""
    for result in ("Succeeded", "Failed", "Cancelled"):
        WORKFLOWS.labels(namespace, result)
    for counter in (TOKENS, COST):
        counter.labels(namespace)


def remove_namespace(namespace: str) -> None:
    """Remove the series of a namespace that is no longer served."""
    for counter in (WORKFLOWS, ATTEMPTS, STANDBY_ATTEMPTS, TOKENS, COST):
        counter.remove_by_labels({"namespace": namespace})
