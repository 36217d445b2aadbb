"""Serves the list of runs."""

from collections import Counter

from aiohttp import web

from reeve.api.kubernetes.kinds import Kind
from reeve.web.views.paging import paged
from reeve.web.visit import Visit


async def runs(visit: Visit) -> web.Response:
    caches = await visit.read_everywhere(Kind.WORKFLOW, lambda one: one.runs)
    words, template, phase = visit.query("q").lower().split(), visit.query("template"), visit.query("phase")
    with_children = bool(visit.query("children"))
    found = [
        run
        for cache in caches
        if visit.query("namespace") in ("", cache.namespace)
        for run in cache.by_name.values()
        if template in ("", run.template) and (with_children or not run.metadata.workflow_uid)
        if all(word in f"{run.metadata.name} {run.template or ''} {run.reason or ''}".lower() for word in words)
    ]
    shown = [run for run in found if phase in ("", run.phase)]
    # Creation times have whole seconds.
    shown.sort(key=lambda run: (run.metadata.created_at, run.started_at or visit.now, run.metadata.name), reverse=True)
    return await visit.page(
        "runs",
        topics=[Kind.WORKFLOW.plural],
        page=paged(shown, visit.query("page")),
        counts=Counter(run.phase for run in found),
        namespaces=[cache.namespace for cache in caches],
        has_runs=any(cache.by_name for cache in caches),
    )
