"""The Admit stage: whether the next attempt may start."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from operator import attrgetter

from reeve.api import names
from reeve.api.data import Payload
from reeve.api.fault import Fault
from reeve.api.status import Reason, Usage
from reeve.api.task import Task
from reeve.api.task_status import Attempt, Stage, TaskStatus
from reeve.api.text import quote
from reeve.engine.controls import WHILE_SUSPENDED
from reeve.engine.task import handover, idempotency, recovery, trail
from reeve.engine.task.context import Context, Progression, program, worker_name

ATTEMPTS_KEPT = 10
HOLDING = (Stage.RUN, Stage.STOPPING)


def admit(context: Context, status: TaskStatus) -> Progression:
    task, name = context.seen.task, worker_name(context.spec, status)
    if context.spec.suspend:
        return Progression(status.but(reason=Reason.SUSPENDED, message=WHILE_SUSPENDED))
    limit, permit = context.program(status).concurrency, context.seen.permit
    if permit.spent:
        status = trail.noted(context, status, "BudgetStop", Reason.BUDGET_EXCEEDED, about=permit.spent)
        message = f"the budget is spent ({permit.spent}); raise it, and spec.resumes"
        return Progression(recovery.ended(status, Reason.BUDGET_EXCEEDED, message))
    # A grant is for the place in the queue that is on record, not for one taken in this pass.
    if (limit or permit.remaining) and not (permit.granted and task.status.counters == status.counters):
        message = f"waiting for a slot: Worker {quote(name or '')} has concurrency {limit}"
        return Progression(status.but(reason=Reason.CONCURRENCY_LIMIT, message=message) if limit else status)
    if context.program(status).at_most_once and (write := idempotency.start_mark(context)):
        return Progression(status, key_write=write)
    number = status.attempts[-1].number + 1 if status.attempts else 1
    remaining = permit.remaining and Payload.of(permit.remaining.after(Usage(attempts=1)).to_json())
    job = names.job_name(task.metadata.name, task.metadata.uid, number)
    admitted = status.but(
        stage=Stage.RUN,
        reason=None,
        message=None,
        since=context.now,
        attempts=(
            *status.attempts,
            Attempt(number=number, worker=name, job=job, created_at=context.now, remaining=remaining),
        ),
        usage=status.usage + Usage(attempts=1),
    )
    try:
        handover.launch(context, admitted)
    except Fault as fault:
        return Progression(recovery.fall_back(context, status, fault.reason, fault.message))
    return Progression(admitted.but(attempts=admitted.attempts[-ATTEMPTS_KEPT:]))


@dataclass(frozen=True)
class Claim:
    """A Task's hold on, or wish for, one of a Worker's slots."""

    worker: str
    limit: int | None
    holding: bool


def claim_of(task: Task) -> Claim | None:
    status = task.status
    if task.problem or status.stage not in (Stage.ADMIT, *HOLDING):
        return None
    name, worker = worker_name(task.spec, status), program(task.spec, status)
    if name is None or worker is None:
        return None
    if status.stage in HOLDING:
        return Claim(name, worker.concurrency, holding=True)
    return Claim(name, worker.concurrency, holding=False) if worker.concurrency and wants_to_start(task) else None


def wants_to_start(task: Task) -> bool:
    return task.status.stage is Stage.ADMIT and not (task.spec.suspend or task.spec.cancel or task.metadata.deleting)


def next_in_line(waiting: Iterable[Task], holders: Collection[str]) -> list[Task]:
    """Those of one Worker's waiting Tasks that may start now, first come first served."""
    others = (task for task in waiting if task.metadata.uid not in holders)
    granted: list[Task] = []
    for task in sorted(others, key=attrgetter("status.since", "metadata.name")):
        claim = claim_of(task)
        if claim is None or len(holders) + len(granted) >= (claim.limit or 0):
            break
        granted.append(task)
    return granted
