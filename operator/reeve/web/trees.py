"""Puts together a Workflow's tree from the cache, and fetches the data that the cache has left out."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, replace

from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.worker import Worker
from reeve.api.v1alpha1.workflow import Workflow, WorkflowSpec
from reeve.client.files import several_at_once
from reeve.client.workflow_tree import WorkflowTree
from reeve.web.cached_objects import CachedRun
from reeve.web.rights import Right
from reeve.web.visit import Visit

WHOLE_TASK_SECONDS = 20


@dataclass(frozen=True)
class CachedTree:
    tree: WorkflowTree
    # This differs whenever anything in the tree does.
    version: tuple[object, ...]
    # The UIDs of the Tasks whose data is not all here.
    partial: frozenset[str]


async def tree_of_run(visit: Visit, run: CachedRun) -> CachedTree:
    return await _tree(visit, run, run.metadata)


async def tree_of_task(visit: Visit, task: Task) -> CachedTree:
    """Return the tree of the Workflow that the Task is part of. For a standalone Task, that is an empty stand-in."""
    tasks, runs = await visit.read(lambda one: one.tasks), await visit.read(lambda one: one.runs)
    top = task.metadata
    while top.parent_task_uid and (parent := tasks.by_name.get(top.owner_name)):
        top = parent.metadata
    run = runs.by_name.get(top.owner_name) if top.workflow_uid else None
    return await _tree(visit, run if run and run.metadata.uid == top.workflow_uid else None, top)


async def _tree(visit: Visit, run: CachedRun | None, member: Meta) -> CachedTree:
    tasks = (await visit.read(lambda one: one.tasks)).below(member.root_uid)
    runs = (await visit.read(lambda one: one.runs)).below(member.root_uid)
    workers: dict[str, Worker] = {}
    if await visit.may(Right.to_list(Kind.WORKER)):
        workers = dict((await visit.read(lambda one: one.workers)).by_name)
    versions = [one.metadata.version for group in (tasks, runs, workers.values()) for one in group]

    def build() -> CachedTree:
        stand_in = Workflow.model_construct(metadata=Meta("", member.namespace), spec=WorkflowSpec.model_construct())
        children = [one.workflow for one in runs if one.metadata.workflow_uid]
        tree = WorkflowTree(run.workflow if run else stand_in, [one.task for one in tasks], children, workers)
        partial = frozenset(one.metadata.uid for one in tasks if not one.is_whole)
        return CachedTree(tree, (tree.workflow.metadata.uid, len(versions), sum(versions)), partial)

    return await asyncio.to_thread(build)


async def whole(visit: Visit, cached: CachedTree, task: Task) -> Task:
    """Return one of the tree's Tasks with all its data."""
    meta = task.metadata

    async def fetch() -> Task:
        return Task.parse(await visit.site.client.get(Kind.TASK, meta.namespace, meta.name))

    if meta.uid not in cached.partial:
        return task
    return await visit.site.shared(("task", meta.uid, meta.version), WHOLE_TASK_SECONDS, fetch)


async def with_whole(visit: Visit, cached: CachedTree, wanted: Iterable[Task]) -> WorkflowTree:
    """Return the tree with all the data of these Tasks."""
    fetched: dict[str, Task] = {}

    async def fetch(task: Task) -> None:
        fetched[task.metadata.uid] = await whole(visit, cached, task)

    await several_at_once(fetch, wanted)
    return replace(cached.tree, tasks=[fetched.get(task.metadata.uid, task) for task in cached.tree.tasks])
