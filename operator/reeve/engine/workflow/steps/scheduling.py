"""Chooses which of the desired Tasks to create in this reconcile, within the Workflow's `parallelism`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from reeve.api.data import Object
from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.limits import MIB
from reeve.api.schema.fields import earliest
from reeve.api.text import clip
from reeve.api.v1alpha1.status import Phase
from reeve.api.v1alpha1.task import Work
from reeve.api.v1alpha1.workflow_status import StepStatus
from reeve.engine.decision import Patch
from reeve.engine.kinds import kind_of_task
from reeve.engine.refusal import Refusal, Verb
from reeve.engine.workflow.context import WorkflowContext
from reeve.engine.workflow.steps.desired_tasks import DesiredTasks
from reeve.engine.workflow.steps.item_status import W
from reeve.engine.workflow.steps.scope import OutputLost
from reeve.engine.workflow.steps.state import States

# The watch events for these Tasks trigger another reconcile, which creates the next batch.
TASKS_PER_RECONCILE = 50
BYTES_PER_RECONCILE = 1 * MIB


@dataclass
class StepUpdates:
    """Collects the steps' new records during a reconcile, with the Tasks to patch and to create."""

    records: dict[str, StepStatus]
    patches: list[Patch] = field(default_factory=list)
    creations: list[Object] = field(default_factory=list)
    # The size of the data in `creations`, and how many of them count towards `parallelism`.
    created_bytes: int = 0
    slots_taken: int = 0
    # True if some Task has yet to start, stop or end.
    busy: bool = False
    # The first refusal to create a Task that a step is still waiting out.
    refusal: Refusal | None = None
    # When the first pause of a loop is over.
    wake_at: datetime | None = None

    def start_tasks(self, context: WorkflowContext, desired: DesiredTasks, record: W, *, suspended: bool) -> W:
        """Add as many of the desired Tasks to `creations` as there is room for, and return the updated record.

        None is added while the Workflow is suspended, while old Tasks are still being patched or stopped, or while a
        Workflow above it is stopping. Raises Fault or OutputLost, and adds nothing, if the Tasks cannot be made.
        If the API server has refused them for `startTimeout`, the record fails once its other Tasks have ended.
        """
        self.busy, ancestry = True, context.observed.ancestry
        if suspended or self.patches or context.is_stopping_old_work or ancestry.halts(cleanup=desired.is_cleanup):
            return record
        if self.created_bytes >= BYTES_PER_RECONCILE:
            return record
        room = TASKS_PER_RECONCILE - len(self.creations)
        if desired.needs_slots:
            taken = sum(not kind_of_task(task).only_waits for task in context.unfinished) + self.slots_taken
            room = min(room, context.graph.parallelism - taken)
        # A Task that undoes a step is always allowed: there is at most one for each Task that did something.
        if context.observed.workflow.metadata.workflow_uid and not desired.compensates:
            if desired.counts.running and not ancestry.room(cleanup=desired.is_cleanup):
                return record
            room = min(room, ancestry.require_room(cleanup=desired.is_cleanup) - len(self.creations))
        tasks, total = [], self.created_bytes
        for task, size in desired.manifests(context.observed.workflow.metadata, room):
            tasks.append(task)
            if (total := total + size) >= BYTES_PER_RECONCILE:
                break
        if not tasks:
            return record
        refusal = context.observed.refusal(Verb.CREATE, Kind.TASK, group=desired.step)
        start_timeout = desired.call.start_timeout if isinstance(desired.call, Work) else None
        if refusal and not desired.counts.running and (message := refusal.final_message(start_timeout)):
            return record.but(phase=Phase.FAILED, reason=refusal.reason, message=message, task=None)
        self.creations, self.created_bytes = self.creations + tasks, total
        self.slots_taken += len(tasks) * desired.needs_slots
        if refusal:
            self.refusal = self.refusal or refusal
            return record if record.reason else record.but(reason=refusal.reason, message=refusal.message)
        return record.but(phase=Phase.RUNNING, task=record.task if record.items else tasks[0]["metadata"]["name"])


def schedule(
    context: WorkflowContext, updates: StepUpdates, states: States, may_start: Iterable[str], *, suspended: bool
) -> None:
    """Add the records and patches of a walk to `updates`, and start Tasks for the steps in `may_start`.

    A step whose Tasks cannot be made fails. As in `walk`, a main step raises OutputLost if it needs a deleted output.
    """
    updates.records |= {name: state.record for name, state in states.items()}
    updates.patches += [patch for state in states.values() for patch in state.patches]
    updates.wake_at = earliest(state.wake_at for state in states.values())
    updates.busy |= bool(updates.wake_at or updates.patches or context.unfinished or context.is_stopping_old_work)
    for name in may_start:
        if desired := states[name].desired:
            record = updates.records[name]
            try:
                updates.records[name] = updates.start_tasks(context, desired, record, suspended=suspended)
            except (Fault, OutputLost) as error:
                if isinstance(error, OutputLost) and not desired.is_cleanup:
                    raise
                fault = error.as_fault() if isinstance(error, OutputLost) else error
                updates.records[name] = record.but(phase=Phase.FAILED, reason=fault.reason, message=clip(fault.message))
                # The next reconcile works out what the failure means for the other steps.
                return
