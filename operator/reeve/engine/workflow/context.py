"""The inputs of a Workflow's reconcile: the observed objects, and the views that are derived from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from reeve.api import names
from reeve.api.kubernetes.observed import Job, Pod
from reeve.api.v1alpha1.signal import Signal
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.worker import WorkerSpec
from reeve.api.v1alpha1.workflow import Workflow, WorkflowSpec
from reeve.api.v1alpha1.workflow_status import StepStatus
from reeve.api.v1alpha1.workflow_template import WorkflowTemplate
from reeve.engine import children, pods
from reeve.engine.decision import Snapshot
from reeve.engine.receiver import Receiver
from reeve.engine.workflow.graph import Graph, graph_of
from reeve.engine.workflow.memo import GRAPHS, WorkflowMemo
from reeve.engine.workflow.run_queue import Admission
from reeve.engine.workflow.task_index import StepTasks, TaskIndex
from reeve.expressions.evaluator import Evaluator

# Each step's status, by step name.
Records = Mapping[str, StepStatus]


@dataclass(frozen=True)
class WorkflowSnapshot(Snapshot):
    """A Workflow and its related objects, as the controller has observed them."""

    workflow: Workflow
    tasks: tuple[Task, ...] = ()
    # Tasks as they were when they were seen to be deleted.
    deleted_tasks: tuple[Task, ...] = ()
    # The Jobs and pods of the Workflow's Tasks, if they may still be running.
    jobs: tuple[Job, ...] = ()
    pods: tuple[Pod, ...] = ()
    # The pods anywhere below the Workflow that have yet to stop after a final report, and until when to wait for each.
    lingering: tuple[tuple[Pod, datetime], ...] = ()
    # The namespace's Workers, by name.
    workers: Mapping[str, WorkerSpec] = field(default_factory=dict)
    # The current version of the WorkflowTemplate that spec.template names.
    template: WorkflowTemplate | None = None
    # The child Workflows of template steps.
    children: tuple[Workflow, ...] = ()
    # The Signals that were sent to this Workflow.
    signals: tuple[Signal, ...] = ()
    # What is known of the receiver of callbacks. It is None until the decision has raised NeedsReceiver.
    receiver: Receiver | None = None
    # What the other runs with its concurrency key mean for this one.
    admission: Admission = field(default_factory=Admission)


@dataclass(frozen=True)
class WorkflowContext:
    """Everything that one reconcile of a Workflow reads."""

    observed: WorkflowSnapshot
    now: datetime
    evaluator: Evaluator
    memo: WorkflowMemo = field(default_factory=WorkflowMemo)
    # Holds the graph once it has been read, since the memo may drop it during the reconcile.
    _graph: list[Graph] = field(default_factory=list, init=False)

    @property
    def spec(self) -> WorkflowSpec:
        return self.observed.workflow.spec

    @property
    def generation(self) -> int:
        return self.observed.workflow.metadata.generation

    # Not a cached_property: before Python 3.12 that has one lock for all instances, and compiling can take long.
    @property
    def graph(self) -> Graph:
        """The compiled spec. Reading it raises Fault if the spec is invalid."""
        if not self._graph:
            workflow = self.observed.workflow
            slot = self.memo.slot(GRAPHS, "", (self.generation, workflow.status.template))
            self._graph.append(slot.get(lambda: graph_of(workflow, self.evaluator)))
        return self._graph[0]

    @cached_property
    def task_index(self) -> TaskIndex:
        return self.memo.finished_tasks.task_index(
            self.observed.tasks, self.observed.deleted_tasks, self.observed.children
        )

    def tasks_of(self, step: str, *, compensation: bool = False) -> StepTasks:
        """Return the step's Tasks or, with `compensation`, the Tasks that undo the step."""
        return self.task_index.by_step[step, compensation]

    @property
    def unfinished(self) -> list[Task]:
        """The Workflow's Tasks that have not ended, including superseded Tasks."""
        return self.task_index.unfinished

    @cached_property
    def orphans(self) -> tuple[list[Job], list[Pod], list[Workflow]]:
        """The Jobs, pods and child Workflows that may still be running although their Task was deleted."""
        followed = set(map(children.child_of, self.unfinished))
        owners = self.task_index.uids
        return (
            [job for job in self.observed.jobs if job.metadata.labels.get(names.TASK_UID) not in owners],
            [
                pod
                for pod in self.observed.pods
                if pod.metadata.labels.get(names.TASK_UID) not in owners and pods.may_still_run(pod, self.now)
            ],
            [child for child in self.observed.children if not (child.is_at_rest or child.metadata.name in followed)],
        )

    @property
    def is_stopping_old_work(self) -> bool:
        """True if an orphan or a superseded Task has yet to stop. No new Task is created until it has."""
        return any(self.orphans) or any(map(children.is_superseded, self.unfinished))
