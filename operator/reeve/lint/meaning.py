"""This module makes the checks that the operator makes before it runs anything, by calling the engine's own code."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from reeve.api import signals
from reeve.api.data import BadData, Object, Path
from reeve.api.fault import Fault
from reeve.api.v1alpha1.resource import Resource
from reeve.api.v1alpha1.signal import Signal
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.trigger import Trigger
from reeve.api.v1alpha1.worker import Worker
from reeve.api.v1alpha1.workflow import Workflow
from reeve.api.v1alpha1.workflow_template import WorkflowTemplate
from reeve.engine import trigger
from reeve.engine.checks import check_worker
from reeve.engine.task.spec_check import check_task
from reeve.engine.workflow.graph import graph_of
from reeve.engine.workflow_template import reconcile as template
from reeve.expressions.evaluator import Evaluator
from reeve.lint.structure import BY_KIND, Problem
from reeve.lint.yaml_reader import QUOTE_IT

LISTED = re.compile(r'(step|schedule) "([-a-z0-9]+)": ')
FIELD = re.compile(r'(?:^|\.)([A-Za-z_]\w*)|\[([0-9]+)\]|\[("(?:[^"\\]|\\.)*")\]')


def with_stand_in(body: Object, path: Path) -> Object | None:
    """Return the body with the step or schedule at the path replaced by a valid placeholder.

    The engine stops at its first error, so this lets the other entries be checked too. Return None if the path is in no
    step or schedule, or if that entry has already been replaced.
    """
    match path:
        case ("spec", "steps" | "finally" | "schedules" as section, int(index), *_):
            entries = list(body["spec"][section])
            written = entries[index] if isinstance(entries[index], dict) else {}
            harmless = (
                {"cron": "@daily", "input": written.get("input")}
                if section == "schedules"
                # A callback() for the step must stay valid.
                else {"wait": {"signal": {}}, "optional": True}
                if "wait" in written
                else {"worker": "any", "optional": True}
            )
            stand_in = {"name": written.get("name")} | harmless
            if entries[index] != stand_in:
                entries[index] = stand_in
                return body | {"spec": body["spec"] | {section: entries}}
    return None


def problems(body: Object, now: datetime, evaluator: Evaluator) -> Iterator[Problem]:
    """Yield the engine's errors, at most one for each step or schedule. Each message already names its field."""
    while not (parsed := BY_KIND[body["kind"]].model.parse(body | {"metadata": {"name": "a"}, "status": {}})).problem:
        try:
            return _check(parsed, now, evaluator)
        except Fault as fault:
            path = place_of(fault.message, body["spec"])
            yield path, fault.message + (f". Or {QUOTE_IT}" if "<% is never closed" in fault.message else "")
        if (mended := with_stand_in(body, path)) is None:
            return None
        body = mended
    return None


def _check(parsed: Resource, now: datetime, evaluator: Evaluator) -> None:
    if isinstance(parsed, Workflow):
        graph_of(parsed, evaluator)
    elif isinstance(parsed, WorkflowTemplate):
        template.check(parsed, now, evaluator)
    elif isinstance(parsed, Worker):
        check_worker(parsed.spec, evaluator)
    elif isinstance(parsed, Task):
        check_task(parsed, evaluator)
    elif isinstance(parsed, Trigger):
        trigger.check(parsed.spec, evaluator)
    elif isinstance(parsed, Signal):
        try:
            signals.check_data(parsed.spec.data_value, "data")
        except BadData as error:
            raise Fault(Reason.INVALID_SPEC, str(error)) from None


def place_of(message: str, spec: Object) -> Path:
    """Return the path that an engine message starts with, as in `step "draft": compensate: input.text: …`."""
    path: list[str | int] = ["spec"]
    if named := LISTED.match(message):
        sections = ("steps", "finally") if named[1] == "step" else ("schedules",)
        entries = ((section, at, one) for section in sections for at, one in enumerate(spec.get(section, ())))
        path += next(((section, at) for section, at, one in entries if one["name"] == named[2]), ())
        message = message[named.end() :]
    if message.startswith("compensate: "):
        path.append("compensate")
    message, at = message.removeprefix("compensate: ").removeprefix("spec."), 0
    while part := FIELD.match(message, at):
        key: Any = part[1] or (int(part[2]) if part[2] else json.loads(part[3].replace("\\x", "\\u00"), strict=False))
        path.append(key)
        at = part.end()
    return tuple(path)
