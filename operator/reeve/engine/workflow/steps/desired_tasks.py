"""Builds the Tasks that a step or compensation still needs, and sums up its existing Tasks in its status."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.stored import label_value, task_name
from reeve.api.text import clip
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.task import Call, Task, Work
from reeve.api.v1alpha1.workflow_status import Items, WorkStatus
from reeve.engine import children
from reeve.engine.kinds.interface import Item
from reeve.engine.workflow.steps.continuation import EarlierTasks
from reeve.engine.workflow.steps.item_status import ItemCounts, W
from reeve.engine.workflow.steps.plan import ItemSource
from reeve.engine.workflow.task_index import StepTasks

TASK_LOST_MESSAGE = "its Task was deleted before its result was recorded; raise spec.resumes to run it again"


def with_task_status(
    record: W, counts: ItemCounts, step_tasks: StepTasks, *, has_for_each: bool, ended: bool, blamed: int | None = None
) -> W:
    """Return the record with its ledger, item counts, phase, reason and message set from the Tasks.

    `has_for_each` adds the item counts. `ended` says that no more Tasks will run, so the phase is final. `blamed` is
    the failed item whose reason is shown, by default the first.
    """
    under_way = len(counts.running) + len(counts.between_turns)
    totals = {"running": under_way, "succeeded": len(counts.succeeded), "failed": len(counts.failed)}
    was_failing = bool(record.ledger.failed)
    record = record.but(ledger=counts.ledger, items=Items(total=counts.ledger.size, **totals) if has_for_each else None)
    if counts.failed:
        blamed = min(counts.failed) if blamed is None else blamed
        record = _with_failure(record, blamed, step_tasks, was_failing=was_failing)
        if fault := counts.faults.get(blamed):
            message, task = _item_message(record, blamed, fault.message), step_tasks.current[blamed]
            record = record.but(reason=fault.reason, message=message, task=task.metadata.name)
        stopped = record.reason == Reason.CANCELLED
        return record.but(phase=Phase.RUNNING if not ended else Phase.CANCELLED if stopped else Phase.FAILED)
    waiting = next(((index, task) for index, task in counts.running.items() if task.status.reason), None)
    if waiting:
        record = _with_task_reason(record, *waiting)
    else:
        only_task = None if has_for_each else step_tasks.current.get(0)
        record = record.but(reason=None, message=None, task=only_task.metadata.name if only_task else None)
    if ended:
        return record.but(phase=Phase.SUCCEEDED)
    phases = {task.status.phase for task in counts.running.values()}
    held_up_phase = waiting and (not has_for_each or phases == {Phase.WAITING}) and waiting[1].status.phase
    return record.but(
        phase=held_up_phase or (Phase.RUNNING if counts.running or counts.ledger.created else Phase.PENDING)
    )


def _with_failure(record: W, index: int, step_tasks: StepTasks, *, was_failing: bool) -> W:
    """Give the record the reason why this item failed. `was_failing` means that it may have a reason already."""
    task = step_tasks.current.get(index) or step_tasks.last_deleted.get(index)
    if was_failing and record.reason == Reason.CHECKPOINT_LOST:
        return record
    if task and children.has_failed(task):
        return _with_task_reason(record, index, task)
    if was_failing and record.reason:
        return record
    return record.but(reason=Reason.OUTCOME_UNKNOWN, message=_item_message(record, index, TASK_LOST_MESSAGE), task=None)


def _with_task_reason(record: W, index: int, task: Task) -> W:
    """Copy the Task's reason, message and name into the record."""
    turn = f"iteration {children.turn_of(task)}: " if children.is_turn(task) else ""
    message = _item_message(record, index, turn + (task.status.message or ""))
    return record.but(reason=task.status.reason, message=message, task=task.metadata.name)


def _item_message(record: WorkStatus, index: int, message: str) -> str:
    return clip(f"{'batch' if record.ledger.batches else 'item'} {index}: {message}" if record.items else message)


@dataclass(frozen=True)
class DesiredTasks:
    """The Tasks that a step or a compensation would create if parallelism allowed."""

    step: str
    call: Call
    items: ItemSource
    counts: ItemCounts
    step_tasks: StepTasks
    parallelism: int | None
    compensates: bool = False
    annotations: Mapping[str, str] = field(default_factory=dict)
    # True if a new Task goes on from where an earlier one stopped.
    continues: bool = False
    # False if the Tasks do not count towards the Workflow's `parallelism`.
    needs_slots: bool = True

    @property
    def is_cleanup(self) -> bool:
        """True for compensation and `finally`."""
        return self.compensates or names.UNBUDGETED in self.annotations

    def manifests(self, workflow: Meta, room: int) -> Iterator[tuple[Object, int]]:
        """Yield the manifests of at most `room` Tasks within the step's `parallelism`, each with its data's size.

        Raises Fault or OutputLost if an item fails to evaluate again.
        """
        if self.parallelism:
            room = min(room, self.parallelism - len(self.counts.running))
        # New Tasks share a sibling's copy of the Workers, unless that copy is from before failed items were retried.
        since = self.counts.ledger.resumed_at or 0
        sibling = min((name for run, name in self.step_tasks.workers_from.items() if run >= since), default=None)
        earlier = EarlierTasks(self.step_tasks.tasks if self.continues and self.counts.ledger.run > 1 else ())
        for index, item in zip(self.counts.unstarted[: max(room, 0)], self.items(self.counts.unstarted), strict=False):
            task = self._task(workflow, index, item, sibling)
            task["metadata"]["annotations"] |= earlier.annotations(item)
            yield task, item.size

    def _task(self, workflow: Meta, index: int, item: Item, sibling: str | None) -> Object:
        run = self.counts.ledger.run
        spec = self.call.model_dump(mode="json", include=set(Work.model_fields), exclude_none=True)
        annotations = {
            names.WORK: item.work,
            names.ITEM: str(index),
            names.RUN: str(run),
            **self.annotations,
            **item.annotations,
        }
        annotations |= {names.COMPENSATES: self.step, names.UNBUDGETED: "true"} if self.compensates else {}
        annotations |= {names.WORKERS_FROM: sibling} if sibling else {}
        stem = f"undo-{self.step}" if self.compensates else self.step
        return {
            **Kind.TASK.header(),
            "metadata": {
                "name": task_name(workflow.name, stem, item.work, run),
                "namespace": workflow.namespace,
                "labels": {
                    names.WORKFLOW: label_value(workflow.name),
                    names.WORKFLOW_UID: workflow.uid,
                    names.STEP: self.step,
                    names.ROOT_UID: workflow.root_uid,
                },
                "annotations": annotations,
                "ownerReferences": workflow.as_owner(Kind.WORKFLOW),
            },
            "spec": spec | item.spec.value | {"input": item.input.value} | self._checkpoint(index, item.work),
        }

    def _checkpoint(self, index: int, work: str) -> Object:
        """Return the `checkpoint` field with which a new Task continues from the last Task with the same work key.

        Nothing is carried over if that Task had moved on to a fallback Worker, had produced an output, or had run
        with a corrected input.
        """
        earlier = filter(None, (self.step_tasks.current.get(index), self.step_tasks.last_deleted.get(index)))
        last = max((task for task in earlier if children.work_of(task) == work), key=children.run_of, default=None)
        if (
            last is None
            or last.status.counters.fallbacks
            or last.status.outputs
            or last.status.correction
            or last.status.phase is Phase.SUCCEEDED
        ):
            return {}
        checkpoint = last.status.checkpoint or (None if last.status.attempts else last.spec.checkpoint)
        return {"checkpoint": checkpoint.value} if checkpoint else {}
