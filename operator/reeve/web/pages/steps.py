"""Serves the page of a step, and that of one Task: an item, a turn of a loop, a subtask or a standalone Task."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from reeve.api import names
from reeve.api.v1alpha1.status import Phase
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.worker import WorkerSpec
from reeve.api.v1alpha1.workflow import Step
from reeve.api.v1alpha1.workflow_status import StepStatus
from reeve.client.errors import NotPossible
from reeve.client.outputs import step_output
from reeve.client.status_rows import Row, graph_of, task_row
from reeve.client.transcripts import has_transcript
from reeve.client.workflow_tree import WorkflowTree
from reeve.engine import children
from reeve.engine.subtask_names import subtask_name
from reeve.service.errors import not_found
from reeve.web import trees
from reeve.web.pages.controls import offered_controls
from reeve.web.trees import CachedTree
from reeve.web.views.causes import FIXES
from reeve.web.views.paging import Paged, paged
from reeve.web.visit import Visit


@dataclass(frozen=True)
class Listing:
    """One page of the Tasks below a step or a Task, and how many of all of them are in each phase."""

    page: Paged[Task]
    rows: list[Row]
    counts: Counter[Phase]


def title_of(tree: WorkflowTree, task: Task) -> str:
    """Return what a Task is to its owner, like `item 3` or `call search/0`."""
    if role := children.role_of(task):
        return f"{role} {subtask_name(task)}"
    if (record := tree.workflow.status.records.get(children.step_of(task))) is None:
        return task.metadata.name
    parts = [f"{'batch' if record.ledger.batches else 'item'} {children.item_of(task)}"] if record.items else []
    parts += [f"iteration {children.turn_of(task)}"] if children.is_turn(task) else []
    title = ", ".join(parts) or record.name
    return f"undo {title}" if children.is_compensation(task) else title


def _listing(visit: Visit, tree: WorkflowTree, tasks: list[Task]) -> Listing:
    phase = visit.query("phase")
    page = paged([task for task in tasks if phase in ("", task.status.phase)], visit.query("page"))
    rows = [task_row(tree, title_of(tree, task), task, visit.now) for task in page.rows]
    return Listing(page, rows, Counter(task.status.phase for task in tasks))


def _programs(task: Task) -> list[tuple[str | None, WorkerSpec, str | None]]:
    """Return the Worker's name, its spec and its last Job's name for each program that the Task has run or will run."""
    jobs: dict[str | None, str | None] = {attempt.worker: attempt.job for attempt in task.status.attempts}
    specs: dict[str | None, WorkerSpec] = {snapshot.name: snapshot.spec for snapshot in task.status.workers}
    specs |= {None: WorkerSpec.model_construct(run=task.spec.run)} if task.spec.run else {}
    tried = {} if task.spec.supervise else jobs or {task.spec.worker: None}
    return [(worker, specs[worker], job) for worker, job in tried.items() if worker in specs]


async def _details(visit: Visit, cached: CachedTree, found: Task) -> dict[str, Any]:
    """Return what the template needs to show one Task."""
    tree, task = cached.tree, await trees.whole(visit, cached, found)
    subtasks = sorted(
        tree.tasks_of(task.metadata), key=lambda one: (one.status.started_at or visit.now, one.metadata.name)
    )
    started = [attempt.number for attempt in task.status.attempts if attempt.started_at]
    return {
        "task": task,
        "row": await asyncio.to_thread(task_row, tree, title_of(tree, task), task, visit.now),
        "listing": await asyncio.to_thread(_listing, visit, tree, subtasks),
        "child": tree.child_of(task),
        "programs": _programs(task),
        "log": next(
            (number for number in started if str(number) == visit.query("attempt")), max(started, default=None)
        ),
        "has_transcript": has_transcript(task),
        "installs_packages": names.ENVIRONMENT in task.metadata.labels,
    }


async def task(visit: Visit) -> web.Response:
    found = (await visit.named(lambda one: one.tasks)).task
    cached = await trees.tree_of_task(visit, found)
    workflow = cached.tree.workflow if cached.tree.workflow.metadata.uid else None
    return await visit.page("task", workflow=workflow, fixes=FIXES, **await _details(visit, cached, found))


async def step(visit: Visit) -> web.Response:
    cached = await trees.tree_of_run(visit, await visit.named(lambda one: one.runs))
    tree, name = cached.tree, visit.request.match_info["step"]
    workflow = tree.workflow
    if (record := workflow.status.records.get(name)) is None:
        raise not_found(f"{workflow.metadata.name} has no step {name}")
    graph = await asyncio.to_thread(graph_of, workflow)
    node = graph.nodes.get(name) if graph else None
    shown, others = await asyncio.to_thread(_tasks_of_step, tree, record)
    if len(shown) == 1 and not record.items and not children.is_turn(shown[0]):
        details = await _details(visit, cached, shown[0])
    else:
        details = {"task": None, "listing": await asyncio.to_thread(_listing, visit, tree, shown)}
    return await visit.page(
        "step",
        workflow=workflow,
        record=record,
        node=node,
        others=[(one, title_of(tree, one)) for one in others[:20]],
        result=await _merged_output(visit, cached, node.step) if node and record.phase is Phase.SUCCEEDED else None,
        controls=await offered_controls(visit, workflow),
        fixes=FIXES,
        **details,
    )


def _tasks_of_step(tree: WorkflowTree, record: StepStatus) -> tuple[list[Task], list[Task]]:
    """Return the step's present items and turns, and then its compensations and the Tasks of its earlier runs."""
    current = tree.current_tasks(tree.workflow.metadata, record.name)
    uids, loops = {one.metadata.uid for one in current}, {one.metadata.annotations.get(names.LOOP) for one in current}
    shown, others = list[Task](), list[Task]()
    for one in tree.tasks_of(tree.workflow.metadata, record.name):
        is_turn = children.is_turn(one) and one.metadata.annotations[names.LOOP] in loops
        is_present = one.metadata.uid in uids or (is_turn and not children.is_superseded(one))
        (shown if is_present and not children.is_compensation(one) else others).append(one)
    shown.sort(key=lambda one: (children.item_of(one), children.age_order(one)))
    return shown, sorted(others, key=lambda one: (not children.is_compensation(one), -children.run_of(one)))


async def _merged_output(visit: Visit, cached: CachedTree, step: Step) -> object:
    """Return the output of an aggregate step, which is stored nowhere, or None for any other step."""
    if step.aggregate is None:
        return None

    async def merge() -> object:
        tree = await trees.with_whole(visit, cached, cached.tree.tasks_of(cached.tree.workflow.metadata))
        try:
            return await asyncio.to_thread(step_output, tree, step.name, visit.now)
        except NotPossible:
            return None

    status = cached.tree.workflow.status
    return await visit.site.shared(("merged", cached.version[0], status.records[step.name].basis, step.name), 60, merge)
