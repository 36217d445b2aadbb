"""Checks and applies the corrections that reviewers make to a Task's input.

`spec.input` cannot change, so a correction is kept in `status.correction`, and `TaskContext.of` lays it over the
input that the stages see. A corrected Task goes back to Claim, so that every check and key uses the new input.
"""

from collections.abc import Sequence
from typing import Any

from reeve.api import files, limits
from reeve.api.data import BadData, Object, Payload, checked, encode, value_of
from reeve.api.fault import Fault
from reeve.api.text import clip, printable, quote, suggestion
from reeve.api.v1alpha1.correction import Correction
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task_status import Review, Stage, TaskStatus
from reeve.api.v1alpha1.worker import WorkerSpec
from reeve.engine.task_stages import decision_log
from reeve.engine.task_stages.context import TaskContext
from reeve.expressions.evaluator import Evaluator

MOST_BYTES = 32 * 1024


def changes(review: Review, values: Object) -> Object:
    """Return those of the values that differ from what the request shows."""
    shown = value_of(review.input)
    return _differing(values, shown if isinstance(shown, dict) else {})


def _differing(values: Object, original: Object) -> Object:
    return {key: new for key, new in values.items() if key not in original or encode(original[key]) != encode(new)}


def why_refused(review: Review, changed: Object, worker: WorkerSpec | None, evaluator: Evaluator) -> str | None:
    """Return why the request's input may not be changed in this way, or None if it may."""
    editable, shown = review.editable or (), value_of(review.input)
    if field := next((quote(key) + suggestion(key, editable) for key in changed if key not in editable), None):
        allowed = f"only {', '.join(map(quote, editable))}" if editable else "no field"
        return f"{allowed} can be corrected in this request, and not {field}"
    if not isinstance(shown, dict):
        return "the input is not an object, so it has no field to correct"
    try:
        if (size := Payload.of(checked(changed, "input")).size) > MOST_BYTES:
            return f"the correction is {limits.size_text(size)}, over the limit of {limits.size_text(MOST_BYTES)}"
        given = {value for _, value in files.find(shown)}
        if any(value not in given for _, value in files.find(shown | changed, "input")):
            return "a correction may add no file; use only those that the input has"
        schema = worker.input_schema if worker else None
        evaluator.validate(schema, Payload.of(shown | changed), "input", Reason.INVALID_INPUT)
    except (BadData, Fault) as error:
        return error.message if isinstance(error, Fault) else str(error)
    return None


def describe(before: Object, changed: Object) -> list[str]:
    """Return a phrase for each changed field, like `amount: 900 → 500`."""

    def short(value: Any) -> str:
        return clip(encode(value), 200)

    return [
        printable(f"{key}: {short(before[key]) if key in before else 'unset'} → {short(value)}")
        for key, value in sorted(changed.items())
    ]


def applied(context: TaskContext, status: TaskStatus, changed: Object, by: Sequence[str], about: str) -> TaskStatus:
    """Return the status of a Task that starts again with these changes, on top of any earlier correction.

    The checkpoint is dropped, and so is every approval, because they were for another input.
    """
    earlier, reasons = status.correction, describe(context.spec.input_value, changed)
    values = _differing((earlier.values.value if earlier else {}) | changed, context.asked_input)
    people = tuple(dict.fromkeys((*(earlier.by if earlier else ()), *by)))
    status = decision_log.record(
        context, status, "Correction", "Corrected", by=", ".join(by), about=about, reasons=reasons
    )
    correction = Correction(values=Payload.of(values), by=people) if values else None
    return status.but(correction=correction, approved=None, checkpoint=None, stage=Stage.CLAIM, since=None)
