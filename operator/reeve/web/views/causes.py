"""Finds the place where a run failed or is stuck, and says what to do about it."""

from dataclasses import dataclass

from reeve.api.kubernetes.meta import Meta
from reeve.api.text import quote
from reeve.api.v1alpha1.status import OBSTACLES, Phase, Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow import Workflow
from reeve.client.workflow_tree import WorkflowTree

# These are the words of docs/reference/status.md, and a test holds them to it. Backquotes mark code.
FIXES: dict[str, str] = {
    Reason.STEP_FAILED: "Look up that step's reason",
    Reason.INVALID_SPEC: "Fix the field that the message names",
    Reason.INVALID_INPUT: "Fix the input or the schema",
    Reason.EXPRESSION_ERROR: "Guard the expression with `has()` or `when`",
    Reason.WORKER_NOT_FOUND: "Apply the Worker, or correct the name",
    Reason.TEMPLATE_NOT_FOUND: "Apply the template, or correct the name",
    Reason.RECEIVER_NOT_FOUND: "Run the command that the message gives",
    Reason.SECRET_UNUSABLE: "Correct the Secret, or `secret.key`",
    Reason.ACCESS_DENIED: "Run the `reeve enable --add` command that the message gives",
    Reason.CANNOT_START: "Fix what the message quotes",
    Reason.REQUIREMENTS_FAILED: (
        "Correct the requirement that the message names, or have an admin check the index; then resume"
    ),
    Reason.ENVIRONMENT_MISSING: (
        "Look at the file service's store, and at whether all nodes have the same Python image; then resume"
    ),
    Reason.WORKER_FAILED: "Read the message and the logs; add `retry`",
    Reason.OUT_OF_MEMORY: "Raise `run.resources.limits.memory`, or write large files to `run.scratch`",
    Reason.TIMED_OUT: "Raise its `timeout`",
    Reason.DISRUPTED: "Save checkpoints; add `retry`",
    Reason.OUTCOME_UNKNOWN: "Check whether the work took effect, and then resume; use `reports`",
    Reason.INVALID_OUTPUT: "Fix the program, or set `outputFormat: Text`",
    Reason.TOO_LARGE: "Use `reports`, or pass the data as a file",
    Reason.FILE_MISSING: "Run the command that the Workflow's message gives",
    Reason.FILES_UNAVAILABLE: "Run the commands that the message gives, or look at the service's pods; add `retry`",
    Reason.BLOCKED: "Read its reasons; add `escalate`",
    Reason.REVISIONS_EXHAUSTED: "Raise `maxRevisions`",
    Reason.VALIDATOR_FAILED: "Look at the validator's Task; add `retry`",
    Reason.REJECTED: "Resume to ask again",
    Reason.APPROVAL_EXPIRED: "Resume to ask again",
    Reason.ESCALATED: "Add `escalate` to the step",
    Reason.ROUNDS_EXHAUSTED: "Raise `maxRounds`, or add `escalate`",
    Reason.REPEAT_LIMIT_REACHED: "Raise `repeat.limit`, or edit `until`",
    Reason.CONFLICT: "Set `onConflict`",
    Reason.TOO_FEW_RESULTS: "Fix the sources, or use `BestEffort`",
    Reason.BUDGET_EXCEEDED: "Raise the budget, and resume",
    Reason.IDEMPOTENCY_CONFLICT: "Put whatever differs into the key",
    Reason.CHECKPOINT_LOST: "Resume",
    Reason.EDIT_REFUSED: "Revert the edit, or resume to accept it",
    Reason.COMPENSATION_FAILED: "Fix or remove `compensate`, and then resume",
    Reason.CONCURRENCY_FORBIDDEN: "Resume once they have ended, or use `Queue`",
    Reason.REPLACED: "Nothing; a resume queues it again",
    Reason.CANCELLED: "Remove `cancel`, and resume",
}


@dataclass(frozen=True)
class Cause:
    reason: str
    message: str | None
    # The Workflow in which it happened, which may be a child of the one that is shown.
    workflow: Meta
    step: str | None = None
    task: Task | None = None

    @property
    def fix(self) -> str | None:
        return FIXES.get(self.reason)


def cause_of(tree: WorkflowTree, workflow: Workflow) -> Cause | None:
    """Return the innermost failure or obstacle that has stopped the Workflow, or None if nothing has."""
    status, meta = workflow.status, workflow.metadata
    ending = status.ending if status.ending and status.ending.phase is Phase.FAILED else None
    if not (status.phase is Phase.FAILED or status.reason in OBSTACLES or (ending and not status.phase.ended)):
        return None
    outcome = ending if ending and not status.phase.ended else status
    for record in status.steps:
        # The Workflow's message starts with the step that decided its end. Others may have failed after that one.
        if quote(record.name) not in (outcome.message or "").partition(":")[0]:
            continue
        is_undoing = outcome.reason == Reason.COMPENSATION_FAILED
        work = record.compensation if is_undoing and record.compensation else record
        if work.reason and (is_undoing or outcome.reason in (Reason.STEP_FAILED, work.reason)):
            task = next((one for one in tree.tasks_of(meta, record.name) if one.metadata.name == work.task), None)
            child = tree.child_of(task) if task else None
            reason = Reason.COMPENSATION_FAILED if is_undoing else work.reason
            return (child and cause_of(tree, child)) or Cause(reason, work.message, meta, record.name, task)
    return Cause(outcome.reason or status.phase, outcome.message, meta)
