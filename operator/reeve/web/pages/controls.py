"""Says what cancelling, suspending, resuming, rerunning or signalling would do, and then does it."""

import asyncio
from contextlib import suppress
from typing import Any

from aiohttp import web
from pydantic import BaseModel

from reeve.api import signals
from reeve.api.data import value_of
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.status import Phase
from reeve.api.v1alpha1.workflow import Workflow
from reeve.api.v1alpha1.workflow_template import WorkflowTemplate
from reeve.client import controls, rerun
from reeve.client.errors import NotPossible
from reeve.client.signals import send_signal
from reeve.client.workflow_tree import WorkflowTree, read_tree
from reeve.client.workflows import get_workflow
from reeve.engine.workflow.from_template import is_copy_readable, spec_of
from reeve.web import rights
from reeve.web.views import forms
from reeve.web.visit import Visit, done

SIMPLE = {
    "cancel": (controls.cancel, "Cancelling"),
    "suspend": (controls.suspend, "Suspended"),
    "resume": (controls.resume, "Resumed"),
}


class Confirmation(BaseModel):
    # The run as it was when the person was told what would happen.
    uid: str
    generation: int
    step: str = ""
    resume: bool = False
    fields: dict[str, str] = {}


async def offered_controls(visit: Visit, workflow: Workflow) -> dict[str, list[str]]:
    """Return the controls that apply to the run and that the user may use, each with the steps that it is for."""
    offered: dict[str, list[str]] = {}
    is_open = not controls.has_ended(workflow) and not workflow.spec.cancel and not workflow.is_over
    # A child Workflow is controlled through its parent.
    may_control = not workflow.metadata.workflow_uid and await visit.may(rights.CONTROL)
    if workflow.problem:  # of its spec, only `cancel` is obeyed
        return {"cancel": []} if is_open and may_control else {}
    if may_control and not workflow.status.closed_at:
        with suppress(NotPossible):
            if controls.is_restored(workflow) or controls.changes_that_resume(workflow):
                offered["resume"] = []
        offered |= {"suspend": []} if is_open and not workflow.spec.suspend else {}
        offered |= {"cancel": []} if is_open else {}
        offered["rerun"] = [record.name for record in workflow.status.steps if record.ledger.created]
    if is_open and is_copy_readable(workflow) and await visit.may(rights.SIGNAL):
        ended = {record.name for record in workflow.status.steps if record.phase.ended}
        offered["signal"] = [step for step in signals.awaiting_steps(spec_of(workflow)) if step not in ended]
    return offered


async def explain_control(visit: Visit) -> web.Response:
    action, step, client = visit.request.match_info["action"], visit.query("step"), visit.site.client
    await visit.named(lambda one: one.runs)
    await visit.require(rights.SIGNAL if action == "signal" else rights.CONTROL)
    body = await get_workflow(client, visit.namespace, visit.name)
    workflow = Workflow.parse(body)
    if action in ("resume", "rerun"):
        await visit.require(rights.Right.to_list(Kind.TASK))
        # A preview evaluates expressions, so it needs the outputs that the cache leaves out.
        tree, template = await read_tree(client, body), await _current_template(visit, workflow)
        plan = await asyncio.to_thread(_effects, tree, step if action == "rerun" else None, template)
    else:
        plan = _signal_form(workflow, step) if action == "signal" else _what_stops(workflow)
    # The page is not live, because the person confirms what it said when it was opened.
    visit.topics.clear()
    return await visit.page("control", workflow=workflow, action=action, step=step, **plan)


async def _current_template(visit: Visit, workflow: Workflow) -> WorkflowTemplate | None:
    if not (workflow.spec.template and await visit.may(rights.Right.to_list(Kind.TEMPLATE))):
        return None
    return (await visit.read(lambda one: one.templates)).by_name.get(workflow.spec.template)


def _effects(tree: WorkflowTree, step: str | None, template: WorkflowTemplate | None) -> dict[str, Any]:
    if step is None:
        is_restored = controls.is_restored(tree.workflow)
        effects = [] if is_restored else tree.effects_of(controls.changes_that_resume(tree.workflow), template)
        return {"effects": effects, "is_restored": is_restored}
    why = rerun.why_resume_is_needed(tree, rerun.changes_that_rerun(tree, step, resume=False))
    effects = tree.effects_of(rerun.changes_that_rerun(tree, step, resume=bool(why)), template)
    return {"effects": effects, "why_resume": why, "may_reuse": rerun.may_reuse_result(tree, step)}


def _what_stops(workflow: Workflow) -> dict[str, Any]:
    controls.check_has_not_ended(workflow)
    spec, records = spec_of(workflow), workflow.status.records
    begun = [step for step in spec.steps or () if step.name in records and records[step.name].ledger.created]
    return {
        "under_way": [step.name for step in begun if not records[step.name].phase.ended],
        "undone": [step.name for step in begun if step.compensate and records[step.name].phase is not Phase.SKIPPED],
        "children": [step.name for step in begun if step.template],
        "last": [step.name for step in spec.finally_ or ()],
    }


def _signal_form(workflow: Workflow, name: str) -> dict[str, Any]:
    spec = spec_of(workflow)
    if why := signals.why_unheard(name, spec):
        raise NotPossible(why)
    wait = next(step.wait for step in (*(spec.steps or ()), *(spec.finally_ or ())) if step.name == name)
    assert wait
    assert wait.signal
    return {
        "fields": forms.fields_for(value_of(wait.signal.data_schema), may_upload=False),
        "condition": wait.signal.when,
    }


async def control(visit: Visit) -> web.Response:
    action, client, place = visit.request.match_info["action"], visit.site.client, (visit.namespace, visit.name)
    await visit.require(rights.SIGNAL if action == "signal" else rights.CONTROL)
    # The answers quote the Workflow.
    await visit.require(rights.Right.to_list(Kind.WORKFLOW))
    asked = await visit.body(Confirmation)
    metadata = (await get_workflow(client, *place))["metadata"]
    if (metadata["uid"], metadata["generation"]) != (asked.uid, asked.generation):
        raise NotPossible("the run was changed or replaced meanwhile, so nothing was done; open this again")
    if action == "signal":
        sent = await send_signal(client, *place, asked.step, forms.entered(asked.fields))
        return done("The step has had its signal, so this one is kept." if sent.is_late else "The signal was sent.")
    if action == "rerun":
        await rerun.rerun(client, *place, asked.step, resume=asked.resume)
        return done(f"Step {asked.step} runs again.")
    perform, word = SIMPLE[action]
    return done(f"{word} {await perform(client, *place)}.")
