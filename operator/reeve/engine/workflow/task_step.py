"""The step kinds `worker`, `run`, `supervise`, `template` and `approval`: one Task, or one for each item."""

from reeve.api import names
from reeve.api.data import Payload
from reeve.api.status import Phase, Reason
from reeve.api.task import Task
from reeve.api.workflow_status import StepStatus
from reeve.engine.decision import Patch
from reeve.engine.workflow import children, ledger
from reeve.engine.workflow.context import Context
from reeve.engine.workflow.graph import Node
from reeve.engine.workflow.identity import Plan, plan_step
from reeve.engine.workflow.roster import Group
from reeve.engine.workflow.scope import Results
from reeve.engine.workflow.state import StepState
from reeve.engine.workflow.work import Wish, describe


def advance(node: Node, record: StepStatus, results: Results, basis: str) -> StepState:
    context, group = results.context, results.context.group(node.name)

    def plan() -> Plan:
        return context.memo.get(node.name, basis, lambda: plan_step(node, results, record.ledger.epoch))

    if record.basis != basis:
        if patches := ledger.realignments(plan(), group) or _with_outdated_gates(node, plan(), group):
            return StepState(being_replaced(record), tuple(patches))
        adopted = ledger.adopt(record.ledger, plan(), group, keep_failed=keeps_its_failures(node, record))
        if record.definition != node.definition and not keeps_its_failures(node, record):
            adopted = ledger.retry_failed(adopted)
        record = record.but(label=None, rule=None, ledger=adopted, basis=basis, definition=node.definition)
    record, tally = follow(context, node, record)
    gives_up = bool(tally.failed) and not node.step.optional
    if gives_up or not tally.unstarted:
        context.memo.forget(node.name)
        return StepState(record, failing=gives_up)
    marks = {names.UNBUDGETED: "true"} if results.phase else {}
    if node.key and context.group(node.name, compensation=True).tasks:
        marks[names.UNDONE] = str(record.ledger.epoch)
    if node.step.template:
        marks[names.RESUMES] = str(max(context.spec.resumes or 0, context.seen.workflow.status.resumes))
    wish = Wish(node.name, node.step, plan(), tally, group, node.step.parallelism, annotations=marks)
    return StepState(record, wish=wish)


def _with_outdated_gates(node: Node, plan: Plan, group: Group) -> list[Patch]:
    """A Task cannot be changed, so one that has yet to start, or that waits for people, is replaced."""

    def is_outdated(task: Task) -> bool:
        spec, status, item = task.spec, task.status, plan.items[children.item_of(task)]
        held = (spec.approval, spec.escalate, spec.scope and spec.scope.raw, spec.idempotency_key)
        scope = Payload.of(item.spec["scope"]).raw if "scope" in item.spec else None
        is_idle = status.phase is Phase.WAITING or not (status.attempts or status.supervision)
        return is_idle and held != (node.step.approval, node.step.escalate, scope, item.spec.get("idempotencyKey"))

    return [children.supersede(task) for task in group.live if not task.status.phase.ended and is_outdated(task)]


def follow(context: Context, node: Node, record: StepStatus) -> tuple[StepStatus, ledger.Tally]:
    group, listed = context.group(node.name), node.for_each is not None
    tally = ledger.count(record.ledger, group, context.seen)
    tolerant = listed and bool(node.step.optional) and record.reason != Reason.CHECKPOINT_LOST
    ended = not tally.running and (not tally.unstarted or (bool(tally.failed) and not tolerant))
    record = describe(record, tally, group, listed=listed, ended=ended)
    if tolerant and ended and tally.failed:
        record = record.but(phase=Phase.SUCCEEDED)
    return record.but(guarded=is_guarded(node, record, group) or None), tally


def being_replaced(record: StepStatus) -> StepStatus:
    """With no basis and an empty ledger, it is lined up again even if the edit is reverted half-way."""
    message = "an edit changed it; waiting for its old Tasks"
    return StepStatus(name=record.name, reason=Reason.STOPPING, message=message, ledger=ledger.emptied(record.ledger))


def keeps_its_failures(node: Node, record: StepStatus) -> bool:
    """An optional forEach succeeds with its failed items, and what succeeded is not run again."""
    return (
        node.for_each is not None and bool(node.step.optional) and record.phase not in (Phase.FAILED, Phase.CANCELLED)
    )


def is_guarded(node: Node | None, record: StepStatus, group: Group) -> bool:
    if not group.live:
        return bool(record.guarded)
    if group.workflows:
        followed = filter(None, (group.workflows.get(children.child_of(task)) for task in group.live))
        if any(step.guarded for child in followed for step in child.status.steps):
            return True
    compensated = node is not None and node.step.compensate is not None
    return group.has_begun if compensated else group.has_begun_at_most_once
