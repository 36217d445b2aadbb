"""Builds the snapshot that each kind's decision is given.

Nothing here awaits, so the cache cannot change while a snapshot is being read from it.
"""

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.signals import belongs_to
from reeve.api.v1alpha1.idempotency_record import IdempotencyRecord
from reeve.api.v1alpha1.signal import Signal
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow import Workflow
from reeve.api.v1alpha1.workflow_template import WorkflowTemplate
from reeve.controller.cache.indexes import ABOUT, ACTIVE_IN, BUILDING, OF_PARENT
from reeve.controller.namespace import ServedNamespace
from reeve.engine import children
from reeve.engine.file_service import FileFacts
from reeve.engine.idempotency_record import RecordSnapshot
from reeve.engine.kinds import workers_of_task
from reeve.engine.restore import hold
from reeve.engine.signal import SignalSnapshot
from reeve.engine.task_stages import subtasks
from reeve.engine.task_stages.context import Continued, TaskSnapshot
from reeve.engine.workflow.context import WorkflowSnapshot
from reeve.engine.workflow.steps import item_status
from reeve.engine.workflow_template import reconcile as schedules


def of_workflow(namespace: ServedNamespace, workflow: Workflow, read_live: frozenset[Kind]) -> WorkflowSnapshot:
    """Return the Workflow's snapshot. `read_live` names the kinds just listed from the API server."""
    cache, uid = namespace.cache, workflow.metadata.uid
    owner = cache.by_uid(Kind.TEMPLATE, workflow.metadata.owner_uid)
    return WorkflowSnapshot(
        workflow,
        template=cache.get(Kind.TEMPLATE, workflow.spec.template or ""),
        children=tuple(one for one in cache.find(Kind.WORKFLOW, OF_PARENT, uid) if one.metadata.workflow_uid),
        is_on_record=owner is None or schedules.is_on_record(workflow.metadata, owner),
        tasks=cache.find(Kind.TASK, OF_PARENT, uid),
        is_too_large=namespace.too_large.get(uid) == workflow.metadata.generation,
        deleted_tasks=cache.deleted_children(Kind.TASK, uid),
        jobs=cache.find(Kind.JOB, ACTIVE_IN, uid),
        pods=cache.find(Kind.POD, ACTIVE_IN, uid),
        lingering=namespace.lingering_below(uid),
        workers=namespace.worker_specs,
        signals=_signals_of(namespace, workflow),
        spent_below=namespace.meter.below(uid),
        ancestry=namespace.ancestry_of(workflow),
        admission=namespace.run_queues.request(workflow),
        read_live=read_live,
        refusals=namespace.refusals(uid),
    )


def of_task(
    namespace: ServedNamespace, task: Task, read_live: frozenset[Kind], warning: str | None, files: FileFacts
) -> TaskSnapshot:
    """Return the Task's snapshot, after asking the admitter whether its next attempt may start."""
    cache, meta, worker_key = namespace.cache, task.metadata, task.status.worker_key
    workers = {name: worker for name in workers_of_task(task) if (worker := cache.get(Kind.WORKER, name))}
    sibling = cache.get(Kind.TASK, meta.annotations.get(names.WORKERS_FROM, ""))
    is_related = (
        sibling
        and meta.reeve_owner_uid
        and meta.reeve_owner_uid in (sibling.metadata.reeve_owner_uid, sibling.metadata.uid)
    )
    jobs, pods, reports = (cache.find(kind, OF_PARENT, meta.uid) for kind in (Kind.JOB, Kind.POD, Kind.TASK_REPORT))
    for claimed in namespace.standbys.claimed_by(task):
        jobs, reports = (*jobs, *filter(None, [claimed.job])), (*reports, *filter(None, [claimed.report]))
        pods += claimed.pods
    is_unscheduled = Kind.POD in read_live and any(not pod.scheduled for pod in pods)
    child = cache.get(Kind.WORKFLOW, meta.annotations.get(names.CHILD, ""))
    waits_in = cache.by_uid(Kind.WORKFLOW, meta.workflow_uid) if task.spec.wait else None
    return TaskSnapshot(
        task,
        signals=tuple(one for one in _signals_of(namespace, waits_in) if one.spec.step == children.step_of(task)),
        can_read_signals=Kind.SIGNAL not in namespace.unreadable,
        child=child if child and child.metadata.workflow_uid == meta.workflow_uid else None,
        workers=workers,
        grants=namespace.grants,
        sibling=sibling if is_related else None,
        tasks_of_run=namespace.of_run(Kind.TASK, meta.root_uid) if is_unscheduled else (),
        jobs=jobs,
        pods=pods,
        accounts=cache.find(Kind.SERVICE_ACCOUNT, OF_PARENT, meta.uid),
        reports=reports,
        standbys=namespace.standbys.offered_to(task, workers.values()),
        gone_jobs=cache.deleted_children(Kind.JOB, meta.uid),
        gone_pods=cache.deleted_children(Kind.POD, meta.uid),
        is_on_record=namespace.has_started(task) or _is_on_record(namespace, task),
        is_too_large=meta.uid in namespace.too_large,
        permit=namespace.admitter.request(task),
        subtasks=cache.find(Kind.TASK, OF_PARENT, meta.uid),
        continued=tuple(
            Continued(one, cache.find(Kind.TASK, OF_PARENT, one.metadata.uid)) for one in cache.continued_by(task)
        ),
        builders=cache.find(Kind.TASK, BUILDING, ""),
        approvals=cache.find(Kind.APPROVAL, ABOUT, meta.name),
        record=cache.get(Kind.IDEMPOTENCY_RECORD, task.status.key.record) if task.status.key else None,
        worker_record=cache.get(Kind.IDEMPOTENCY_RECORD, worker_key.record) if worker_key else None,
        spent_below=namespace.meter.below(meta.uid),
        ancestry=namespace.ancestry_of(task),
        files=files,
        warning=warning,
        warning_error=namespace.warnings.error,
        read_live=read_live,
        refusals=namespace.refusals(meta.uid),
    )


def _signals_of(namespace: ServedNamespace, workflow: Workflow | None) -> tuple[Signal, ...]:
    """Return the Signals that were sent to the Workflow, the oldest first."""
    if workflow is None:
        return ()
    found = (
        one for one in namespace.cache.find(Kind.SIGNAL, ABOUT, workflow.metadata.name) if belongs_to(one, workflow)
    )
    return tuple(sorted(found, key=lambda one: (one.metadata.created_at, one.metadata.version)))


def of_signal(namespace: ServedNamespace, signal: Signal, read_live: frozenset[Kind]) -> SignalSnapshot:
    workflow = None if signal.problem else namespace.cache.get(Kind.WORKFLOW, signal.spec.workflow)
    return SignalSnapshot(signal, workflow, read_live=read_live)


def _is_on_record(namespace: ServedNamespace, task: Task) -> bool:
    """True if the Task has no owner in the cache, or its owner's status already records it."""
    owner = next(namespace.meter.owners(task), None)
    if isinstance(owner, Workflow):
        return item_status.is_on_record(task, owner.status)
    return owner is None or subtasks.is_on_record(task, owner.status)


def of_template(namespace: ServedNamespace, template: WorkflowTemplate) -> schedules.TemplateSnapshot:
    """Return the template's snapshot, with the Workflows that it owns."""
    uid = template.metadata.uid
    workflows = namespace.cache.find(Kind.WORKFLOW, OF_PARENT, uid)
    return schedules.TemplateSnapshot(template, workflows, refusals=namespace.refusals(uid))


def of_record(namespace: ServedNamespace, record: IdempotencyRecord) -> RecordSnapshot:
    """Return the record's snapshot, with the Task that holds the key and that Task's Jobs and pods."""
    cache, uid = namespace.cache, record.spec.holder.uid if record.spec.holder else ""
    jobs, pods = (cache.find(kind, OF_PARENT, uid) for kind in (Kind.JOB, Kind.POD))
    return RecordSnapshot(record, cache.by_uid(Kind.TASK, uid), jobs, pods)


def of_hold(namespace: ServedNamespace, run: Workflow | Task) -> hold.HoldSnapshot | None:
    """Return the snapshot for the hold of a restored Workflow or Task, or None if no hold applies to it."""
    cache = namespace.cache
    has_tasks = cache.count(Kind.TASK, OF_PARENT, run.metadata.uid) > 0
    if not hold.applies(run, has_tasks=has_tasks):
        return None
    workers, templates = ({one.metadata.name: one for one in cache.all(kind)} for kind in (Kind.WORKER, Kind.TEMPLATE))
    return hold.HoldSnapshot(run, has_tasks, workers, templates)
