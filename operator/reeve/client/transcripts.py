"""Puts together what a Workflow's models and agents were asked, answered and called, round by round.

The Tasks hold the plans, the tool calls and their results, and the decisions. The messages, and the exact requests and
replies, are in files, which `read_model_calls` adds if the namespace has the file service.
"""

import asyncio
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, ValidationError

from reeve.api import names
from reeve.api.data import Object, value_of
from reeve.api.files import FileValue
from reeve.api.kubernetes.kinds import Kind
from reeve.api.schema.base import wire_name
from reeve.api.v1alpha1.status import Phase, Usage
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import Ruling
from reeve.api.v1alpha1.workflow import Workflow
from reeve.client.errors import FileMissing
from reeve.client.evaluator import evaluator
from reeve.client.files import download, several_at_once
from reeve.client.workflow_tree import WorkflowTree
from reeve.engine import children
from reeve.engine.children import SubtaskRole
from reeve.engine.kinds.supervise.calls import PlannedCall, planned_calls
from reeve.engine.kinds.supervise.numbers import round_of
from reeve.engine.kinds.supervise.rounds import Rounds
from reeve.engine.task_stages.context import Continued, TaskContext, TaskSnapshot

if TYPE_CHECKING:
    from reeve.client.file_service import FileService

# A larger transcript is not read. The largest that a worker writes has a conversation with 20 MiB of attachments.
MOST_BYTES = 256 * 2**20


class Part(BaseModel):
    """The base of a transcript's parts. `reeve transcript -o json` prints them as they are."""

    model_config = ConfigDict(alias_generator=wire_name, validate_by_name=True, serialize_by_alias=True)


class Message(Part):
    role: str
    text: str


class Exchange(Part):
    """One request to a model server, and its reply."""

    request: Any = None
    reply: Any = None
    status: int | None = None
    seconds: float = 0


class Recording(Part):
    """What one attempt stored. A worker wrote it, so none of it is to be trusted."""

    messages: list[Message] = []
    exchanges: list[Exchange] = []


class ModelCall(Recording):
    attempt: int
    file: Object
    # Why the file's content is not here, if it is not.
    problem: str | None = "not downloaded"


class Turn(Part):
    """The work of one Task: a planner, a model step, a validator or a tool call. A call that did not run has none."""

    role: str
    worker: str | None
    task: str | None = None
    phase: Phase | None = None
    input: Any = None
    output: Any = None
    error: str | None = None
    reused: bool = False
    model_calls: list[ModelCall] = []
    decisions: list[Ruling] = []
    usage: Usage = Usage()
    seconds: float | None = None


class Round(Part):
    # None for a step that is not a supervisor.
    number: int | None
    turns: list[Turn]
    # Those of the supervisor itself.
    decisions: list[Ruling] = []
    usage: Usage
    seconds: float | None


class StepTranscript(Part):
    # The step's name, with the item's index and the steps above a child Workflow, like `review/2/agent`.
    step: str
    rounds: list[Round]


def transcripts(tree: WorkflowTree, step: str | None, now: datetime) -> list[StepTranscript]:
    """Return the transcript of each supervisor and each step that calls a model, or of those in one step."""
    if step is not None:
        tree.require_step(step)
    return [one for one in _of_workflow(tree, tree.workflow, "", now) if step in (None, one.step.partition("/")[0])]


def _of_workflow(tree: WorkflowTree, workflow: Workflow, above: str, now: datetime) -> Iterator[StepTranscript]:
    for record in workflow.status.steps:
        for task in tree.current_tasks(workflow.metadata, record.name):
            place = f"{above}{record.name}" + (f"/{children.item_of(task)}" if record.items else "")
            if child := tree.child_of(task):
                yield from _of_workflow(tree, child, f"{place}/", now)
            elif rounds := rounds_of(tree, task, now):
                yield StepTranscript(step=place, rounds=rounds)


def has_transcript(task: Task) -> bool:
    """True if the Task is a supervisor, or if its program or one of its Workers calls a model."""
    runs = (task.spec.run, *(snapshot.spec.run for snapshot in task.status.workers))
    return bool(task.spec.supervise or any(run and run.llm for run in runs))


def rounds_of(tree: WorkflowTree, task: Task, now: datetime) -> list[Round]:
    """Return a supervisor's rounds, or one for a Task that calls a model or whose validator does, or else none."""
    if not has_transcript(task):
        return []
    if task.spec.supervise:
        return list(_supervised(tree, task, now))
    involved = [task, *sorted(tree.tasks_of(task.metadata), key=children.item_of)]
    turns = [_turn(one, now) for one in involved if children.role_of(one) != SubtaskRole.NOTIFIER]
    return [Round(number=None, turns=turns, usage=task.status.usage, seconds=_seconds([task], now))]


def _supervised(tree: WorkflowTree, task: Task, now: datetime) -> Iterator[Round]:
    assert task.spec.supervise
    by_name = {one.metadata.name: one for one in tree.tasks}
    earlier = [by_name[name] for name in children.continued_by(task) if name in by_name]
    snapshot = TaskSnapshot(
        task,
        subtasks=tuple(tree.tasks_of(task.metadata)),
        continued=tuple(Continued(one, tuple(tree.tasks_of(one.metadata))) for one in earlier),
        read_live=frozenset(Kind),
    )
    rounds, by_round = Rounds(TaskContext(snapshot, now, evaluator()), task.status), defaultdict(list)
    owners = [*reversed(earlier), task]
    for subtask in (one for owner in owners for one in tree.tasks_of(owner.metadata)):
        if children.role_of(subtask) != SubtaskRole.NOTIFIER:
            by_round[round_of(subtask)].append(subtask)
    undated = [ruling for owner in owners for ruling in owner.status.decisions or ()]
    for number, subtasks in sorted(by_round.items()):
        turns = [_turn(one, now) for one in subtasks if children.role_of(one) == SubtaskRole.PLANNER]
        for call in planned_calls(rounds, task.status, task.spec.supervise, number, rounds.plan(number) or {}):
            turn = _turn(call.found.task, now) if call.found.task else _not_run(call)
            turns.append(turn)
        following = min(filter(None, (one.status.started_at for one in by_round.get(number + 1, ()))), default=None)
        decisions = [ruling for ruling in undated if following is None or ruling.at <= following]
        undated = undated[len(decisions) :]
        usage = Usage.total([one.status.usage for one in subtasks])
        yield Round(number=number, turns=turns, decisions=decisions, usage=usage, seconds=_seconds(subtasks, now))


def _not_run(call: PlannedCall) -> Turn:
    told = call.as_history()
    return Turn(role="call", **told | {"input": told.get("correctedInput", told["input"])})


def _turn(task: Task, now: datetime) -> Turn:
    status, output = task.status, value_of(task.status.output)
    if isinstance(output, dict):
        output.pop(names.CONVERSATION, None)
    recorded = (attempt for attempt in status.attempts if attempt.transcript)
    return Turn(
        role=children.role_of(task) or "step",
        worker=task.spec.worker,
        task=task.metadata.name,
        phase=status.phase,
        input=task.corrected_spec.input_value,
        output=output,
        error=f"{status.reason}: {status.message}" if status.reason else None,
        model_calls=[ModelCall(attempt=one.number, file=value_of(one.transcript)) for one in recorded],
        decisions=list(status.decisions or ()),
        usage=status.usage,
        seconds=_seconds([task], now),
    )


def _seconds(tasks: list[Task], now: datetime) -> float | None:
    began = min(filter(None, (task.status.started_at for task in tasks)), default=None)
    return round((max(task.status.finished_at or now for task in tasks) - began).total_seconds(), 1) if began else None


def model_calls_in(rounds: Iterable[Round]) -> list[ModelCall]:
    return [call for round_ in rounds for turn in round_.turns for call in turn.model_calls]


async def read_model_calls(
    service: "FileService", calls: list[ModelCall], *, with_exchanges: bool, most_bytes: int = MOST_BYTES
) -> None:
    """Fill in the calls from their files. A conversation is whole in every exchange, so those are optional."""

    async def read(call: ModelCall) -> None:
        value = FileValue.parse(call.file)
        if value.size > most_bytes:
            call.problem = "its transcript is too large to show"
            return
        try:
            with tempfile.TemporaryDirectory() as folder:
                await download(service, value, path := Path(folder, "transcript"))
                recording = Recording.model_validate_json(await asyncio.to_thread(path.read_bytes))
        except FileMissing:
            call.problem = "its transcript is no longer in the file store"
        except ValidationError:
            call.problem = "its worker stored something other than a transcript"
        else:
            call.messages, call.problem = recording.messages, None
            call.exchanges = recording.exchanges if with_exchanges else []

    await several_at_once(read, calls)
