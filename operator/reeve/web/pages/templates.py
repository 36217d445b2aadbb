"""Serves the list of templates and the page of one, and starts a run from its form."""

import asyncio
from contextlib import suppress
from datetime import datetime

from aiohttp import web
from pydantic import BaseModel

from reeve.api import files
from reeve.api.data import Payload, value_of
from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.workflow_template import Schedule, WorkflowTemplate
from reeve.client.errors import InvalidArgument, NotPossible
from reeve.client.evaluator import evaluator
from reeve.client.submit import submit, workflow_from_template
from reeve.engine.workflow.from_template import with_defaults
from reeve.engine.workflow.graph import check_input, compile_graph
from reeve.engine.workflow_template.cron import next_after
from reeve.web import paths, rights
from reeve.web.views import forms
from reeve.web.views.graph import Drawing, draw
from reeve.web.views.paging import paged
from reeve.web.visit import Visit, done

NEXT_TIMES = 3
DRAWING_SECONDS = 60


class Start(BaseModel):
    # The template that the form was made from. Its defaults are shown, but not sent.
    uid: str
    generation: int
    fields: dict[str, str] = {}


async def templates(visit: Visit) -> web.Response:
    caches = await visit.read_everywhere(Kind.TEMPLATE, lambda one: one.templates)
    triggers = await visit.read_everywhere(Kind.TRIGGER, lambda one: one.triggers)
    found = [one for cache in caches for one in cache.search(visit.query("q"))]
    return await visit.page(
        "templates",
        topics=[Kind.TEMPLATE.plural, Kind.TRIGGER.plural],
        page=paged(found, visit.query("page")),
        triggers=[one for cache in triggers for one in cache.by_name.values() if not one.problem],
        has_namespaces=bool(caches),
    )


async def template(visit: Visit) -> web.Response:
    found = await visit.named(lambda one: one.templates)
    may_list = await visit.may(rights.Right.to_list(Kind.TRIGGER))
    triggers = (await visit.read(lambda one: one.triggers)).by_name.values() if may_list else ()
    spec, key = found.spec, ("drawing", found.metadata.uid, found.metadata.generation)
    return await visit.page(
        "template",
        topics=[Kind.TRIGGER.plural],
        template=found,
        triggers=[one for one in triggers if not one.problem and one.spec.template == visit.name] if may_list else None,
        schedules=[(one, _next_times(one, visit.now)) for one in spec.schedules or ()],
        drawing=await visit.site.shared(key, DRAWING_SECONDS, lambda: asyncio.to_thread(_drawing, found)),
        fields=forms.fields_for(value_of(spec.input_schema), value_of(spec.input)),
        why_not=await visit.why_not(rights.START),
    )


def _next_times(schedule: Schedule, now: datetime) -> list[datetime]:
    times = [now]
    with suppress(Fault):  # the template's status says what is wrong
        for _ in range(0 if schedule.suspend else NEXT_TIMES):
            times.append(next_after(schedule, times[-1]))
    return times[1:]


def _drawing(found: WorkflowTemplate) -> Drawing | None:
    with suppress(Fault):
        return None if found.problem else draw(compile_graph(found.spec, evaluator(), is_complete=False), {})
    return None


async def start(visit: Visit) -> web.Response:
    await visit.require(rights.START)
    found = await visit.named(lambda one: one.templates)
    if found.problem:
        raise NotPossible(f"the template is not valid: {found.problem}")
    asked = await visit.body(Start)
    if (asked.uid, asked.generation) != (found.metadata.uid, found.metadata.generation):
        raise NotPossible(
            "the template has changed since this form was loaded, so nothing was started; reload the page"
        )
    given = forms.entered(asked.fields)
    if files.holds_file_value(given):
        # A run can read the files in its input.
        await visit.require(rights.DOWNLOAD)
    try:
        spec = found.spec.but(input=with_defaults(found.spec.input, Payload.of(given)))
        await asyncio.to_thread(check_input, spec, evaluator())
    except Fault as fault:
        raise InvalidArgument(fault.message) from None
    manifest = workflow_from_template(visit.name)
    manifest["spec"]["input"] = given
    name = (await submit(visit.site.client, visit.namespace, manifest))["metadata"]["name"]
    return done(f"Started {name}.", paths.named_run(visit.namespace, name))
