"""What one pass has found out about the steps."""

from dataclasses import dataclass

from reeve.api.workflow_status import StepStatus
from reeve.engine.decision import Patch
from reeve.engine.workflow.work import Wish


@dataclass(frozen=True)
class StepState:
    record: StepStatus
    patches: tuple[Patch, ...] = ()
    wish: Wish | None = None
    # It has failed, or will once its other items have ended, and that fails the workflow.
    failing: bool = False
    # It has not got as far as its `join`.
    waiting: bool = False


States = dict[str, StepState]
