"""In the Delegate stage, a template step's Task follows a child Workflow, and passes cancel and suspend on to it.

The child is named after the work and owned by the parent Workflow, not by the Task. So the Task of a resumed step finds
the same child and resumes it, and the Task that compensates the step tells that child to undo itself.
"""

from reeve.api import limits, names
from reeve.api.data import INT64, Object
from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.stored import label_value
from reeve.api.text import clip
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.task_status import Helpers, TaskStatus
from reeve.api.v1alpha1.workflow import Workflow
from reeve.engine.controls import WHILE_SUSPENDED
from reeve.engine.decision import Patch
from reeve.engine.refusal import Verb
from reeve.engine.task_stages import refused_writes, transitions
from reeve.engine.task_stages.context import StageResult, TaskContext

INHERITED_ANNOTATIONS = (names.DEPTH, names.SCHEDULED_AT, names.UNBUDGETED, names.ITEM, names.TURN)


def follow(context: TaskContext, status: TaskStatus) -> StageResult:
    """Create or instruct the child Workflow, mirror its usage and reason, and end the Task when the child has ended."""
    observed, meta, child = context.observed, context.observed.task.metadata, context.observed.child
    if child is None:
        return _start(context, status)
    was_requested = _was_requested(context, child)
    if not (was_requested or status.workflow) and (
        context.spec.cancel or context.spec.suspend or not observed.is_on_record
    ):
        return _wait_or_cancel(context, status)
    usage = child.status.usage.at_least(status.usage) if names.COMPENSATES not in meta.annotations else status.usage
    # The usage is also recorded as the subtasks' share, because the meter already counts the child's own Tasks.
    status = status.but(workflow=child.metadata.name, usage=usage, helpers=Helpers(usage=usage))
    if (was_requested or context.spec.cancel) and child.is_at_rest:
        return StageResult(_ended(context, status.but(undoable=child.status.undoable), child))
    changes = _spec_changes(context, child)
    patches = (Patch(Kind.WORKFLOW, child.metadata, {"spec": changes}),) if changes else ()
    refusal = observed.refusal(Verb.CHANGE, Kind.WORKFLOW) if patches else None
    return StageResult(refused_writes.wait(_with_child_reason(status, child), refusal), patches=patches)


def _wait_or_cancel(context: TaskContext, status: TaskStatus) -> StageResult:
    if context.spec.cancel:
        return StageResult(transitions.cancelled(status))
    if context.spec.suspend:
        return StageResult(status.but(reason=Reason.SUSPENDED, message=WHILE_SUSPENDED))
    return StageResult(status.but(reason=None, message=None))


def _start(context: TaskContext, status: TaskStatus) -> StageResult:
    """Create the child Workflow, unless it existed and was deleted, or the Task may not start."""
    observed, meta = context.observed, context.observed.task.metadata
    compensates = names.COMPENSATES in meta.annotations
    if compensates and meta.number(names.RESUMES):  # a person has seen the failure below, and has resumed
        return StageResult(transitions.succeeded(status, None))
    if status.workflow or compensates:
        advice = "check what it had done, and undo that by hand"
        raise Fault(Reason.OUTCOME_UNKNOWN, f"its Workflow {meta.annotations[names.CHILD]} was deleted; {advice}")
    if meta.number(names.DEPTH) > limits.TEMPLATE_DEPTH:
        message = f"templates are nested over the limit of {limits.TEMPLATE_DEPTH} deep; does one call itself?"
        raise Fault(Reason.TOO_LARGE, message)
    if context.spec.cancel or context.spec.suspend or not observed.is_on_record:
        return _wait_or_cancel(context, status)
    observed.ancestry.require_room()
    if refusal := observed.refusal(Verb.CREATE, Kind.WORKFLOW):
        return StageResult(refused_writes.wait_to_start(context, status, refusal), creations=(_manifest(context),))
    return StageResult(status.but(reason=None, message=None), creations=(_manifest(context),))


def _run_request(context: TaskContext) -> tuple[str, int]:
    """Return the field and value of the counter in the child's spec that tells it to run, or to undo itself."""
    meta = context.observed.task.metadata
    if names.COMPENSATES in meta.annotations:
        return "undo", meta.number(names.RESUMES) + 1
    return "resumes", min(meta.number(names.RUN) + int(meta.annotations[names.RESUMES]), INT64.stop - 1)


def _was_requested(context: TaskContext, child: Workflow) -> bool:
    """True if the child's spec already holds this Task's request to run or to undo."""
    counter, count = _run_request(context)
    return bool((getattr(child.spec, counter) or 0) >= count)


def _spec_changes(context: TaskContext, child: Workflow) -> Object:
    counter, count = _run_request(context)
    desired: Object = {"suspend": bool(context.spec.suspend)}
    if context.spec.cancel:
        desired = {"cancel": True}
    elif not _was_requested(context, child):
        desired |= {"undo": 0, counter: count, "cancel": counter == "undo"}
    return {field: value for field, value in desired.items() if (getattr(child.spec, field) or False) != value}


def _child_message(child: Workflow) -> str:
    return clip(f"Workflow {child.metadata.name}: {child.status.message}")


def _with_child_reason(status: TaskStatus, child: Workflow) -> TaskStatus:
    child_status = child.status
    others_go_on = child_status.reason == Reason.AWAITING_APPROVAL and child_status.phase is not Phase.WAITING
    if child_status.phase.ended or child_status.reason is None or others_go_on:
        return status.but(reason=None, message=None)
    return status.but(reason=child_status.reason, message=_child_message(child))


def _ended(context: TaskContext, status: TaskStatus, child: Workflow) -> TaskStatus:
    child_status = child.status
    if names.COMPENSATES in context.observed.task.metadata.annotations:
        if child_status.undoable:
            return transitions.ended(status, Reason.COMPENSATION_FAILED, _child_message(child))
        return transitions.succeeded(status, None)
    if child_status.phase is Phase.SUCCEEDED:
        return transitions.succeeded(status, child_status.output)
    if context.spec.cancel:
        return transitions.cancelled(status)
    if child_status.reason == Reason.STEP_FAILED and any(
        step.reason == Reason.BUDGET_EXCEEDED for step in child_status.steps
    ):
        return transitions.ended(status, Reason.BUDGET_EXCEEDED, _child_message(child))
    # The parent would take CheckpointLost to be about a Task of its own.
    reason = Reason.STEP_FAILED if child_status.reason == Reason.CHECKPOINT_LOST else child_status.reason
    return transitions.ended(status, reason, _child_message(child))


def _manifest(context: TaskContext) -> Object:
    meta, template = context.observed.task.metadata, context.spec.template or ""
    parent = {"name": meta.owner_name, "uid": meta.owner_uid, "controller": True}
    metadata = {
        "name": meta.annotations[names.CHILD],
        "namespace": meta.namespace,
        "labels": {**meta.labels, names.TEMPLATE: label_value(template)},
        "annotations": {key: meta.annotations[key] for key in INHERITED_ANNOTATIONS if key in meta.annotations},
        "ownerReferences": [Kind.WORKFLOW.header() | parent],
    }
    given = {} if context.spec.input_value is None else {"input": context.spec.input_value}
    spec = {"template": template, "resumes": _run_request(context)[1]} | given
    return {**Kind.WORKFLOW.header(), "metadata": metadata, "spec": spec}
