"""Works out when each step of a run worked, and when it waited.

A step works while a container runs for it, or for anything below it. For the rest of its Tasks' lives it waits: for
a pod to start, a person, a signal, a retry or a limit.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from reeve.api.v1alpha1.status import Phase
from reeve.api.v1alpha1.task import Task
from reeve.client.workflow_tree import WorkflowTree
from reeve.engine import children

Span = tuple[datetime, datetime]
# Bars that are closer than this share of the whole are drawn as one, which bounds their number.
FINEST = 1 / 400


@dataclass(frozen=True)
class Lane:
    step: str
    title: str
    phase: Phase
    # Each bar is its start and its length, in percent of the timeline. The working bars lie on top of the others.
    alive: list[tuple[float, float]]
    working: list[tuple[float, float]]
    working_seconds: float
    waiting_seconds: float


@dataclass(frozen=True)
class Timeline:
    lanes: list[Lane]
    seconds: float


def timeline(tree: WorkflowTree, now: datetime) -> Timeline:
    found = []
    for record in tree.workflow.status.steps:
        tasks = tree.tasks_of(tree.workflow.metadata, record.name)
        for work, title in ((record, record.name), (record.compensation, f"undo {record.name}")):
            if work:
                own = [task for task in tasks if children.is_compensation(task) == (work is not record)]
                working = _merged(_container_times(tree, own, now))
                found.append((record.name, title, work.phase, _merged([*_lives(own, now), *working]), working))
    moments = [moment for *_, alive, _ in found for span in alive for moment in span]
    start = min(moments, default=now)
    seconds = (max(moments, default=now) - start).total_seconds()

    def bars(spans: list[Span]) -> list[tuple[float, float]]:
        scale = 100 / (seconds or 1)
        placed = [
            ((one - start).total_seconds(), (other - one).total_seconds())
            for one, other in _merged(spans, seconds * FINEST)
        ]
        return [(min(left * scale, 100 - 100 * FINEST), max(length * scale, 100 * FINEST)) for left, length in placed]

    lanes = [
        Lane(step, title, phase, bars(alive), bars(working), _seconds(working), _seconds(alive) - _seconds(working))
        for step, title, phase, alive, working in found
    ]
    return Timeline(lanes, seconds)


def _lives(tasks: list[Task], now: datetime) -> Iterator[Span]:
    return ((task.status.started_at, task.status.finished_at or now) for task in tasks if task.status.started_at)


def _container_times(tree: WorkflowTree, tasks: list[Task], now: datetime) -> Iterator[Span]:
    for task in tasks:
        for member in tree.with_all_below(task):
            for attempt in member.status.attempts:
                # The kubelet's times have whole seconds, so a container can seem older than its attempt.
                if attempt.started_at:
                    began = max(attempt.started_at, attempt.created_at)
                    yield began, max(attempt.finished_at or now, began)


def _merged(spans: Iterable[Span], within_seconds: float = 0) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and (start - merged[-1][1]).total_seconds() <= within_seconds:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged


def _seconds(spans: list[Span]) -> float:
    return sum((end - start).total_seconds() for start, end in spans)
