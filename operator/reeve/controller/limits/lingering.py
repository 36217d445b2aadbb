"""Finds the pods whose attempts have ended at a final report, but that have yet to stop."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.observed import Pod
from reeve.api.v1alpha1.task import Task
from reeve.controller.cache.indexes import REPORTING
from reeve.controller.cache.store import Cache
from reeve.controller.limits.meter import Meter
from reeve.engine import pods


class Lingering(NamedTuple):
    task: Task
    pod: Pod
    # When to stop waiting for it, since its node may have gone silent.
    until: datetime


def below(workflow_uid: str, cache: Cache, meter: Meter, now: datetime) -> Iterator[tuple[Pod, datetime]]:
    """Yield the lingering pods at any level below the Workflow, and until when to wait for each."""
    for task, pod, until in among(cache.find(Kind.POD, REPORTING, ""), cache, now):
        if any(owner.metadata.uid == workflow_uid for owner in meter.owners(task)):
            yield pod, until


def among(candidates: Iterable[Pod], cache: Cache, now: datetime) -> Iterator[Lingering]:
    for pod in candidates:
        task = cache.by_uid(Kind.TASK, pod.metadata.labels.get(names.TASK_UID))
        if task and (until := pods.lingers_until(task.status, pod)) and now < until:
            yield Lingering(task, pod, until)
