"""Decides whether an attempt may use the file service, and where a program without the SDK finds its files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from reeve.api import files, grants
from reeve.api.data import Object, Payload
from reeve.api.environments import is_builder
from reeve.api.fault import Fault
from reeve.api.v1alpha1.run import Run
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task_status import TaskStatus
from reeve.engine.run_kinds import run_kind_of
from reeve.engine.task_stages.context import TaskContext
from reeve.engine.variables import variable_name


def service_address(context: TaskContext, status: TaskStatus) -> str | None:
    """Return the address of the file service if the next attempt is to use it.

    Raise Fault if the program needs the service, and the namespace or the cluster has none.
    """
    observed, run = context.observed, context.program(status).run
    kind = run_kind_of(run)
    why = kind.why_files(observed.task.but(status=status), run, context.evaluator)
    if run.requirements or is_builder(observed.task.metadata):
        why = "packages are kept in the file service"
    if not (why or kind.may_store_files(run)):
        return None
    address = observed.files.require_address() if is_enabled(observed.grants) else None
    if why and address is None:
        raise Fault(Reason.FILES_UNAVAILABLE, f"{why}, but {how_to_get_files(context)}")
    return address


def how_to_get_files(context: TaskContext) -> str:
    """Return what is missing for files in the Task's namespace, with the commands that add it."""
    namespace = context.observed.task.metadata.namespace
    if is_enabled(context.observed.grants):
        return f"the file service is not installed; an admin installs it with: {files.INSTALL_COMMAND}"
    return (
        f"namespace {namespace} has no files; an admin installs the service once with: {files.INSTALL_COMMAND} "
        f"and enables it here with: {files.enable_command(namespace)}"
    )


def is_enabled(rules: Sequence[Object]) -> bool:
    """True if the rules of the namespace's grants Role give it the file service."""
    grant = grants.FILES_GRANT
    return any(grants.allows(rule, *grant.kind.value, grant.name) for rule in rules)


@dataclass(frozen=True)
class Layout:
    """The paths of the files that the helper containers fetch and store. It is empty for a program on the SDK."""

    # By digest and name, since one content may arrive under two names.
    inputs: dict[tuple[str, str], Object]
    outputs: list[Object]

    @classmethod
    def of(cls, run: Run, task_input: Payload | None) -> "Layout":
        inputs: dict[tuple[str, str], Object] = {}
        for _, value in () if run.uses_sdk else files.find(task_input):
            entry = {"path": f"{files.FOLDER}/in/{len(inputs)}/{value.name}", "value": value.to_json()}
            inputs.setdefault((value.digest, value.name), entry)
        declared = sorted((run.output_files or {}).items())
        return cls(
            inputs, [{"name": name, "kind": kind, "path": f"{files.FOLDER}/out/{name}"} for name, kind in declared]
        )

    @property
    def plan(self) -> Object | None:
        """The content of the helpers' plan file, or None if there is nothing for helpers to do."""
        return {"inputs": [*self.inputs.values()], "outputs": self.outputs} if self.inputs or self.outputs else None

    @property
    def variables(self) -> dict[str, str]:
        return {variable_name("OUTPUT", output["name"]): output["path"] for output in self.outputs}

    def with_paths(self, data: Any) -> Any:
        """Return the JSON data with each input file replaced by its path."""

        def path_of(value: files.FileValue) -> Any:
            entry = self.inputs.get((value.digest, value.name))
            return entry["path"] if entry else value.to_json()

        return files.replaced(data, path_of) if self.inputs else data
