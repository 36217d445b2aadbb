"""Defines `Launch`, by which the engine tells `reeve.sandbox` what to run."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reeve.api import limits
from reeve.api.data import encode, stored_size
from reeve.api.kubernetes.meta import Meta
from reeve.api.platform import Platform
from reeve.api.v1alpha1.worker import WorkerSpec

INPUT_FILE = "input.json"
TASK_FILE = "task.json"
SCRIPT_FILE = "script"
# Tells the helper containers which files to fetch and to store.
PLAN_FILE = "files.json"
# Where the container finds those files.
FILES = "/reeve"
SCRIPT_PATH = f"{FILES}/{SCRIPT_FILE}"


@dataclass(frozen=True)
class Launch:
    """All that is needed to build one attempt's Job and the objects that go with it."""

    task: Meta
    job: str
    attempt: int
    worker_name: str | None
    worker: WorkerSpec
    # Empty for the image's own entrypoint.
    command: tuple[str, ...]
    args: tuple[str, ...]
    files: Mapping[str, str]
    variables: Mapping[str, str]
    # True if the Job is created suspended, to be unsuspended once the Task's status records its UID.
    held: bool
    # False until the Task's owner has recorded the Task. Meanwhile everything but the Job is created.
    may_start: bool = True
    # The file service's IP address and port, if the pod is to reach it.
    file_service: str | None = None
    platform: Platform = field(default_factory=Platform)

    @property
    def can_hand_over(self) -> bool:
        """True if the files and variables leave enough room in a TaskReport for an output and a checkpoint."""
        return stored_size(encode([dict(self.files), dict(self.variables)]).encode()) <= limits.HANDED_BYTES
