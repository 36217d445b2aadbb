"""Builds a standby pod's objects, and the patches with which a Task takes them over. See `api/standby.py`."""

from dataclasses import replace
from datetime import timedelta

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.standby import LIFETIMES, Handover, StandbyLaunch, is_unassigned
from reeve.api.v1alpha1.task_report import Assignment, ReportSpec
from reeve.sandbox import access, identity
from reeve.sandbox import job as cold
from reeve.sandbox.settings import SandboxSettings

# With no operator to remove it, a pod ends by itself this long after its lifetime.
GIVES_UP_AFTER = timedelta(minutes=1)


def _marked(body: Object, standby: StandbyLaunch) -> Object:
    body["metadata"]["labels"] |= {names.STANDBY: standby.shape}
    return body


def report(standby: StandbyLaunch) -> Object:
    owner = standby.owner.as_owner(standby.owner_kind)
    return _marked(identity.manifest(Kind.TASK_REPORT, standby.launch, owner), standby) | {"spec": {}}


def service_account(standby: StandbyLaunch, report: Meta) -> Object:
    """Return the ServiceAccount. The report owns it, so that handing the report to a Task hands this over too."""
    account = _marked(identity.service_account(standby.launch), standby)
    account["metadata"]["ownerReferences"] = report.as_owner(Kind.TASK_REPORT)
    return account


def job(standby: StandbyLaunch, settings: SandboxSettings) -> Object:
    """Return the Job. Its container waits, writes the files that it is sent, and then runs the program's command."""
    python, option, *program = standby.launch.command
    patience = (LIFETIMES[standby.owner_kind] + GIVES_UP_AFTER).total_seconds()
    command = (python, option, "reeve_worker.standby", f"{patience:g}", *program)
    body = _marked(cold.job(replace(standby.launch, command=command), replace(settings, traces=False)), standby)
    body["metadata"]["ownerReferences"] = standby.owner.as_owner(standby.owner_kind)
    pod = _marked(body["spec"]["template"], standby)["spec"]
    pod["volumes"][0] = {"name": pod["volumes"][0]["name"], "emptyDir": {"medium": "Memory"}}
    del pod["containers"][0]["volumeMounts"][0]["readOnly"]
    return body


def handover_patches(handover: Handover, settings: SandboxSettings) -> list[tuple[Kind, Meta, Object]]:
    """Return the patches that are still to be made, in their order. The last one starts the work."""
    launch = handover.launch
    labels = {"labels": identity.labels(launch)}
    owned = labels | {"ownerReferences": launch.task.as_owner(Kind.TASK)}
    # The pod comes first, since its labels make it count towards limits even if the Task is deleted.
    patches = [(Kind.POD, handover.pod, {"metadata": labels})] if is_unassigned(handover.pod) else []
    if not launch.may_start:
        return patches
    # As in a cold pod, no input stands in for a variable that the Worker sets.
    own = {*(launch.worker.run.env or ()), *(variable["name"] for variable in access.variables(launch.worker))}
    variables = {name: value for name, value in cold.attempt_variables(launch, settings).items() if name not in own}
    assignment = Assignment(pod=handover.pod.name, at=handover.at, files=dict(launch.files), variables=variables)
    spec = ReportSpec(task=launch.task.name, attempt=launch.attempt, assignment=assignment)
    # The version makes sure that no assignment replaces another.
    metadata = owned | {"resourceVersion": str(handover.report.version)}
    return [*patches, (Kind.TASK_REPORT, handover.report, {"metadata": metadata, "spec": spec.to_json()})]
