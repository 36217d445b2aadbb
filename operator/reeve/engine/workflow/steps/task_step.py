"""Advances a step whose kind is a `TaskKind`. Such a step has one Task, or one for each `forEach` item."""

from reeve.api import names
from reeve.api.data import Payload
from reeve.api.schema.fields import time_text
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow_status import StepStatus
from reeve.engine import children
from reeve.engine.decision import Patch
from reeve.engine.kinds import kind_of_task
from reeve.engine.kinds.interface import Item, TaskKind
from reeve.engine.workflow.context import WorkflowContext
from reeve.engine.workflow.graph import Node
from reeve.engine.workflow.memo import DATA, PLANS
from reeve.engine.workflow.steps import item_status, loops
from reeve.engine.workflow.steps.desired_tasks import DesiredTasks, with_task_status
from reeve.engine.workflow.steps.identity import items_at, plan_step
from reeve.engine.workflow.steps.plan import ItemSource, Plan, batched
from reeve.engine.workflow.steps.scope import WorkflowValues
from reeve.engine.workflow.steps.state import StepState
from reeve.engine.workflow.task_index import StepTasks


def advance(node: Node, record: StepStatus, values: WorkflowValues, basis: str) -> StepState:
    """Return the state of a step that may run, including the Tasks that it still needs.

    If the basis has changed, the step is planned again. Existing Tasks that do not fit the new plan are patched first,
    and a later reconcile adopts the plan. If the step itself was edited, its failed items are tried again.
    """
    context, step_tasks = values.context, values.context.tasks_of(node.name)
    planned_from, batch_slot = record, context.memo.slot(DATA, node.name, basis)

    def new_plan() -> Plan:
        made, first_items = plan_step(node, values, planned_from)
        batch_slot.put(first_items)
        return made

    def plan() -> Plan:
        return context.memo.slot(PLANS, node.name, basis).get(new_plan)

    items = batched(lambda indexes: items_at(node, values, planned_from, plan(), indexes), batch_slot)
    loop = loops.Loop(node, values) if node.until else None
    items = loop.turns(items) if loop else items
    if record.basis != basis:
        if patches := item_status.patches_to_fit_plan(plan(), step_tasks) or _supersede_outdated_gates(
            node, items, step_tasks
        ):
            return StepState(being_replaced(record), tuple(patches))
        adopted = item_status.adopt(record.ledger, plan(), step_tasks, keep_failed=keeps_its_failures(node, record))
        adopted = loops.reopened(adopted, step_tasks) if loop else adopted
        if record.definition != node.definition and not keeps_its_failures(node, record):
            adopted = item_status.retry_failed(adopted)
        record = record.but(label=None, rule=None, ledger=adopted, basis=basis, definition=node.definition)
    counts = item_status.count(record.ledger, step_tasks, context.observed)
    wake_at = loop.go_round(counts) if loop else None
    record = _with_counts(context, node, record, counts)
    gives_up = bool(counts.failed) and (not node.step.optional or is_over_budget(record))
    if wake_at and not (record.reason or counts.running or counts.unstarted):
        record = record.but(reason=Reason.SLEEPING, message=f"the next turn starts at {time_text(wake_at)}")
    if gives_up or not counts.unstarted:
        if record.phase.ended or not loop:
            context.memo.forget(node.name)
        return StepState(record, failing=gives_up, wake_at=None if gives_up else wake_at)
    annotations = {names.UNBUDGETED: "true"} if values.ending else {}
    if node.key and context.tasks_of(node.name, compensation=True).tasks:
        annotations[names.UNDONE] = str(record.ledger.epoch)
    annotations |= node.kind.task_annotations(context.observed.workflow)
    desired = DesiredTasks(
        node.name,
        node.step,
        items,
        counts,
        step_tasks,
        node.step.parallelism,
        annotations=annotations,
        continues=isinstance(node.kind, TaskKind) and node.kind.continues,
        needs_slots=not node.kind.only_waits,
    )
    return StepState(record, desired=desired, wake_at=wake_at)


def _supersede_outdated_gates(node: Node, items: ItemSource, step_tasks: StepTasks) -> list[Patch]:
    """Return patches that supersede idle Tasks whose approval, escalation, scope or idempotency key was edited.

    A Task's spec cannot be changed, so the Task is replaced. A Task is idle if it has yet to start or only waits. A
    `wait` is also replaced if its time-out was edited.
    """

    def is_idle(task: Task) -> bool:
        status, kind = task.status, kind_of_task(task)
        if kind.only_waits:
            return not status.phase.ended and kind.can_replace(task)
        has_begun = status.attempts or kind.has_begun(status)
        return not status.phase.ended and (status.phase is Phase.WAITING or not has_begun)

    def is_outdated(task: Task, item: Item) -> bool:
        spec, fields = task.spec, item.spec.value
        in_task = (spec.approval, spec.escalate, spec.scope and spec.scope.raw, spec.idempotency_key)
        scope = Payload.of(fields["scope"]).raw if "scope" in fields else None
        if node.kind.only_waits and spec.timeout != node.step.timeout:
            return True
        return in_task != (node.step.approval, node.step.escalate, scope, fields.get("idempotencyKey"))

    idle = list(filter(is_idle, step_tasks.not_superseded))
    pairs = zip(idle, items([*map(children.item_of, idle)]), strict=True)
    return [
        children.supersede(task, continued=kind_of_task(task).continues)
        for task, item in pairs
        if is_outdated(task, item)
    ]


def observe_tasks(
    context: WorkflowContext, node: Node, record: StepStatus
) -> tuple[StepStatus, item_status.ItemCounts]:
    """Return the step's record, updated from its Tasks, and the counts of its items. Nothing is planned or started."""
    counts = item_status.count(record.ledger, context.tasks_of(node.name), context.observed)
    return _with_counts(context, node, record, counts), counts


def _with_counts(
    context: WorkflowContext, node: Node, record: StepStatus, counts: item_status.ItemCounts
) -> StepStatus:
    step_tasks, has_for_each = context.tasks_of(node.name), node.for_each is not None
    unpaid = _first_item_over_budget(counts, step_tasks) if node.step.optional else None
    over_budget = unpaid is not None or is_over_budget(record)
    tolerates_failures = has_for_each and is_excused(node, record) and not over_budget
    has_more = counts.unstarted or counts.between_turns
    ended = not counts.running and (not has_more or (bool(counts.failed) and not tolerates_failures))
    record = with_task_status(record, counts, step_tasks, has_for_each=has_for_each, ended=ended, blamed=unpaid)
    if tolerates_failures and ended and counts.failed:
        record = record.but(phase=Phase.SUCCEEDED)
    return record.but(guarded=is_guarded(node, record, step_tasks) or None, over_budget=over_budget or None)


def _first_item_over_budget(counts: item_status.ItemCounts, step_tasks: StepTasks) -> int | None:
    tasks = ((index, step_tasks.current.get(index) or step_tasks.last_deleted.get(index)) for index in counts.failed)
    return min((index for index, task in tasks if task and task.status.reason == Reason.BUDGET_EXCEEDED), default=None)


def is_over_budget(record: StepStatus) -> bool:
    """True if a spent budget stopped work of this optional step, and that work has not been started again.

    The reason alone does not tell: release 0.1.0 excused such steps, and what it has finished must stand.
    """
    return bool(record.over_budget and record.ledger.failed)


def is_excused(node: Node, record: StepStatus) -> bool:
    """True if `optional` covers the step's failure. It covers neither a lost output nor a spent budget."""
    return bool(node.step.optional) and record.reason != Reason.CHECKPOINT_LOST and not is_over_budget(record)


def being_replaced(record: StepStatus) -> StepStatus:
    """Return the record of a step that waits for its old Tasks to be superseded or moved.

    The record has no basis and an empty ledger, so the step is planned again even if the edit is reverted half-way.
    """
    message = "an edit changed it; waiting for its old Tasks"
    return StepStatus(
        name=record.name, reason=Reason.STOPPING, message=message, ledger=item_status.emptied(record.ledger)
    )


def keeps_its_failures(node: Node, record: StepStatus) -> bool:
    """True if the step's failed items are not retried after an edit or a resume.

    An optional `forEach` step succeeds even with failed items, and a step that has succeeded is not run again.
    """
    has_failed = record.phase in (Phase.FAILED, Phase.CANCELLED) or is_over_budget(record)
    return node.for_each is not None and bool(node.step.optional) and not has_failed


def is_guarded(node: Node | None, record: StepStatus, step_tasks: StepTasks) -> bool:
    """True if the step may have side effects that an edit must not repeat or drop.

    That is so once it has begun with `compensate` or an atMostOnce Worker, or its child Workflow has a guarded step. If
    `node` is None, `compensate` is not considered.
    """
    if not step_tasks.not_superseded:
        return bool(record.guarded)
    if step_tasks.workflows:
        child_workflows = filter(
            None, (step_tasks.workflows.get(children.child_of(task)) for task in step_tasks.not_superseded)
        )
        if any(step.guarded for child in child_workflows for step in child.status.steps):
            return True
    has_compensate = node is not None and node.step.compensate is not None
    return step_tasks.has_begun if has_compensate else step_tasks.has_begun_at_most_once
