"""The Install stage waits for the Python environment that `run.requirements` asks for.

The environment comes from a builder, which is a Task that all steps with those requirements share (see
`api/environments.py`). The first Task to need one creates it. A builder belongs to no run, so no budget counts it and
no cancel or suspend reaches it. A Task copies the builder's result into its own status, and keeps it for all attempts.

A builder's result is of no use if the builder had failed before the Task came, or if an attempt found the environment
missing from the store. The Task then records that builder's UID, deletes it, and waits for the next of that name.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from reeve.api import environments, names
from reeve.api.data import Object
from reeve.api.environments import Build, PackageIndex
from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.launch import Launch
from reeve.api.text import clip
from reeve.api.v1alpha1.access import Access, PodOptions, Source
from reeve.api.v1alpha1.requirements import Environment, Installed
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import Stage, TaskStatus
from reeve.api.v1alpha1.worker import WorkerSpec
from reeve.engine.access import package_index
from reeve.engine.controls import WHILE_SUSPENDED
from reeve.engine.decision import Deletion
from reeve.engine.refusal import Verb
from reeve.engine.task_stages import refused_writes, retry
from reeve.engine.task_stages.context import StageResult, TaskContext

ARCHITECTURE = "kubernetes.io/arch"
# How long a finished builder stays. The next step to need its requirements then resolves them anew.
REUSED_FOR = timedelta(days=7)
FAILURE_KEPT_FOR = timedelta(hours=1)


def install(context: TaskContext, status: TaskStatus) -> StageResult:
    """Go to Review once the program's environment is stored, or at once if it has no requirements."""
    if environments.is_builder(context.observed.task.metadata):
        _check_builder(context)
    worker = context.program(status)
    if worker.run.requirements is None or (status.environment and status.environment.installed):
        return StageResult(status.but(stage=Stage.REVIEW))
    try:
        build = build_for(worker, context.observed.grants, context.observed.task.metadata.namespace)
        return _wait_for_builder(context, status, build)
    except Fault as fault:
        return StageResult(retry.fall_back(context, status, fault.reason, fault.message))


def _check_builder(context: TaskContext) -> None:
    build = Build.of(context.observed.task)
    if build is None or build.source != PackageIndex.granted_by(context.observed.grants):
        raise Fault(Reason.ACCESS_DENIED, "it does not install from the package index that the namespace is granted")


def build_for(worker: WorkerSpec, grants: Sequence[Object], namespace: str) -> Build:
    """Return what a builder must install for the program. Raise Fault if the namespace cannot have a builder."""
    source = package_index(grants, namespace)
    architecture = ((worker.pod and worker.pod.node_selector) or {}).get(ARCHITECTURE)
    requirements = tuple(sorted({*(worker.run.requirements or ())}))
    return Build(**dict(source), requirements=requirements, architecture=architecture)


def _wait_for_builder(context: TaskContext, status: TaskStatus, build: Build) -> StageResult:
    observed = context.observed
    builder = next((one for one in observed.builders if one.metadata.name == build.task_name), None)
    if builder and Build.of(builder) != build:
        raise Fault(Reason.REQUIREMENTS_FAILED, f"Task {build.task_name} is not the one that Reeve made; delete it")
    wanted = status.environment
    if wanted is None or wanted.builder != build.task_name:
        has_failed = builder and builder.status.phase.ended and not environments.installed_by(builder)
        useless_uid = builder.metadata.uid if builder and has_failed else None
        wanted = Environment(builder=build.task_name, index=build.index, builder_uid=useless_uid)
        status = status.but(environment=wanted)
    if builder and builder.status.phase.ended and builder.metadata.uid != wanted.builder_uid:
        return StageResult(_with_result(status, wanted, builder))
    if context.spec.suspend:
        return StageResult(status.but(reason=Reason.SUSPENDED, message=WHILE_SUSPENDED))
    message = f"Task {build.task_name} is installing {clip(', '.join(build.requirements), 200)}"
    if builder and builder.status.reason and not builder.status.phase.ended:
        message = clip(f"{message}: {builder.status.message}")
    status = status.but(reason=Reason.INSTALLING, message=message)
    if builder and (builder.metadata.deleting or not builder.status.phase.ended):
        return StageResult(status)
    if refusal := observed.refusal(Verb.DELETE if builder else Verb.CREATE, Kind.TASK):
        status = refused_writes.wait_to_start(context, status, refusal)
    if builder:
        return StageResult(status, deletions=(Deletion(Kind.TASK, builder.metadata),))
    return StageResult(status, creations=(build.manifest(observed.task.metadata.namespace),))


def _with_result(status: TaskStatus, wanted: Environment, builder: Task) -> TaskStatus:
    if (installed := environments.installed_by(builder)) is None:
        cause = (builder.status.message or "its output names no environment").removeprefix("exit code 65: ")
        raise Fault(Reason.REQUIREMENTS_FAILED, f"run.requirements: {clip(cause, 700)} (Task {wanted.builder})")
    environment = wanted.but(installed=installed, builder_uid=builder.metadata.uid)
    return status.but(stage=Stage.REVIEW, environment=environment, reason=None, message=None, since=None)


def expiry(task: Task, status: TaskStatus) -> datetime | None:
    """Return when the Task is to be deleted, if it is a builder that has ended."""
    if not (environments.is_builder(task.metadata) and status.finished_at):
        return None
    return status.finished_at + (REUSED_FOR if status.phase is Phase.SUCCEEDED else FAILURE_KEPT_FOR)


def in_launch(launch: Launch, task: Task, status: TaskStatus) -> Launch:
    """Add the environment to the launch of a step that has one, or the way to the index to that of a builder."""
    worker, pod = launch.worker, launch.worker.pod or PodOptions()
    if build := Build.of(task):
        secrets = (Source(name=build.secret, mount_path=environments.SECRET_FOLDER),) if build.secret else None
        access = Access(secrets=secrets, networks=(build.network,) if build.network else None)
        return replace(launch, worker=worker.but(access=access, pod=pod.but(labels={names.ENVIRONMENT: build.key})))
    return with_installed(launch, status.environment.installed if status.environment else None)


def with_installed(launch: Launch, installed: Installed | None) -> Launch:
    """Return the launch with the environment that its pod is to unpack, if there is one."""
    if installed is None:
        return launch
    worker, pod = launch.worker, launch.worker.pod or PodOptions()
    pod = pod.but(node_selector=(pod.node_selector or {}) | {ARCHITECTURE: installed.architecture})
    variables = {"REEVE_ENVIRONMENT": installed.digest, "REEVE_ENVIRONMENT_PYTHON": installed.python}
    return replace(launch, worker=worker.but(pod=pod), variables={**launch.variables, **variables})
