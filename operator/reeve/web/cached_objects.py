"""Defines the small forms in which the cache holds Workflows and Tasks, of which there may be tens of thousands."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from reeve.api import files
from reeve.api.data import Object, Payload
from reeve.api.kubernetes.meta import Meta, parse_time
from reeve.api.schema.base import Model
from reeve.api.v1alpha1.status import Usage
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow import Workflow
from reeve.client.workflows import without_managed_fields
from reeve.web.settings import CACHED_DATA_BYTES

M = TypeVar("M", bound=Model)


class CachedRun:
    """What a list shows of a Workflow. The rest is parsed when a page first needs it."""

    def __init__(self, body: Object) -> None:
        status = body.get("status") or {}
        self.metadata = Meta.parse(body)
        self.template: str | None = (body.get("spec") or {}).get("template")
        self.phase: str = status.get("phase", "Pending")
        self.reason: str | None = status.get("reason")
        self.started_at: datetime | None = parse_time(status.get("startedAt"))
        self.finished_at: datetime | None = parse_time(status.get("finishedAt"))
        self.usage = Usage.model_validate(status.get("usage") or {})
        # How many steps have ended, like 3/5.
        self.progress: str = status.get("progress", "").partition(" ")[0]
        self._body = Payload.of(without_managed_fields(body))

    @cached_property
    def workflow(self) -> Workflow:
        return Workflow.parse(self._body.value)


@dataclass(frozen=True, slots=True)
class CachedTask:
    task: Task
    # False if some of the Task's data was left out.
    is_whole: bool

    @property
    def metadata(self) -> Meta:
        return self.task.metadata


class TaskParser:
    """Parses Tasks without their large data. The items of a fan-out arrive together, and share one program."""

    def __init__(self) -> None:
        self._last: dict[str, Any] = {}

    def __call__(self, body: Object) -> CachedTask:
        task = Task.parse(body)
        spec = _without_large(task.spec, "input", "scope", "checkpoint")
        status = _without_large(task.status, "output", "checkpoint")
        is_whole = spec is task.spec and status is task.status
        return CachedTask(task.but(spec=self._sharing(spec, "run"), status=self._sharing(status, "workers")), is_whole)

    def _sharing(self, model: M, field: str) -> M:
        value = getattr(model, field)
        if value and value == self._last.get(field):
            return model.but(**{field: self._last[field]})
        self._last[field] = value or self._last.get(field)
        return model


def _without_large(model: M, *fields: str) -> M:
    """Return the model without those fields that are large. Data with files stays, since a step's row counts them."""
    large = [
        field
        for field in fields
        if (data := getattr(model, field)) and data.size > CACHED_DATA_BYTES and not files.holds_file_value(data)
    ]
    return model.but(**dict.fromkeys(large)) if large else model
