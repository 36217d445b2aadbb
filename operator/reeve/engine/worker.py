"""Reconciles a Worker, whose status says whether it can be called, and how many standby pods it has."""

from collections.abc import Sequence
from datetime import datetime

from reeve.api.data import Object
from reeve.api.fault import Fault
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.worker import StandbyStatus, Worker, WorkerStatus
from reeve.engine.access import check_granted
from reeve.engine.checks import check_worker
from reeve.engine.conditions import with_validity
from reeve.engine.decision import Decision, Event
from reeve.expressions.evaluator import Evaluator


def decide(
    worker: Worker, grants: Sequence[Object], now: datetime, evaluator: Evaluator, standby: StandbyStatus | None = None
) -> Decision[WorkerStatus]:
    """Check the Worker's spec and grants, and report the result in its status. A problem is also sent as an Event.

    `standby` is the state of its standby pods, if that is known yet.
    """
    has_standby = not worker.problem and worker.spec.standby
    status = worker.status.but(
        reason=None, message=None, standby=(standby or worker.status.standby) if has_standby else None
    )
    try:
        if worker.problem:
            raise Fault(Reason.INVALID_SPEC, worker.problem)
        check_worker(worker.spec, evaluator)
        check_granted(worker.spec, grants, worker.metadata.namespace)
    except Fault as fault:
        status = status.but(reason=fault.reason, message=fault.message)
    events = (Event(status.reason, status.message or "", warning=True),) if status.reason else ()
    return Decision(with_validity(status, worker.metadata.generation, now), events=events)
