"""Decides what becomes of each call in a plan: it runs, is refused, or gets the result of an earlier call.

An `atMostOnce` Worker runs once for each input within one supervisor. A later call gets the first result. If nobody
knows whether a call had its effect, the supervisor stops, because only a person may decide to go on.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from reeve.api.data import Object, Payload, value_of
from reeve.api.text import clip, quote
from reeve.api.v1alpha1.patterns import Supervise
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.engine import children
from reeve.engine.children import SubtaskRole
from reeve.engine.kinds.supervise.numbers import place_of, round_of, subtask_number
from reeve.engine.kinds.supervise.rounds import Found, Rounds

DEFAULT_MAX_CALLS = 10


def is_in_doubt(call: Task) -> bool:
    """True if the call has ended without success, and may have had its effect all the same."""
    return children.has_failed(call) and bool(call.status.uncertain or call.status.reason == Reason.OUTCOME_UNKNOWN)


@dataclass(frozen=True)
class PlannedCall:
    """One call that the planner asked for."""

    worker: str
    input: Any
    number: int
    is_once: bool
    found: Found
    # The outcome for the decision log, and the error for the planner, if the call may not run.
    refusal: tuple[str, str] | None = None
    # The call whose result stands for this one.
    first: "Found | None" = None

    @property
    def is_in_doubt(self) -> bool:
        task = self.found.task
        return self.is_once and (is_in_doubt(task) if task else self.found.is_lost)

    @property
    def was_interrupted(self) -> bool:
        """True if the call was stopped along with an earlier Task, and can safely start again."""
        task = self.found.task
        if not (task and self.found.is_inherited) or self.is_in_doubt:
            return False
        return task.status.reason == Reason.BUDGET_EXCEEDED or task.status.phase not in (Phase.SUCCEEDED, Phase.FAILED)

    @property
    def is_to_start(self) -> bool:
        return self.was_interrupted or not (self.found.task or self.found.is_lost or self.refusal or self.first)

    def as_history(self) -> Object:
        """Return the call and its output or error, as the planner is shown them."""
        task, is_lost, _ = self.first or self.found
        if task and task.status.phase is Phase.SUCCEEDED:
            result = {"output": value_of(task.status.output)}
        elif task:
            doubt = "; it may have had its effect" if self.is_once and is_in_doubt(task) else ""
            result = {"error": f"{task.status.reason}: {task.status.message}{doubt}"}
        else:
            result = {
                "error": self.refusal[1] if self.refusal else "its Task was deleted" if is_lost else "it did not run"
            }
        if task and task.status.correction:
            result["correctedInput"] = task.corrected_spec.input_value
        return {"worker": self.worker, "input": self.input} | result | ({"reused": True} if self.first else {})


def planned_calls(rounds: Rounds, status: TaskStatus, spec: Supervise, round_: int, plan: Object) -> list[PlannedCall]:
    """Return the calls of a round's plan, in its order."""
    once = {snapshot.name for snapshot in status.workers if snapshot.spec.at_most_once}
    most, calls, in_this_round = spec.max_calls or DEFAULT_MAX_CALLS, [], dict[tuple[str, Payload], Found]()
    for index, asked in enumerate(plan.get("calls") or ()):
        worker, given, number = asked["worker"], asked.get("input", {}), subtask_number(round_, index)
        call = PlannedCall(worker, given, number, worker in once, _own_subtask(rounds, round_, index, asked))
        same = (worker, Payload.of(given))
        if call.found.task or call.found.is_lost:
            pass
        elif worker not in spec.workers:
            offered = ", ".join(spec.workers)
            call = replace(call, refusal=("NotOffered", f"{quote(worker)} is not one of the workers: {offered}"))
        elif index >= most:
            call = replace(call, refusal=("TooMany", f"only {most} calls run in one round"))
        elif call.is_once:
            call = replace(call, first=_earlier_success(rounds, call, round_) or in_this_round.get(same))
        if not call.refusal:
            in_this_round.setdefault(same, call.found)
        calls.append(call)
    return calls


def _own_subtask(rounds: Rounds, round_: int, index: int, asked: Object) -> Found:
    number = subtask_number(round_, index)
    if place_of(number) != (round_, index):  # the plan asks for more calls than any round can have
        return Found()
    found = rounds.find(SubtaskRole.CALL, number)
    if found.task and found.is_inherited:
        # If the planner was deleted and asked again, this may be a call of its other plan.
        spec = found.task.spec
        return found if (spec.worker, spec.input) == (asked["worker"], Payload.of(asked.get("input", {}))) else Found()
    return found


def _earlier_success(rounds: Rounds, call: PlannedCall, round_: int) -> Found | None:
    same = rounds.calls_of(call.worker, call.input)
    done = (task for task in same if task.status.phase is Phase.SUCCEEDED and round_of(task) <= round_)
    first = min(done, key=children.item_of, default=None)
    return Found(first) if first else None


def doubts(rounds: Rounds, calls: list[PlannedCall]) -> dict[int, str]:
    """Return what may have happened unseen in these calls, or in earlier ones that they would repeat, by number."""
    found = {call.number: _doubt(call.worker, call.number, call.found.task) for call in calls if call.is_in_doubt}
    if starting := [call for call in calls if call.is_once and call.is_to_start]:
        lost = rounds.lost_numbers()
        for call in starting:
            for task in filter(is_in_doubt, rounds.calls_of(call.worker, call.input)):
                found[children.item_of(task)] = _doubt(call.worker, children.item_of(task), task)
            found |= {number: _doubt(call.worker, number, None) for number in _lost_like(rounds, call, lost)}
    return found


def _lost_like(rounds: Rounds, call: PlannedCall, lost: set[int]) -> Iterator[int]:
    """Yield the numbers of the deleted calls that were, or may have been, the same as this call."""
    for number in lost:
        round_, index = place_of(number)
        if index >= 0:
            asked = ((rounds.plan(round_) or {}).get("calls") or [])[index : index + 1]
            same = (call.worker, Payload.of(call.input))
            if all((one["worker"], Payload.of(one.get("input", {}))) == same for one in asked):
                yield number


def _doubt(worker: str, number: int, task: Task | None) -> str:
    cause = f"Task {task.metadata.name}: {clip(task.status.message or '', 300)}" if task else "its Task was deleted"
    call = f"the call of atMostOnce Worker {quote(worker)} in round {place_of(number)[0]}"
    return f"{call} may have had its effect ({cause})"


def work_to_repeat(rounds: Rounds, call: PlannedCall) -> str | None:
    """Return the work key of the call that this one tries again, so that a service sees the same idempotency key."""
    unknown = filter(is_in_doubt, rounds.calls_of(call.worker, call.input) if call.is_once else ())
    earlier = call.found.task or next(unknown, None)
    return children.work_of(earlier) if earlier else None
