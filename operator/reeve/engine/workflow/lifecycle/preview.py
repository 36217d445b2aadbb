"""Predicts what an edit would do to each step, by running the code that would carry out the edit."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from reeve.api import files, names
from reeve.api.data import BadData, Payload
from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.text import path_text, quote
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow_status import StepStatus, WorkflowStatus
from reeve.engine import children
from reeve.engine.decision import Patch
from reeve.engine.workflow import from_template
from reeve.engine.workflow.context import WorkflowContext, WorkflowSnapshot
from reeve.engine.workflow.lifecycle import edits, forward, queueing
from reeve.engine.workflow.steps import reruns
from reeve.engine.workflow.steps.state import States, StepState
from reeve.expressions.evaluator import Evaluator


@dataclass(frozen=True)
class Effect:
    """What an edit would do to one step, and why."""

    step: str
    # One of keep, rerun, maybe, run, skip, fail, drop and refuse.
    effect: str
    why: str = ""


def preview(observed: WorkflowSnapshot, now: datetime, evaluator: Evaluator) -> list[Effect]:
    """Return the effect of an edit on each step. `observed.workflow` must have the edited spec and generation.

    Raises Fault if the edited spec is invalid, or its template is missing.
    """
    observed = replace(
        observed, workflow=from_template.with_template(observed.workflow, observed.template), read_live=frozenset(Kind)
    )
    if from_template.is_template_missing(observed.workflow):
        raise Fault(Reason.TEMPLATE_NOT_FOUND, f"there is no valid WorkflowTemplate {observed.workflow.spec.template}")
    context, before = WorkflowContext(observed, now, evaluator), observed.workflow.status
    stored, graph = before.records, context.graph
    if why := _why_edits_are_ignored(context, before):
        return [Effect(name, "keep", why) for name in stored]
    conflicts = {} if edits.is_resumed(context.spec, before) else edits.guarded_conflicts(context, before)
    status = before
    with suppress(Fault):
        status = edits.accept(context, before)
    queueing.after_edit(context, before, status)
    if status.ending and edits.should_reopen(context, status, status.ending):
        status = edits.reopened(context, status, status.ending)
    patched, states = _states_after_patches(context, status)
    effects = {name: _effect(patched, stored.get(name), state) for name, state in states.items()}
    any_step_runs = any(effect.effect in ("rerun", "run") for effect in effects.values())
    for node in graph.finally_steps:
        has_run = node.name in stored and stored[node.name].phase.ended
        effects[node.name] = Effect(
            node.name, ("rerun" if any_step_runs else "keep") if has_run else "run", "it is in finally"
        )
    effects |= {name: Effect(name, "drop", "it was removed") for name in stored if name not in effects}
    refusal = "it has started, has `compensate` or an atMostOnce Worker, and this would {} it"
    effects |= {name: Effect(name, "refuse", refusal.format(conflict)) for name, conflict in conflicts.items()}
    return [effects[name] for name in dict.fromkeys((*graph.names, *stored))]


def _why_edits_are_ignored(context: WorkflowContext, status: WorkflowStatus) -> str | None:
    """Return the reason why no edit would have any effect, or None if an edit can have one."""
    if status.closed_at:
        return "retention.tasks has closed the workflow to edits"
    if context.spec.cancel:
        return "the workflow is cancelled"
    if status.ending and edits.is_sealed(status) and not edits.is_resumed(context.spec, status):
        return "only spec.resumes restarts a cancelled or compensated workflow"
    return None


def _states_after_patches(context: WorkflowContext, status: WorkflowStatus) -> tuple[WorkflowContext, States]:
    """Return the context and the states as they would be once the edit had superseded or moved the Tasks."""
    records = forward.records_of(context, status)
    while True:
        states = forward.walk_main_steps(context, records)
        if not (patches := [patch for state in states.values() for patch in state.patches]):
            return context, states
        records |= {name: state.record for name, state in states.items() if state.patches}
        context = replace(context, observed=replace(context.observed, tasks=_patched(context.observed.tasks, patches)))


def _patched(tasks: Iterable[Task], patches: list[Patch]) -> tuple[Task, ...]:
    """Return the Tasks with the annotations of the patches applied to them."""
    annotations = {patch.target.uid: patch.body["metadata"]["annotations"] for patch in patches}
    return tuple(
        task.but(
            metadata=replace(
                task.metadata, annotations={**task.metadata.annotations, **annotations.get(task.metadata.uid, {})}
            )
        )
        for task in tasks
    )


def _effect(context: WorkflowContext, before: StepStatus | None, after: StepState) -> Effect:
    record, name = after.record, after.record.name
    has_run = before is not None and bool(before.ledger.created or before.phase is Phase.SUCCEEDED)
    if after.waiting:
        if has_run:
            return Effect(
                name, "maybe", "it is kept unless a step before it changes its input, or one that it needs runs again"
            )
        return Effect(name, "run", "after the steps before it")
    if record.phase is Phase.SKIPPED:
        return Effect(name, "skip", record.message or "")
    last_turn = None if record.items else context.tasks_of(name).last_turn.get(0)
    if last_turn and (after.desired or after.wake_at):
        return Effect(name, "run", f"it goes on after iteration {children.turn_of(last_turn)}")
    if after.desired:
        unit = "batches" if record.ledger.batches else "items"
        count = f"{len(after.desired.counts.unstarted)} of {record.ledger.size} {unit}" if record.items else ""
        is_under_way = before is not None and before.ledger.run == record.ledger.run and not before.phase.ended
        if before and has_run and not is_under_way:
            return Effect(name, "rerun", count or _why_again(context, before, after))
        return Effect(name, "run", count)
    if record.phase in (Phase.FAILED, Phase.CANCELLED):
        return Effect(name, "fail", record.message or "")
    is_the_same = before is not None and before.ledger.identity == record.ledger.identity
    if is_the_same or record.ledger.size or record.items:
        return Effect(name, "keep", "" if record.phase.ended else "it goes on")
    if before and has_run:
        return Effect(name, "rerun", record.message or _why_again(context, before, after))
    return Effect(name, "run", record.message or "")


def _why_again(context: WorkflowContext, before: StepStatus, after: StepState) -> str:
    """Return why a step that has run, and has no `forEach`, would run again."""
    old = next((task for task in context.observed.tasks if task.metadata.name == before.task), None)
    new = [task for task, _ in after.desired.manifests(context.observed.workflow.metadata, 1)] if after.desired else []
    if new and names.CONTINUES in new[0]["metadata"]["annotations"]:
        return "it goes on from where it stopped"
    if old and new and Payload.of(old.spec.input_value) != Payload.of(new[0]["spec"]["input"]):
        return _changed_file(old.spec.input, new[0]["spec"]["input"]) or "its input changed"
    if before.definition != after.record.definition:
        return "its definition changed"
    if before.ledger.volume_writes != after.record.ledger.volume_writes:
        return "an earlier step wrote to its volume again"
    if reruns.counters(context).get(before.name) != (context.observed.workflow.status.reruns or {}).get(before.name):
        return "spec.reruns asks for it"
    if before.compensation:
        return "it was compensated"
    if before.phase in (Phase.FAILED, Phase.CANCELLED):
        return "it did not succeed"
    return "something that it needs or reads changed"


def _changed_file(old: Payload | None, new: object) -> str | None:
    """Return words that name the first file in an input that has other content than before, if there is one."""
    with suppress(BadData):
        before = dict(files.find(old))
        for path, value in files.find(new):
            if path in before and before[path].digest != value.digest:
                return f"the content of {path_text('input', path)}, {quote(value.name)}, changed"
    return None
