"""The step kinds `worker` and `run` run a program in a pod.

Their Tasks go through the shared stages in `engine/task_stages`: Resolve, Review, Admit, Run and Validate.
"""

from collections.abc import Sequence
from typing import Any

from reeve.api import files
from reeve.api.v1alpha1.task import Work
from reeve.api.v1alpha1.task_status import Stage, TaskStatus
from reeve.api.v1alpha1.workflow import Step
from reeve.engine.kinds.interface import OPEN_ENDED, Definitions, TaskKind, closed_object
from reeve.engine.run_kinds import run_kind_of
from reeve.engine.task_stages.attempt import resolution
from reeve.engine.task_stages.context import StageResult, TaskContext

FILE_SCHEMAS = {
    "File": closed_object(files.FILE_KEY, "name", "size"),
    "Directory": closed_object(files.DIRECTORY_KEY, "name", "size", "files"),
    "List": {"type": "array", "items": closed_object(files.FILE_KEY, files.DIRECTORY_KEY, "name", "size", "files")},
}


class ProgramKind(TaskKind):
    def start(self, context: TaskContext, status: TaskStatus) -> StageResult:
        return resolution.resolve_program(context, status)

    def workers(self, work: Work) -> dict[str, str]:
        named = {
            "worker": work.worker,
            **{f"fallback[{index}]": name for index, name in enumerate(work.fallback or ())},
            "validate.worker": work.validation.worker if work.validation else None,
        }
        return {place: name for place, name in named.items() if name}

    def programs_to_come(self, work: Work, status: TaskStatus | None) -> Sequence[str | None]:
        validators = [work.validation.worker] if work.validation and work.validation.worker else []
        if status is None:
            return [work.worker, *validators]
        return validators if status.stage is Stage.RUN else ()

    def output_schema(self, step: Step, known: Definitions) -> Any:
        worker = known.workers.get(step.worker or "")
        if step.output_schema:
            # With two schemas, either may describe a field.
            return None if worker and worker.output_schema else step.output_schema.value
        if step.fallback:
            return None
        if worker and worker.output_schema:
            return worker.output_schema.value
        run = worker.run if worker else step.run
        if run and run.output_files:
            declared = {name: FILE_SCHEMAS[kind] for name, kind in run.output_files.items()}
            return {"properties": declared, OPEN_ENDED: True}
        fields = run_kind_of(run).output_fields if run else None
        return closed_object(*fields) if fields else None

    def caption(self, step: Step) -> str:
        return run_kind_of(step.run).caption(step.run) if step.run else f"worker {step.worker}"
