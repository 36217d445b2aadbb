"""Reads a Workflow together with all the Tasks and Workflows below it.

A Workflow owns the Tasks of its steps. A Task may own subtasks, and a template step's Task has a child Workflow.
All of them carry the UID of the topmost Workflow in a label, so two lists fetch a tree of any depth.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from http import HTTPStatus

from reeve.api import names
from reeve.api.data import Object
from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.schema.marks import identity_of
from reeve.api.text import quote, suggestion
from reeve.api.v1alpha1.status import Phase
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.worker import Worker
from reeve.api.v1alpha1.workflow import Workflow
from reeve.api.v1alpha1.workflow_template import WorkflowTemplate
from reeve.client.errors import NotPossible
from reeve.client.evaluator import evaluator
from reeve.engine.children import is_compensation, is_superseded
from reeve.engine.workflow.context import WorkflowSnapshot
from reeve.engine.workflow.lifecycle.preview import Effect, preview
from reeve.engine.workflow.task_index import FinishedTasks
from reeve.kube.cluster import ApiError, Cluster


@dataclass(frozen=True)
class WorkflowTree:
    """A Workflow and the objects below it, at one moment."""

    workflow: Workflow
    # Everything below the topmost Workflow. If `workflow` is itself a child, that is more than is below `workflow`.
    tasks: list[Task]
    workflows: list[Workflow]
    # The namespace's Workers as they are now, by name, if any Task ran one and the user may list them.
    workers: Mapping[str, Worker] = field(default_factory=dict)

    @cached_property
    def _tasks_by_owner(self) -> dict[tuple[str | None, str | None], list[Task]]:
        """The key is the owner's UID, and a step's name or None for all steps."""
        by_owner = defaultdict(list)
        for task in self.tasks:
            for step in {None, task.metadata.labels.get(names.STEP)}:
                by_owner[task.metadata.reeve_owner_uid, step].append(task)
        return by_owner

    @cached_property
    def _workflows_by_name(self) -> dict[str, Workflow]:
        return {child.metadata.name: child for child in self.workflows}

    def tasks_of(self, owner: Meta, step: str | None = None) -> list[Task]:
        """Return the Tasks that a Workflow or Task owns directly, or only those of one step."""
        return list(self._tasks_by_owner.get((owner.uid, step), ()))

    def current_tasks(self, workflow: Meta, step: str) -> list[Task]:
        """Return the latest Task of each item of a Workflow's step, in the order of the items."""
        by_step = FinishedTasks().task_index(self.tasks_of(workflow, step), (), ()).by_step
        return [task for _, task in sorted(by_step[step, False].current.items())]

    def with_all_below(self, task: Task) -> Iterator[Task]:
        """Yield the Task, its subtasks and the Tasks of its child Workflow, at any depth."""
        yield task
        child = None if is_compensation(task) else self.child_of(task)
        for one in (*self.tasks_of(task.metadata), *(self.tasks_of(child.metadata) if child else ())):
            yield from self.with_all_below(one)

    def child_of(self, task: Task) -> Workflow | None:
        """Return the child Workflow of a template step's Task, if the Task has one."""
        return self._workflows_by_name.get(task.status.workflow or "")

    def older_worker_hint(self, step: str) -> str | None:
        """Return a hint if the step succeeded with a Worker whose program has been edited since."""
        tasks = (
            task
            for task in self.tasks_of(self.workflow.metadata, step)
            if not (is_superseded(task) or is_compensation(task))
        )
        for task in tasks:
            for ran in task.status.workers if task.status.phase is Phase.SUCCEEDED else ():
                now = self.workers.get(ran.name)
                if now and not now.problem and identity_of(now.spec.run) != identity_of(ran.spec.run):
                    command = f"reeve rerun {self.workflow.metadata.name} {step}"
                    return f"it ran an older version of Worker {quote(ran.name)}; to run it again: {command}"
        return None

    def require_step(self, step: str) -> None:
        """Raise `NotPossible` unless the Workflow's status has a step of this name."""
        known = [record.name for record in self.workflow.status.steps]
        if step not in known:
            advice = suggestion(step, known) or f"; it has {', '.join(known)}"
            raise NotPossible(f"there is no step {quote(step)}{advice}")

    def effects_of(self, changes: Mapping[str, object], template: WorkflowTemplate | None = None) -> list[Effect]:
        """Return what it would do to each step to change these fields of the spec, or raise `NotPossible`.

        A resume copies the Workflow's template again, so pass `template` as it is now.
        """
        spec, meta = self.workflow.spec.but(**changes), self.workflow.metadata
        edited = self.workflow.but(spec=spec, metadata=replace(meta, generation=meta.generation + 1))
        try:
            return preview(replace(self.snapshot(), workflow=edited, template=template), datetime.now(UTC), evaluator())
        except Fault as fault:
            raise NotPossible(f"{meta.name} is held as {fault.reason}: {fault}") from None

    def snapshot(self) -> WorkflowSnapshot:
        """Return the Workflow and its direct children in the form that the engine takes."""
        meta = self.workflow.metadata
        children = tuple(child for child in self.workflows if child.metadata.workflow_uid == meta.uid)
        return WorkflowSnapshot(self.workflow, tuple(self.tasks_of(meta)), children=children, read_live=frozenset(Kind))


def tree_selector(meta: Meta) -> str:
    """Return the label selector of everything below this object's topmost Workflow."""
    return f"{names.ROOT_UID}={meta.root_uid}"


async def read_tree(client: Cluster, body: Object) -> WorkflowTree:
    """Return the tree of the Workflow `body`. The Workflow itself is not read again."""
    workflow = Workflow.parse(body)
    namespace, selector = workflow.metadata.namespace, tree_selector(workflow.metadata)
    tasks = [Task.parse(task) async for task in client.list(Kind.TASK, namespace, labels=selector)]
    children = [Workflow.parse(child) async for child in client.list(Kind.WORKFLOW, namespace, labels=selector)]
    has_workers = any(task.status.workers for task in tasks)
    return WorkflowTree(workflow, tasks, children, await _read_workers(client, namespace) if has_workers else {})


async def _read_workers(client: Cluster, namespace: str) -> dict[str, Worker]:
    try:
        return {body["metadata"]["name"]: Worker.parse(body) async for body in client.list(Kind.WORKER, namespace)}
    except ApiError as error:
        # The Workers only add a hint, so a user who may not list them still gets the tree.
        if error.code != HTTPStatus.FORBIDDEN:
            raise
        return {}
