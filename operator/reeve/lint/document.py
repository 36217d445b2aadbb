"""A document that was read from a file, and what can be said about a place in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple

from reeve.api.data import Path
from reeve.api.names import GROUP
from reeve.api.text import printable

OWN_KINDS = ("Workflow", "WorkflowTemplate", "Worker", "Task")
Severity = Literal["error", "warning"]


class Place(NamedTuple):
    line: int
    column: int
    # A value that is not a string, as it was written.
    written: str | None = None


@dataclass(frozen=True, order=True)
class Finding:
    file: str
    line: int
    column: int
    severity: Severity
    message: str

    def __str__(self) -> str:
        return printable(f"{self.file}:{self.line}:{self.column}: {self.severity}: {self.message}")


class Unreadable(Exception):
    def __init__(self, finding: Finding) -> None:
        super().__init__(str(finding))
        self.finding = finding


@dataclass(frozen=True)
class Document:
    file: str
    body: Any
    places: Mapping[Path, Place] = field(default_factory=dict)
    # What YAML reads otherwise than its author may think.
    traps: tuple[tuple[Path, Place, str], ...] = ()

    @property
    def is_reeves(self) -> bool:
        """Or is meant to be: other projects have a Workflow and a Task too, but not in a group like Reeve's."""
        if not isinstance(self.body, dict):
            return False
        group = str(self.body.get("apiVersion") or "").rpartition("/")[0].lower()
        is_near = not group or SequenceMatcher(None, group, GROUP).ratio() > 0.7 or group.startswith("reeve.")
        return (
            group == GROUP or self.body.get("apiVersion") == GROUP or (is_near and self.body.get("kind") in OWN_KINDS)
        )

    def finding(self, path: Path, message: str, severity: Severity = "error") -> Finding:
        """At the place, or the nearest one above it that was written."""
        known = (self.places[path[:depth]] for depth in range(len(path), -1, -1) if path[:depth] in self.places)
        place = next(known, Place(1, 1))
        return Finding(self.file, place.line, place.column, severity, message)

    def part(self, *path: str | int) -> "Document":
        body, depth = self.body, len(path)
        for key in path:
            body = body[key]
        places = {below[depth:]: place for below, place in self.places.items() if below[:depth] == path}
        traps = tuple((below[depth:], place, said) for below, place, said in self.traps if below[:depth] == path)
        return Document(self.file, body, places, traps)
