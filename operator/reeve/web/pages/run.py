"""Serves the page of one run: its graph and steps, its timeline, or its input and output."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

from aiohttp import web

from reeve.api.kubernetes.meta import Meta
from reeve.api.v1alpha1.workflow import Workflow
from reeve.client.approvals import ApprovalRequest
from reeve.client.status_rows import Row, graph_of, workflow_row
from reeve.client.workflow_tree import WorkflowTree
from reeve.engine.workflow.from_template import is_copy_readable, spec_of
from reeve.web import trees
from reeve.web.pages.controls import offered_controls
from reeve.web.views.causes import Cause, cause_of
from reeve.web.views.graph import Drawing, draw
from reeve.web.views.timeline import Timeline, timeline
from reeve.web.visit import Visit

# A large run takes long to work out, so its open pages share the result until it changes, or for this long.
SHARED_SECONDS = 2


@dataclass(frozen=True)
class RunView:
    row: Row
    cause: Cause | None
    requests: list[ApprovalRequest]
    # The child Workflow of each step that has just one.
    children: dict[str, Meta]
    drawing: Drawing | None
    timeline: Timeline | None


def _run_view(tree: WorkflowTree, tab: str, now: datetime) -> RunView:
    workflow = tree.workflow
    graph = graph_of(workflow) if tab == "" else None
    own = tree.tasks_of(workflow.metadata)
    below = (one for task in own if not task.status.phase.ended for one in tree.with_all_below(task))
    single = {record.task: record.name for record in workflow.status.steps if not record.items}
    return RunView(
        row=workflow_row(tree, now),
        cause=cause_of(tree, workflow),
        requests=[ApprovalRequest(task, task.status.review) for task in below if task.status.review],
        children={
            single[task.metadata.name]: child.metadata
            for task in own
            if task.metadata.name in single and (child := tree.child_of(task))
        },
        drawing=draw(graph, workflow.status.records) if graph else None,
        timeline=timeline(tree, now) if tab == "timeline" else None,
    )


def _input_of(workflow: Workflow) -> object:
    given = (spec_of(workflow) if is_copy_readable(workflow) else workflow.spec).input
    return given.value if given else {}


async def run(visit: Visit) -> web.Response:
    cached = await trees.tree_of_run(visit, await visit.named(lambda one: one.runs))
    workflow, tab = cached.tree.workflow, visit.query("tab") if visit.query("tab") in ("timeline", "data") else ""
    view = await visit.site.shared(
        ("run", cached.version, tab), SHARED_SECONDS, lambda: asyncio.to_thread(_run_view, cached.tree, tab, visit.now)
    )
    controls = await offered_controls(visit, workflow)
    given = _input_of(workflow) if tab == "data" else None
    return await visit.page("run", workflow=workflow, view=view, tab=tab, controls=controls, input=given)
