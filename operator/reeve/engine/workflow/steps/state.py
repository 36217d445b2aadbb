"""The result of visiting a step in one reconcile. Unlike the step's record, it is not stored."""

from dataclasses import dataclass
from datetime import datetime

from reeve.api.v1alpha1.workflow_status import StepStatus
from reeve.engine.decision import Patch
from reeve.engine.workflow.steps.desired_tasks import DesiredTasks


@dataclass(frozen=True)
class StepState:
    """A step's new record, the patches for its existing Tasks, and the Tasks that it still needs."""

    record: StepStatus
    patches: tuple[Patch, ...] = ()
    desired: DesiredTasks | None = None
    # True if the step fails the Workflow: it has failed, or will once its other items have ended.
    failing: bool = False
    # True if the steps before it keep the step from being evaluated.
    waiting: bool = False
    # When the next turn of a loop is due, if the loop is pausing.
    wake_at: datetime | None = None


States = dict[str, StepState]
