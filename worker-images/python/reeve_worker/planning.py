"""This module helps a supervisor's planner to hold one conversation with a model, although each round is a new pod.

The planner adds `remember(...)` to its plan. In the next round `recall(input)` returns that state, and `history` holds
only what has happened since: one result for each call, in the order of the plan, and any escalation.
"""

import hashlib
import json
import os
import tempfile
from dataclasses import dataclass
from typing import Any

from reeve_worker import values
from reeve_worker.calls import schemas
from reeve_worker.errors import ValueRefused
from reeve_worker.task import Task

Object = dict[str, Any]

KEY = "reeve.dev/conversation"
# The providers take tool names of at most 64 letters, digits, hyphens and underscores.
NAME_LENGTH = 64
# This leaves room in the plan, and in the next input, for the calls and their results.
INLINE_BYTES = 150 * 1024


def remember(task: Task, state: object) -> Object:
    """Return the member to add to a plan so that the next round can recall the state, which may be any JSON.

    It is kept in a file if the namespace has the file service, and otherwise in the plan itself.
    """
    # As text, since Kubernetes would sort the keys, and a prompt that changes is not read from the provider's cache.
    text = json.dumps(state, separators=(",", ":"))
    if task.files is None:
        if len(text) > INLINE_BYTES:
            advice = "an admin can lift this limit with reeve enable --files"
            raise ValueRefused(f"the conversation has outgrown {INLINE_BYTES // 1024} KiB; {advice}", "TooLarge")
        return {KEY: text}
    return {KEY: task.files().value_of(written(task.files().folder, "conversation.json", text))}


def written(folder: str, name: str, text: str) -> str:
    """Write the text to a new file of this name somewhere below the folder, and return its path."""
    os.makedirs(folder, exist_ok=True)
    with open(path := os.path.join(tempfile.mkdtemp(dir=folder), name), "w", encoding="utf-8") as file:
        file.write(text)
    return path


def recall(input: Object) -> Any:
    """Return the state that the last plan remembered, or None in the first round."""
    if hasattr(kept := input.get(KEY), "read_bytes"):
        kept = input[KEY].read_bytes()
    return None if kept is None else json.loads(kept)


def plain(data: Any, task: Task) -> Any:
    """Return the data with each `Path` as its file value again, which a model can pass on to a tool."""
    return json.loads(values.encode(data, "the planner's input", 2 * values.OUTPUT_BYTES, task.files))


@dataclass(frozen=True)
class Tool:
    """One of a supervisor's Workers, in the form that models' APIs take."""

    worker: str
    name: str
    description: str
    # The JSON Schema of the arguments, which is always that of an object.
    parameters: Object
    is_wrapped: bool

    @classmethod
    def of(cls, worker: str, description: str | None, schema: Object | None) -> "Tool":
        # No name in Kubernetes has an underscore, so two Workers never get one name.
        name = worker.replace(".", "__")
        if len(name) > NAME_LENGTH:
            name = f"{name[: NAME_LENGTH - 11]}___{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        parameters = {"type": "object", "properties": {}} | (schema or {})
        is_wrapped = schemas.needs_wrapping(parameters)
        return cls(
            worker, name, description or "", schemas.wrapped(schema or {}) if is_wrapped else parameters, is_wrapped
        )

    def input_of(self, arguments: Any) -> Any:
        """Return the Worker's input for the arguments that a model gave."""
        return arguments.get(schemas.WRAPPER) if self.is_wrapped and isinstance(arguments, dict) else arguments

    def call(self, arguments: Any) -> Object:
        """Return the entry of a plan's `calls` for the arguments that a model gave."""
        return {"worker": self.worker, "input": self.input_of(arguments)}


def tools(input: Object) -> dict[str, Tool]:
    """Return the supervisor's Workers, by the names under which to offer them to a model."""
    offered = (Tool.of(one["name"], one["description"], one["inputSchema"]) for one in input["workers"])
    return {tool.name: tool for tool in offered}


def results(input: Object) -> list[tuple[bool, str]]:
    """Return, for each call of the last plan, whether it failed and the text to tell the model."""
    return [_result(entry) for entry in input["history"] if "worker" in entry]


def _result(entry: Object) -> tuple[bool, str]:
    said = entry["error"] if "error" in entry else entry["output"]
    text = said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)
    note = "(reused: this call was made before, and did not run again) " if entry.get("reused") else ""
    if "correctedInput" in entry:
        note += f"(a reviewer corrected the input to {json.dumps(entry['correctedInput'], ensure_ascii=False)}) "
    return "error" in entry, note + text


def remarks(input: Object) -> list[str]:
    """Return a sentence for each time since the last plan that a person has let the supervisor go on."""
    return [
        f"A person was told: {entry['escalation']}\nThey let you go on"
        + (f", and said: {entry['comment']}" if entry["comment"] else ".")
        for entry in input["history"]
        if "escalation" in entry
    ]
