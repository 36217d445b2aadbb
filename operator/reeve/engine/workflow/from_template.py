"""Resolves `spec.template`, with which a Workflow takes its spec from a WorkflowTemplate.

The template's spec is copied into `status.template` when the Workflow starts, and again when it is resumed. In between
the Workflow uses that copy, so editing a template does not change the Workflows that are running.
"""

from datetime import datetime, timedelta

from pydantic import ValidationError

from reeve.api.data import Payload
from reeve.api.fault import Fault
from reeve.api.limits import MIB
from reeve.api.text import quote
from reeve.api.v1alpha1.budget import Budget
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.workflow import Blueprint, Workflow, WorkflowSpec
from reeve.api.v1alpha1.workflow_status import KeptTemplate, WorkflowStatus
from reeve.api.v1alpha1.workflow_template import WorkflowTemplate
from reeve.engine.sized_cache import SizedCache

# How long a new Workflow waits for a missing template, since GitOps tools apply objects in any order.
MISSING_TEMPLATE_TIMEOUT = timedelta(minutes=10)
# Parsed copies of templates. The many children of a template step all have the same copy.
BLUEPRINTS = SizedCache(16 * MIB)


def with_defaults(defaults: Payload | None, given: Payload | None) -> Payload | None:
    """Return the given input on top of the defaults. Two objects are merged, at the top level only."""
    if defaults and given and isinstance(defaults.value, dict) and isinstance(given.value, dict):
        return Payload.of(defaults.value | given.value)
    return given or defaults


def _blueprint(written: Payload) -> Blueprint:
    return BLUEPRINTS.get(written, None, lambda: Blueprint.model_validate(written.value))


def is_copy_readable(workflow: Workflow) -> bool:
    """False if the Workflow's copy of its template has fields that this version does not know."""
    try:
        return workflow.status.template is None or _blueprint(workflow.status.template.spec) is not None
    except ValidationError:
        return False


def spec_of(workflow: Workflow) -> WorkflowSpec:
    """Return the Workflow's effective spec: its own fields, on top of those of its copy of the template."""
    own, kept = workflow.spec, workflow.status.template
    if kept is None or kept.name != own.template:
        return own
    blueprint = _blueprint(kept.spec)
    inherited = {name: value for name, value in blueprint if getattr(own, name) is None}
    # A child Workflow is deleted with its parent and no sooner, because the parent may yet have to undo it.
    inherited |= {"retention": None} if workflow.metadata.workflow_uid else {}
    return own.but(**inherited | {"input": with_defaults(blueprint.input, own.input)})


def budget_of(workflow: Workflow) -> Budget | None:
    """Return the Workflow's own budget, or else the budget in its copy of the template."""
    kept = workflow.status.template
    return workflow.spec.budget or (_blueprint(kept.spec).budget if kept else None)


def timeout_of(workflow: Workflow) -> str | None:
    """Return the Workflow's own timeout, or else the timeout in its copy of the template."""
    kept = workflow.status.template
    return workflow.spec.timeout or (_blueprint(kept.spec).timeout if kept else None)


def looks_ahead(workflow: Workflow) -> bool:
    """False if the Workflow has `lookahead: false`, or else its copy of the template has."""
    own, kept = workflow.spec.lookahead, workflow.status.template
    return (_blueprint(kept.spec).lookahead if own is None and kept else own) is not False


def is_template_missing(workflow: Workflow) -> bool:
    """True if `spec.template` names a template of which the Workflow has no copy yet."""
    kept = workflow.status.template
    return not workflow.problem and workflow.spec.template not in (None, kept and kept.name)


def with_template(workflow: Workflow, template: WorkflowTemplate | None) -> Workflow:
    """Return the Workflow with its effective spec, after copying `template` into its status if a copy is due."""
    spec, status = workflow.spec, workflow.status
    if workflow.problem:
        return workflow
    if spec.template is None:
        return workflow.but(status=status.but(template=None)) if status.template else workflow
    is_edited = status.observed_generation != workflow.metadata.generation
    # A cancelled child Workflow is resumed when its parent raises `undo` to retry a failed compensation.
    is_resumed = (spec.undo or 0) > (status.undone or 1) if spec.cancel else (spec.resumes or 0) > status.resumes
    starts_again = is_edited and (status.accepted_generation is None or is_resumed)
    needs_copy = not (workflow.is_at_rest or status.closed_at) and (is_template_missing(workflow) or starts_again)
    if needs_copy and template and not template.problem:
        written = template.spec.model_dump(mode="json", exclude={"schedules"}, exclude_none=True)
        kept = KeptTemplate(name=spec.template, spec=Payload.of(written))
        workflow = workflow.but(status=status.but(template=kept))
    return workflow.but(spec=spec_of(workflow))


def waiting(
    workflow: Workflow, template: WorkflowTemplate | None, status: WorkflowStatus, now: datetime
) -> tuple[WorkflowStatus, datetime | None]:
    """Return the status of a Workflow whose template is missing, and the time when it gives up, if there is one.

    Raises Fault if the template is invalid, or the Workflow has given up or been cancelled.
    """
    name = f"WorkflowTemplate {quote(workflow.spec.template or '')}"
    if workflow.is_at_rest:
        raise Fault(status.reason or "", status.message or "")
    if template:
        raise Fault(Reason.INVALID_SPEC, f"{name}: {template.problem}")
    # Only a Workflow that has never run gives up, since it has nothing to lose.
    deadline = (status.started_at or now) + MISSING_TEMPLATE_TIMEOUT if status.accepted_generation is None else None
    not_found = f"{name}: not found in namespace {workflow.metadata.namespace}"
    if workflow.spec.cancel or (deadline and now >= deadline):
        raise Fault(Reason.TEMPLATE_NOT_FOUND, f"{not_found}; apply it and raise spec.resumes, or correct the name")
    message = f"{not_found}; waiting for it to be applied"
    return status.but(phase=Phase.PENDING, reason=Reason.TEMPLATE_NOT_FOUND, message=message), deadline
