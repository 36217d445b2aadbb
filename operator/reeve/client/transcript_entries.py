"""Turns a transcript's rounds into labelled lines, for a front end to draw. The text is not escaped."""

from collections.abc import Iterator
from typing import Any

from reeve.api.text import as_json, clip
from reeve.api.v1alpha1.status import Phase
from reeve.api.v1alpha1.task_status import Ruling
from reeve.client.status_rows import spending_facts
from reeve.client.transcripts import Round, Turn

LONGEST_VALUE = 2000


def entries_of(round_: Round) -> list[tuple[str, str]]:
    """Return a label and a text for each thing that happened in the round."""
    return [*(entry for turn in round_.turns for entry in _entries(turn)), *map(_decision, round_.decisions)]


def spent_in(round_: Round) -> str:
    """Return the round's tokens, cost and time as one phrase."""
    seconds = round_.seconds
    return ", ".join((*spending_facts(round_.usage), "not started" if seconds is None else f"{seconds:g}s"))


def _json(value: Any) -> str:
    return clip(as_json(value, indent=None), LONGEST_VALUE)


def _entries(turn: Turn) -> Iterator[tuple[str, str]]:
    """Yield a label and a text for each thing that happened in the turn."""
    is_recorded = any(call.messages for call in turn.model_calls)
    if turn.role == "call":
        yield "call", f"{turn.worker} {_json(turn.input)}"
    elif turn.role == "validator":
        yield "validator", turn.worker or ""
    elif not is_recorded and (turn.role == "step" or turn.input["round"] == 1):
        yield "input", _json(turn.input if turn.role == "step" else turn.input["objective"])
    for call in turn.model_calls:
        yield from [("attempt", str(call.attempt))] if len(turn.model_calls) > 1 else ()
        yield from [("note", call.problem)] if call.problem else ()
        yield from ((message.role, message.text) for message in call.messages)
    yield from map(_decision, turn.decisions)
    reused = " (reused)" if turn.reused else ""
    if turn.error:
        yield "error" if turn.phase is None or turn.phase.ended else "waiting", turn.error + reused
    elif turn.phase not in (None, Phase.SUCCEEDED):
        yield "waiting", str(turn.phase)
    elif turn.role == "planner":
        shown = ("notes", "done", "escalate")
        yield from ((key, _json(turn.output[key])) for key in shown if turn.output.get(key) is not None)
    else:
        yield "result", _json(turn.output) + reused


def _decision(ruling: Ruling) -> tuple[str, str]:
    by, why = f" by {ruling.by}" if ruling.by else "", f": {'; '.join(ruling.reasons)}" if ruling.reasons else ""
    return "decision", f"{ruling.kind} {ruling.outcome}{by}{why}"
