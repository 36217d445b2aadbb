"""Keeps the ledger of a step, or of its compensation, in line with its plan and its Tasks.

A ledger holds three sets of item indexes, written as ranges like "0-7,9": created, succeeded and failed. They let the
Workflow tell a Task that is yet to be created from a Task that was deleted, whose work must not be repeated by
accident.

When a step has a new plan, `patches_to_fit_plan` moves or supersedes the existing Tasks, and `adopt` starts a new
run in the ledger. While the step is under way, `count` updates the ledger from the Tasks in each reconcile.
"""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.status import OBSTACLES, Phase
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow_status import Ledger, StepStatus, WorkflowStatus, WorkStatus
from reeve.engine import children, ranges
from reeve.engine.decision import Patch, Snapshot
from reeve.engine.kinds import kind_of_task
from reeve.engine.workflow.context import WorkflowContext
from reeve.engine.workflow.steps import turn_numbers
from reeve.engine.workflow.steps.plan import Plan
from reeve.engine.workflow.task_index import StepTasks

W = TypeVar("W", bound=WorkStatus)


def emptied(ledger: Ledger) -> Ledger:
    """Return the ledger with no plan and no items. Its counters, such as `run` and `epoch`, are kept."""
    return ledger.but(identity=None, size=0, created="", succeeded="", failed="", turns=None, batches=None)


def is_void(task: Task, ledger: Ledger) -> bool:
    """True if the Task's work no longer counts, because the step has since been reset to start from scratch."""
    return children.run_of(task) <= (ledger.undone_through or 0) and not children.is_compensation(task)


def patches_to_fit_plan(plan: Plan, step_tasks: StepTasks) -> list[Patch]:
    """Return the patches that fit the existing Tasks to a plan. They must be applied before the plan is adopted.

    A Task whose work key is not in the plan is superseded. A Task whose work key is at another index is moved there.
    """
    index_by_work = {work: index for index, work in enumerate(plan.works)}
    return [
        children.supersede(task, continued=children.work_of(task) in plan.earlier_works)
        if index is None
        else children.move(task, index)
        for task in step_tasks.not_superseded
        if (index := index_by_work.get(children.planned_work_of(task))) != children.item_of(task)
    ]


def adopt(ledger: Ledger, plan: Plan, step_tasks: StepTasks, *, keep_failed: bool = False) -> Ledger:
    """Return the ledger for the plan, which starts a new run if the plan's identity differs from the ledger's.

    Existing Tasks are kept. The items of cancelled Tasks run again, and so do those of failed Tasks unless
    `keep_failed` is set.
    """
    if ledger.identity == plan.identity:
        return ledger
    planned = emptied(ledger).but(identity=plan.identity, size=plan.size, batches=plan.batches)
    if (
        ledger.run == 0
        and step_tasks.not_superseded
        and not step_tasks.deleted
        and [*map(children.run_of, step_tasks.tasks)] == [1]
    ):
        # The step's only Task was created early. Rebuild the unwritten ledger that it was created under.
        return planned.but(run=1)
    rerun_phases = (Phase.CANCELLED,) if keep_failed else (Phase.CANCELLED, Phase.FAILED)
    kept = [index for index, task in step_tasks.current.items() if task.status.phase not in rerun_phases]
    turns = turn_numbers.text({index: children.turn_of(step_tasks.current[index]) for index in kept})
    return planned.but(run=step_tasks.run_after(ledger.run), created=ranges.text(kept), turns=turns)


def retry_failed(ledger: Ledger) -> Ledger:
    """Return the ledger with a new run in which the failed items get new Tasks, if any item has failed."""
    if not ledger.failed:
        return ledger
    failed = ranges.parse(ledger.failed)
    created = ranges.text(ranges.parse(ledger.created) - failed)
    # A loop goes on from the newest turn that it still has, which may be older than the one that failed.
    turns = turn_numbers.text(turn_numbers.parse(ledger.turns) | dict.fromkeys(failed, 0))
    return ledger.but(run=ledger.run + 1, resumed_at=ledger.run + 1, created=created, failed="", turns=turns)


def mark_lost(ledger: Ledger, indexes: set[int]) -> Ledger:
    """Return the ledger with these items moved from succeeded to failed, because their outputs were deleted."""
    succeeded, failed = ranges.parse(ledger.succeeded) - indexes, ranges.parse(ledger.failed) | indexes
    return ledger.but(succeeded=ranges.text(succeeded), failed=ranges.text(failed))


@dataclass
class ItemCounts:
    """An updated ledger, and the indexes of its items by state."""

    ledger: Ledger
    succeeded: set[int]
    failed: set[int]
    running: dict[int, Task] = field(default_factory=dict)
    # The items that need a Task to be created.
    unstarted: Sequence[int] = ()
    # The items of a loop whose last turn has succeeded, and that are not known to be done, each with that turn.
    between_turns: dict[int, Task] = field(default_factory=dict)
    # Why items have just failed although their Tasks succeeded.
    faults: dict[int, Fault] = field(default_factory=dict)


def count(ledger: Ledger, step_tasks: StepTasks, observed: Snapshot) -> ItemCounts:
    """Update the ledger from the Tasks, and sort the items by state.

    If an item's Task is gone before its result was recorded, the item gets a new Task where that is safe. Otherwise it
    counts as failed, unless the Task was seen to have succeeded. A Task is taken to be gone only after a live read.
    """
    created = ranges.parse(ledger.created)
    counts = ItemCounts(ledger, ranges.parse(ledger.succeeded), ranges.parse(ledger.failed))
    replaced, unstarted, turns = False, [], turn_numbers.parse(ledger.turns)
    undecided = set(range(ledger.size)) - counts.succeeded - counts.failed
    untouched = undecided.difference(created, step_tasks.current, step_tasks.last_deleted, turns)
    for index in sorted(undecided - untouched):
        task = _latest_task(step_tasks, index, turns.get(index, 0) if index in created else 0)
        deleted = step_tasks.last_deleted.get(index)
        if task and (index in created or children.run_of(task) == ledger.run or not children.has_failed(task)):
            # A Task with no status cannot have started anything, and recording it only later saves a write.
            if task.status.conditions:
                created.add(index)
                turns[index] = children.turn_of(task)
            _count_task(counts, index, task)
        elif index in created or (deleted and children.run_of(deleted) == ledger.run):
            observed.require_live_read(Kind.TASK)
            turns[index] = max(turns.get(index, 0), children.turn_of(deleted) if deleted else 0)
            if _can_replace(deleted) and turns[index] == _next_turn(step_tasks, index):
                replaced = True
                created.discard(index)
                unstarted.append(index)
            else:
                created.add(index)
                is_done = deleted and deleted.status.phase is Phase.SUCCEEDED and not children.is_turn(deleted)
                (counts.succeeded if is_done else counts.failed).add(index)
        elif turns.get(index, 0) > _next_turn(step_tasks, index):
            # The turn before has been deleted too, and going further back would repeat finished work.
            observed.require_live_read(Kind.TASK)
            counts.failed.add(index)
        else:
            unstarted.append(index)
    # A reconcile holds these for all steps at once, and a list would take twenty times the memory.
    counts.unstarted = array("I", sorted((*unstarted, *untouched)))
    counts.ledger = ledger.but(
        run=step_tasks.run_after(ledger.run) if replaced else ledger.run,
        created=ranges.text(created),
        succeeded=ranges.text(counts.succeeded),
        failed=ranges.text(counts.failed),
        turns=turn_numbers.text(turns),
    )
    return counts


def _latest_task(step_tasks: StepTasks, index: int, recorded_turn: int) -> Task | None:
    """Return the item's latest Task, or None if it has had a later one that is gone."""
    task, deleted = step_tasks.current.get(index), step_tasks.last_deleted.get(index)
    if task is None or (deleted and children.age_order(deleted) > children.age_order(task)):
        return None
    return task if children.turn_of(task) >= recorded_turn else None


def _next_turn(step_tasks: StepTasks, index: int) -> int:
    last = step_tasks.last_turn.get(index)
    return children.turn_of(last) + 1 if last else 0


def _records(ledger: Ledger, task: Task) -> bool:
    index = children.item_of(task)
    return ranges.holds(ledger.created, index) and children.turn_of(task) <= turn_numbers.at(ledger.turns, index)


def is_past_turn(task: Task, status: WorkflowStatus) -> bool:
    """True if the Task is a turn of a loop that has since recorded a later turn."""
    work = record_of(task, status) if children.is_turn(task) else None
    return work is not None and children.turn_of(task) < turn_numbers.at(work.ledger.turns, children.item_of(task))


def with_updated_ledgers(record: StepStatus, context: WorkflowContext) -> StepStatus:
    """Return the record with only its ledgers updated from the Tasks, for use while the step may not advance."""

    def updated(work: W, step_tasks: StepTasks) -> W:
        return work if work.phase.ended else work.but(ledger=count(work.ledger, step_tasks, context.observed).ledger)

    compensation = record.compensation and updated(
        record.compensation, context.tasks_of(record.name, compensation=True)
    )
    return updated(record, context.tasks_of(record.name)).but(compensation=compensation)


def record_of(task: Task, status: WorkflowStatus) -> WorkStatus | None:
    """Return the status of the step or compensation that the Task belongs to, if there is any."""
    record = next((record for record in status.steps if record.name == children.step_of(task)), None)
    return record and (record.compensation if children.is_compensation(task) else record)


def was_created_early(work: WorkStatus | None) -> bool:
    """True if the step has no recorded run and has not ended, so any Task that it has was created early."""
    return work is not None and work.ledger.run == 0 and not work.phase.ended


def is_too_late(task: Task, work: WorkStatus | None) -> bool:
    """True if the Task appeared after its step had given it up, as it can when a create has timed out."""
    if work is None or not work.phase.ended or children.is_superseded(task):
        return False
    gave_up = work.reason in OBSTACLES or work.phase in (Phase.SKIPPED, Phase.CANCELLED)
    return gave_up and not _records(work.ledger, task)


def is_on_record(task: Task, status: WorkflowStatus) -> bool:
    """True if the Workflow's status records the Task, which may then start its work.

    Until then, deleting the Task would leave no trace, and the Task would be created again.
    """
    work, index = record_of(task, status), children.item_of(task)
    if was_created_early(work) or is_too_late(task, work):
        return False
    # A step that an edit has broken or is replacing keeps no record to wait for.
    return not work or work.phase.ended or index >= work.ledger.size or _records(work.ledger, task)


def _count_task(counts: ItemCounts, index: int, task: Task) -> None:
    if not task.status.phase.ended:
        counts.running[index] = task
    elif task.status.phase is Phase.SUCCEEDED and children.is_turn(task):
        counts.between_turns[index] = task
    else:
        (counts.succeeded if task.status.phase is Phase.SUCCEEDED else counts.failed).add(index)


def _can_replace(deleted: Task | None) -> bool:
    """True if a new Task may take the place of a deleted Task.

    As with a pod, a Task that was seen to be deleted before it ended is replaced, if its kind allows. A Task that
    vanished unseen (None) is not replaced, because it may have finished.
    """
    if deleted is None or deleted.status.phase.ended or deleted.spec.cancel:
        return False
    return kind_of_task(deleted).can_replace(deleted)
