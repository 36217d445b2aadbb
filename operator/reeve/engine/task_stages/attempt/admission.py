"""The Admit stage decides whether the next attempt may start.

Limits that span Tasks, `concurrency` and `budget`, are counted by the controller's admitter, whose answer arrives as a
`Permit`. The admitter orders the waiting Tasks with the functions at the end of this module.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from operator import attrgetter

from reeve.api import files
from reeve.api.data import Payload
from reeve.api.fault import Fault
from reeve.api.schema.fields import earliest
from reeve.api.stored import job_name
from reeve.api.text import quote
from reeve.api.v1alpha1.status import Reason, Usage
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import Attempt, Stage, TaskStatus
from reeve.engine import pods
from reeve.engine.controls import WHILE_SUSPENDED
from reeve.engine.run_kinds import run_kind_of
from reeve.engine.task_stages import decision_log, refused_writes, retry, transitions
from reeve.engine.task_stages.attempt import attempt_input, file_access, standby
from reeve.engine.task_stages.context import StageResult, TaskContext, program, with_attempt, worker_name
from reeve.engine.task_stages.gates import records

ATTEMPTS_KEPT = 10
STAGES_HOLDING_A_SLOT = (Stage.RUN, Stage.STOPPING)


def admit(context: TaskContext, status: TaskStatus) -> StageResult:
    """Add an attempt and go to Run, unless the Task is suspended, has no budget left or must wait for a slot."""
    task, name = context.observed.task, worker_name(context.spec, status)
    if context.spec.suspend:
        return StageResult(status.but(reason=Reason.SUSPENDED, message=WHILE_SUSPENDED))
    deadlines = (pods.lingers_until(status, pod) for pod in context.observed.pods)
    if until := earliest(deadline for deadline in deadlines if deadline and context.now < deadline):
        return StageResult(status, until)  # two attempts of a Task never overlap
    limit, permit = context.program(status).concurrency, context.observed.permit
    if permit.spent:
        status = decision_log.record(context, status, "BudgetStop", Reason.BUDGET_EXCEEDED, about=permit.spent)
        message = f"the budget is spent ({permit.spent}); raise it, and spec.resumes"
        return StageResult(transitions.ended(status, Reason.BUDGET_EXCEEDED, message))
    # A permit is for the attempt that the stored status waits for, not for a later one reached in this reconcile.
    if (limit or permit.remaining) and not (permit.granted and task.status.counters == status.counters):
        message = f"waiting for a slot: Worker {quote(name or '')} has concurrency {limit}"
        return StageResult(status.but(reason=Reason.CONCURRENCY_LIMIT, message=message) if limit else status)
    if context.program(status).at_most_once and (write := records.mark_started(context, status)):
        return refused_writes.write_record(context, status, write)
    number = status.attempts[-1].number + 1 if status.attempts else 1
    remaining = permit.remaining and Payload.of(permit.remaining.after(Usage(attempts=1)).to_json())
    shares_account = context.program(status).shared_account is not None
    job = job_name(task.metadata.name, task.metadata.uid, number, shares_account=shares_account)
    run = context.program(status).run
    is_unpriced = permit.remaining and permit.remaining.cost and run_kind_of(run).is_unpriced(run)
    usage = Usage(attempts=1, unpriced_attempts=1 if is_unpriced else None)
    admitted = status.but(
        stage=Stage.RUN,
        reason=None,
        message=None,
        since=context.now,
        attempts=(
            *status.attempts,
            Attempt(number=number, worker=name, job=job, created_at=context.now, remaining=remaining, usage=usage),
        ),
        usage=status.usage + usage,
    )
    try:
        with_files = admitted.attempts[-1].but(
            file_service=file_access.service_address(context, status),
            checkpoint_files=tuple(sorted(files.digests_in(status.checkpoint))) or None,
        )
        admitted = with_attempt(admitted, with_files)
        # This Launch is only checked. `engine/task/desired_children.py` builds the one that is used.
        admitted = standby.with_pod_claimed(context, admitted, attempt_input.launch(context, admitted))
    except Fault as fault:
        return StageResult(retry.fall_back(context, status, fault.reason, fault.message))
    return StageResult(admitted.but(attempts=admitted.attempts[-ATTEMPTS_KEPT:]))


@dataclass(frozen=True)
class SlotRequest:
    """A Task's request for one of a Worker's concurrency slots. `holding` is true if the Task has the slot."""

    worker: str
    limit: int | None
    holding: bool


def slot_request_of(task: Task) -> SlotRequest | None:
    """Return the slot that the Task holds or waits for, if any."""
    status = task.status
    if task.problem or status.stage not in (Stage.ADMIT, *STAGES_HOLDING_A_SLOT):
        return None
    name, worker = worker_name(task.spec, status), program(task.spec, status)
    if name is None or worker is None:
        return None
    if status.stage in STAGES_HOLDING_A_SLOT:
        return SlotRequest(name, worker.concurrency, holding=True)
    return SlotRequest(name, worker.concurrency, holding=False) if worker.concurrency and wants_to_start(task) else None


def wants_to_start(task: Task) -> bool:
    """True if the Task is in the Admit stage, and is not suspended, cancelled or being deleted."""
    return task.status.stage is Stage.ADMIT and not (task.spec.suspend or task.spec.cancel or task.metadata.deleting)


def next_in_line(waiting: Iterable[Task], holders: Collection[str]) -> list[Task]:
    """Return the Tasks that may take one Worker's free slots, longest wait first. `holders` holds Task UIDs."""
    others = (task for task in waiting if task.metadata.uid not in holders)
    granted: list[Task] = []
    for task in sorted(others, key=attrgetter("status.since", "metadata.name")):
        request = slot_request_of(task)
        if request is None or len(holders) + len(granted) >= (request.limit or 0):
            break
        granted.append(task)
    return granted
