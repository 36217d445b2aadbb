"""Keeps a ledger true to its Tasks: lines them up with a plan, and counts how they fare."""

from dataclasses import dataclass, field
from typing import TypeVar

from reeve.api.kinds import Kind
from reeve.api.status import Phase
from reeve.api.task import Task
from reeve.api.workflow_status import Ledger, StepStatus, WorkflowStatus, WorkStatus
from reeve.engine import ranges
from reeve.engine.decision import Patch, Snapshot
from reeve.engine.workflow import children
from reeve.engine.workflow.context import Context
from reeve.engine.workflow.identity import Plan
from reeve.engine.workflow.roster import Group

W = TypeVar("W", bound=WorkStatus)


def emptied(ledger: Ledger) -> Ledger:
    return ledger.but(identity=None, size=0, created="", succeeded="", failed="")


def is_void(task: Task, ledger: Ledger) -> bool:
    return children.run_of(task) <= (ledger.undone_through or 0) and not children.is_compensation(task)


def realignments(plan: Plan, group: Group) -> list[Patch]:
    """The Tasks that the plan has no place for, or another place. They are changed before the plan is adopted."""
    places = {item.work: index for index, item in enumerate(plan.items)}
    return [
        children.supersede(task) if place is None else children.move(task, place)
        for task in group.live
        if (place := places.get(children.work_of(task))) != children.item_of(task)
    ]


def adopt(ledger: Ledger, plan: Plan, group: Group, *, keep_failed: bool = False) -> Ledger:
    if ledger.identity == plan.identity:
        return ledger
    if ledger.run == 0 and group.live and not group.deleted and [*map(children.run_of, group.tasks)] == [1]:
        # It had a head start: this is the ledger that it was made under.
        return ledger.but(run=1, identity=plan.identity, size=len(plan.items))
    again = (Phase.CANCELLED,) if keep_failed else (Phase.CANCELLED, Phase.FAILED)
    kept = [index for index, task in group.current.items() if task.status.phase not in again]
    return emptied(ledger).but(
        run=group.run_after(ledger.run), identity=plan.identity, size=len(plan.items), created=ranges.text(kept)
    )


def retry_failed(ledger: Ledger) -> Ledger:
    if not ledger.failed:
        return ledger
    created = ranges.parse(ledger.created) - ranges.parse(ledger.failed)
    return ledger.but(run=ledger.run + 1, resumed_at=ledger.run + 1, created=ranges.text(created), failed="")


def lose(ledger: Ledger, indexes: set[int]) -> Ledger:
    succeeded, failed = ranges.parse(ledger.succeeded) - indexes, ranges.parse(ledger.failed) | indexes
    return ledger.but(succeeded=ranges.text(succeeded), failed=ranges.text(failed))


@dataclass
class Tally:
    ledger: Ledger
    succeeded: set[int]
    failed: set[int]
    running: dict[int, Task] = field(default_factory=dict)
    unstarted: list[int] = field(default_factory=list)


def count(ledger: Ledger, group: Group, seen: Snapshot) -> Tally:
    created = ranges.parse(ledger.created)
    tally = Tally(ledger, ranges.parse(ledger.succeeded), ranges.parse(ledger.failed))
    replaced = False
    undecided = set(range(ledger.size)) - tally.succeeded - tally.failed
    untouched = undecided.difference(created, group.current, group.last_deleted)
    for index in sorted(undecided - untouched):
        task, deleted = group.current.get(index), group.last_deleted.get(index)
        if task and deleted and children.run_of(deleted) > children.run_of(task):
            task = None
        if task and (index in created or children.run_of(task) == ledger.run or not children.has_failed(task)):
            # Until its first status it cannot have started anything, and waiting for that saves a write.
            created |= {index} if task.status.conditions else set()
            _note(tally, index, task)
        elif index in created or (deleted and children.run_of(deleted) == ledger.run):
            seen.confirm(Kind.TASK)
            if _can_replace(deleted):
                replaced = True
                created.discard(index)
                tally.unstarted.append(index)
            else:
                created.add(index)
                (tally.succeeded if deleted and deleted.status.phase is Phase.SUCCEEDED else tally.failed).add(index)
        else:
            tally.unstarted.append(index)
    tally.unstarted = sorted((*tally.unstarted, *untouched))
    tally.ledger = ledger.but(
        run=group.run_after(ledger.run) if replaced else ledger.run,
        created=ranges.text(created),
        succeeded=ranges.text(tally.succeeded),
        failed=ranges.text(tally.failed),
    )
    return tally


def kept_up(record: StepStatus, context: Context) -> StepStatus:
    """While nothing else of a step may change, which of its Tasks exist is still noted."""

    def noted(work: W, group: Group) -> W:
        return work if work.phase.ended else work.but(ledger=count(work.ledger, group, context.seen).ledger)

    undoing = record.compensation and noted(record.compensation, context.group(record.name, compensation=True))
    return noted(record, context.group(record.name)).but(compensation=undoing)


def record_of(task: Task, status: WorkflowStatus) -> WorkStatus | None:
    record = next((record for record in status.steps if record.name == children.step_of(task)), None)
    return record and (record.compensation if children.is_compensation(task) else record)


def has_a_head_start(work: WorkStatus | None) -> bool:
    """Whether any Task that it has was made before it was reached."""
    return work is not None and work.ledger.run == 0 and not work.phase.ended


def is_on_record(task: Task, status: WorkflowStatus) -> bool:
    """Until it is, deleting the Task would leave no trace, and it would be made again."""
    work, index = record_of(task, status), children.item_of(task)
    if has_a_head_start(work):
        return False
    # A step that an edit has broken or is replacing keeps no record to wait for.
    return not work or work.phase.ended or index >= work.ledger.size or ranges.holds(work.ledger.created, index)


def _note(tally: Tally, index: int, task: Task) -> None:
    if not task.status.phase.ended:
        tally.running[index] = task
    else:
        (tally.succeeded if task.status.phase is Phase.SUCCEEDED else tally.failed).add(index)


def _can_replace(deleted: Task | None) -> bool:
    """As with a pod: one seen to be deleted on the way is replaced, one that vanished may have finished."""
    if deleted is None or deleted.status.phase.ended or deleted.spec.cancel:
        return False
    # A supervisor would make its calls again, and a template step would resume its child.
    if deleted.status.supervision or deleted.spec.template:
        return False
    return not (deleted.status.attempts and children.is_at_most_once(deleted))
