"""Reeve's worker SDK. A worker is a function `run(input, task)` that returns its output."""

from reeve_worker.errors import PermanentError
from reeve_worker.runner import main
from reeve_worker.task import Task

__all__ = ["PermanentError", "Task", "main"]
