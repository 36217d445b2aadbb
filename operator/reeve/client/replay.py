"""Finds what a Python step was run with, so that it can be run again outside the cluster.

All of it comes from the step's Task. Nothing here reads a Secret, a ConfigMap or a volume.
"""

import re
from dataclasses import dataclass

from reeve.api import files
from reeve.api.data import Object
from reeve.api.text import quote
from reeve.api.v1alpha1.access import Access
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.worker import WorkerSpec
from reeve.client.errors import InvalidArgument, NotPossible
from reeve.client.workflow_tree import WorkflowTree
from reeve.engine.task_stages.attempt.attempt_input import task_file
from reeve.engine.task_stages.context import program
from reeve.engine.workflow.task_index import FinishedTasks


@dataclass(frozen=True)
class Recording:
    """A Task whose program is `run.python`."""

    task: Task
    worker: WorkerSpec

    @property
    def source(self) -> str:
        return self.worker.run.python or ""

    @property
    def about(self) -> Object:
        """What an attempt finds in its task file, with the checkpoint that was saved last."""
        return task_file(self.task, self.task.status)

    @property
    def files(self) -> list[files.FileValue]:
        """The files in the input, the checkpoint and the previous output, once for each digest."""
        found = files.find(
            [self.task.corrected_spec.input_value, self.about["checkpoint"], self.about["previousOutput"]]
        )
        return list({value.digest: value for _, value in found}.values())

    @property
    def left_out(self) -> list[str]:
        """What the step's pod was given and a replay is not, such as `Secret smtp ($PASSWORD)`."""
        access = self.worker.access or Access()
        sources = [("Secret", one) for one in access.secrets or ()]
        sources += [("ConfigMap", one) for one in access.config_maps or ()]
        return [
            *(f"{kind} {one.name} ({one.mount_path or f'${one.env}'})" for kind, one in sources),
            *(f"claim {one.claim} ({one.mount_path})" for one in access.volumes or ()),
            *(f"Role {one.name}" for one in access.roles or ()),
            *([f"image {self.worker.run.image}"] if self.worker.run.image else []),
        ]

    def without_checkpoint(self) -> "Recording":
        return Recording(self.task.but(status=self.task.status.but(checkpoint=None)), self.worker)


def find_recording(tree: WorkflowTree, place: str) -> Recording:
    """Return the recording of STEP or STEP/INDEX, or raise a `ClientError` that says why there is none."""
    if not (parts := re.fullmatch(r"([^/]+)(?:/([0-9]{1,9}))?", place)):
        raise InvalidArgument(f"{quote(place)} is not a step; write STEP, or STEP/INDEX for one item of a forEach")
    step, index = parts.groups()
    tree.require_step(step)
    record = tree.workflow.status.records[step]
    if record.items and index is None and record.items.total != 1:
        raise NotPossible(f"step {quote(step)} has {record.items.total} items; name one, like {step}/0")
    tasks = FinishedTasks().task_index(tree.tasks_of(tree.workflow.metadata), (), ()).by_step[step, False].current
    if (task := tasks.get(int(index or 0))) is None:
        raise NotPossible(f"{place} has no Task to replay: there is no such item, it has not run, or it was deleted")
    if task.status.workflow:
        raise NotPossible(f"{place} runs a template; replay a step of its Workflow, {task.status.workflow}")
    worker = None if task.problem else program(task.spec, task.status)
    if worker is None or worker.run.python is None:
        raise NotPossible(f"{place} is not a Python step; only run.python can be replayed")
    if not task.status.attempts:
        raise NotPossible(f"{place} has had no attempt yet, so there is nothing to replay")
    return Recording(task, worker)
