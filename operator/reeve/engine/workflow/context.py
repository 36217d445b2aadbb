"""What a Workflow's decision is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from reeve.api import names
from reeve.api.observed import Job, Pod
from reeve.api.task import Task
from reeve.api.template import WorkflowTemplate
from reeve.api.workflow import Workflow, WorkflowSpec
from reeve.api.workflow_status import StepStatus
from reeve.engine import pods
from reeve.engine.decision import Snapshot
from reeve.engine.workflow import children
from reeve.engine.workflow.graph import Graph, graph_of
from reeve.engine.workflow.roster import Archive, Group, Roster
from reeve.expressions.evaluator import Evaluator

T = TypeVar("T")
Records = Mapping[str, StepStatus]


@dataclass(frozen=True)
class WorkflowSnapshot(Snapshot):
    workflow: Workflow
    tasks: tuple[Task, ...] = ()
    # Tasks as they were when they were seen to be deleted.
    deleted_tasks: tuple[Task, ...] = ()
    # Those of its Tasks' Jobs and pods that may still run.
    jobs: tuple[Job, ...] = ()
    pods: tuple[Pod, ...] = ()
    # The one that spec.template names, as it is now.
    template: WorkflowTemplate | None = None
    children: tuple[Workflow, ...] = ()


class Memo:
    """Keeps one Workflow's graph, plans and ended Tasks between passes. An empty one gives the same decisions."""

    def __init__(self) -> None:
        self.archive = Archive()
        self._entries: dict[str, tuple[object, Any]] = {}

    def get(self, slot: str, key: object, compute: Callable[[], T]) -> T:
        if slot not in self._entries or self._entries[slot][0] != key:
            self._entries[slot] = (key, compute())
        value: T = self._entries[slot][1]
        return value

    def forget(self, slot: str) -> None:
        self._entries.pop(slot, None)


@dataclass(frozen=True)
class Context:
    seen: WorkflowSnapshot
    now: datetime
    evaluator: Evaluator
    memo: Memo = field(default_factory=Memo)

    @property
    def spec(self) -> WorkflowSpec:
        return self.seen.workflow.spec

    @property
    def generation(self) -> int:
        return self.seen.workflow.metadata.generation

    # Not a cached_property: before Python 3.12 that has one lock for all instances, and compiling can take long.
    @property
    def graph(self) -> Graph:
        key = (self.generation, self.seen.workflow.status.template)
        return self.memo.get("", key, lambda: graph_of(self.seen.workflow, self.evaluator))

    @cached_property
    def roster(self) -> Roster:
        return self.memo.archive.roster(self.seen.tasks, self.seen.deleted_tasks, self.seen.children)

    def group(self, step: str, *, compensation: bool = False) -> Group:
        return self.roster.groups[step, compensation]

    @property
    def unfinished(self) -> list[Task]:
        return self.roster.unfinished

    @cached_property
    def orphans(self) -> tuple[list[Job], list[Pod], list[Workflow]]:
        """The Jobs, pods and Workflows of Tasks that someone deleted, while they may still run."""
        followed = set(map(children.child_of, self.unfinished))
        owners = self.roster.uids
        return (
            [job for job in self.seen.jobs if job.metadata.labels.get(names.TASK_UID) not in owners],
            [
                pod
                for pod in self.seen.pods
                if pod.metadata.labels.get(names.TASK_UID) not in owners and pods.lingers(pod, self.now)
            ],
            [child for child in self.seen.children if not (child.is_at_rest or child.metadata.name in followed)],
        )

    @property
    def is_clearing(self) -> bool:
        """Whether something that was replaced has yet to stop. Until it has, nothing starts."""
        return any(self.orphans) or any(map(children.is_superseded, self.unfinished))
