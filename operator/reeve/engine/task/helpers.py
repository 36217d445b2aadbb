"""The Tasks that a Task makes: validators, notifiers, planners and calls. Each runs under its own Worker's rules."""

from collections.abc import Iterable
from enum import StrEnum

from reeve.api import names
from reeve.api.data import Object, digest
from reeve.api.kinds import Kind
from reeve.api.status import Phase, Reason
from reeve.api.task import Task
from reeve.api.task_status import Helpers, TaskStatus
from reeve.api.text import clip
from reeve.engine import ranges
from reeve.engine.task.context import Context, work_key


class Role(StrEnum):
    VALIDATOR = "validator"
    NOTIFIER = "notifier"
    PLANNER = "planner"
    CALL = "call"


def is_notifier(task: Task) -> bool:
    return task.metadata.annotations.get(names.ROLE) == Role.NOTIFIER


def tracked(context: Context, status: TaskStatus) -> TaskStatus:
    """Notes which exist, so that none is made twice, and adds what they have spent."""
    seen, before = context.seen, status.helpers or Helpers()
    if not (seen.helpers or status.helpers):
        return status
    created, notified = ranges.parse(before.created), before.notified
    for helper in seen.helpers:
        number = helper.metadata.number(names.ITEM)
        if is_notifier(helper):
            notified = max(notified, number)
        else:
            created.add(number)
    usage = seen.spent_below.at_least(before.usage)
    helpers = Helpers(created=ranges.text(created), notified=notified, usage=usage)
    return status.but(helpers=helpers, usage=status.usage + (usage - before.usage))


def is_on_record(helper: Task, status: TaskStatus) -> bool:
    known, number = status.helpers or Helpers(), helper.metadata.number(names.ITEM)
    return number <= known.notified if is_notifier(helper) else ranges.holds(known.created, number)


def find(context: Context, role: Role, number: int) -> Task | None:
    meta = context.seen.task.metadata
    return context.helpers_by_name.get(names.helper_name(meta.name, meta.uid, role, number))


def was_deleted(context: Context, status: TaskStatus, number: int) -> bool:
    """For one that `find` did not find."""
    if status.helpers and ranges.holds(status.helpers.created, number):
        context.seen.confirm(Kind.TASK)
        return True
    return False


def unfinished(context: Context) -> list[Task]:
    """A notifier is left to deliver its message, unless the Task is cancelled."""
    running = (helper for helper in context.seen.helpers if not helper.status.phase.ended)
    return [helper for helper in running if context.spec.cancel or not is_notifier(helper)]


def waiting_on(context: Context, status: TaskStatus, helpers: Iterable[Task]) -> TaskStatus:
    """Says why, if none of them is getting on."""
    running = [helper for helper in helpers if not helper.status.phase.ended]
    if refusal := context.seen.refusal:
        return status.but(reason=refusal.reason, message=clip(f"cannot create a Task: {refusal.message}"))
    if not running or not all(helper.status.reason for helper in running):
        return status.but(reason=None, message=None)
    first = min(running, key=lambda helper: (helper.status.phase is not Phase.WAITING, helper.metadata.name))
    return status.but(reason=first.status.reason, message=clip(f"Task {first.metadata.name}: {first.status.message}"))


def passed_up(helper: Task, otherwise: Reason | None = None) -> str:
    """The reason to fail with, for a helper that failed."""
    reason = helper.status.reason or ""
    if reason == Reason.BUDGET_EXCEEDED:
        return reason
    return otherwise or (Reason.DISRUPTED if reason == Reason.CANCELLED else reason)


def manifest(context: Context, role: Role, number: int, spec: Object) -> Object:
    meta = context.seen.task.metadata
    labels = {key: meta.labels[key] for key in (names.WORKFLOW, names.STEP) if meta.maker_uid and key in meta.labels}
    annotations = {
        names.ROLE: role.value,
        names.ITEM: str(number),
        # With the input, since a resumed planner may ask for something else in the same place.
        names.WORK: digest(work_key(context.seen.task), role, number, spec["worker"], spec["input"]),
        names.WORKERS_FROM: meta.name,
    }
    return {
        **Kind.TASK.header(),
        "metadata": {
            "name": names.helper_name(meta.name, meta.uid, role, number),
            "namespace": meta.namespace,
            "labels": labels
            | {names.TASK: names.label_value(meta.name), names.PARENT_UID: meta.uid, names.ROOT_UID: meta.root_uid},
            "annotations": annotations,
            "ownerReferences": meta.as_owner(Kind.TASK),
        },
        "spec": spec | ({"suspend": True} if context.spec.suspend else {}),
    }
