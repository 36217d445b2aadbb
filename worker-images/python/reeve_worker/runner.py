"""This module runs a worker function: it reads the input files, and delivers the output and the exit code."""

import json
import os
import signal
import sys
from collections.abc import Callable

from reeve_worker import values
from reeve_worker.errors import AttemptFailed, PermanentError, ReportError, ValueRefused
from reeve_worker.task import Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from reeve_worker.ending import Ending
    from reeve_worker.files.workspace import Workspace
    from reeve_worker.mailbox import Mailbox

PERMANENT_EXIT = 65
TERMINATED_EXIT = 128 + signal.SIGTERM
# Well within the termination message, even when sidecars share it.
MESSAGE_BYTES = 1500
Function = Callable[["Any", Task], object]


def main(run: Function) -> "NoReturn":
    """Run the function as this attempt's worker, and exit. Call this from the entry point of your own image."""
    code = getattr(run, "__code__", None)
    sys.exit(execute(lambda: run, code.co_filename if code else "", files=files_of_this_pod()))


def from_file(path: str) -> Function:
    """Load a Python file and return its `run` function.

    The file becomes a real module, because dataclasses, pickle and multiprocessing need one.
    """
    module = sys.modules["worker"] = type(sys)("worker")
    module.__file__ = path
    with open(path, encoding="utf-8") as file:
        exec(compile(file.read(), path, "exec"), module.__dict__)
    run: Function | None = getattr(module, "run", None)
    if not callable(run):
        raise PermanentError("the source must define run(input, task)")
    return run


def files_of_this_pod() -> values.Files | None:
    """Return the function that gives this attempt's workspace, or None if the container has no file service."""
    made: list[Workspace] = []

    def workspace() -> "Workspace":
        from reeve_worker.files.workspace import Workspace

        if not made:
            made.append(Workspace.of_this_pod())
        return made[0]

    return workspace if "REEVE_FILES" in os.environ else None


def call(run: Function, task_input: object, task: Task, files: values.Files | None = None) -> str:
    """Call the function, await it if it is async, and return its output as JSON text."""
    output = run(values.with_paths(task_input, files), task)
    if hasattr(output, "__await__"):
        import asyncio

        output = asyncio.run(output)  # type: ignore[arg-type]
    return values.encode(output, "the output", values.OUTPUT_BYTES, files)


def execute(
    load: Callable[[], Function],
    source: str,
    *,
    repeatable: bool = True,
    files: values.Files | None = None,
    ending: "Ending | None" = None,
) -> int:
    """Run the function that `load` returns as this attempt's worker, and return the exit code.

    `source` is the worker's file, whose line numbers appear in error messages. Without `repeatable`, an output that
    cannot be reported fails the attempt with no retry. Without `files`, file values stay JSON. Without `ending`, the
    report is never marked final.
    """
    if "REEVE_TASK" not in os.environ:
        print("reeve: this is not a Reeve attempt; to try a worker, use reeve_worker.testing", file=sys.stderr)
        return 2
    # As a container's first process, Python would otherwise ignore SIGTERM, and be killed only after the grace period.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED_EXIT))
    if ending:
        ending.watch_for_stop()
    mailbox, task = mailbox_of_this_pod(), None
    try:
        run = load()
        if mailbox:
            mailbox.check_network()
        task = Task(_read("REEVE_TASK"), mailbox.send if mailbox else None, files)
        output = call(run, _read("REEVE_INPUT"), task, files)
        is_final = bool(ending and ending.is_reached())
        task.finish(output, is_final=is_final)
        if mailbox and ending and not is_final:
            ending.on_exit(lambda: mailbox.send({"final": True}, False))
    except SystemExit as exit_:
        if exit_.code != TERMINATED_EXIT:
            _flush(task)
        if isinstance(exit_.code, str):
            _write(exit_.code)
        raise
    except Exception as error:
        _write(_explain(error, source).encode(errors="backslashreplace")[:MESSAGE_BYTES].decode(errors="ignore"))
        if not isinstance(error, ReportError):
            _flush(task)
        mistyped = isinstance(error, SyntaxError) and error.filename == source
        hopeless = error.permanent if isinstance(error, AttemptFailed) else isinstance(error, PermanentError)
        done_for_good = isinstance(error, ReportError) and not repeatable
        return PERMANENT_EXIT if mistyped or hopeless or done_for_good else 1
    if mailbox is None:
        _write(output)
    return 0


def mailbox_of_this_pod() -> "Mailbox | None":
    """Return the client of this pod's report, or None if it has no report."""
    if "REEVE_REPORT" not in os.environ:
        return None
    from reeve_worker.mailbox import shared

    return shared(os.environ["REEVE_REPORT"])


def _flush(task: Task | None) -> None:
    """Report the usage and progress of a failed attempt, since what it spent counts too."""
    try:
        if task:
            task.finish(None)
    except ReportError as error:
        print(f"reeve: {error}", file=sys.stderr)


def _read(variable: str) -> "Any":
    with open(os.environ[variable], encoding="utf-8") as file:
        return json.load(file)


def _write(text: str) -> None:
    with open(os.environ["REEVE_OUTPUT"], "w", encoding="utf-8", errors="backslashreplace") as file:
        file.write(text)


def _explain(error: Exception, source: str) -> str:
    """Log the error, and return a short message for status, like `line 7: KeyError: 'customer'`."""
    if isinstance(error, AttemptFailed):
        print(f"reeve: {error}", file=sys.stderr)
        return f"{error.reason}: {error}" if error.reason else str(error)
    import traceback

    traceback.print_exception(error)
    if isinstance(error, SyntaxError) and error.filename == source:
        return f"line {error.lineno}: {type(error).__name__}: {error.msg}"
    if isinstance(error, ReportError):  # the work may be done all the same
        return f"OutcomeUnknown: {error}"
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == source]
    said = str(error) if isinstance(error, PermanentError) else f"{type(error).__name__}: {error}".removesuffix(": ")
    if lines:
        return f"line {lines[-1]}: {said}"
    # No line of the worker raised it, so it is about the output. The operator reads the reason from the text's start.
    return f"{error.reason}: {said}" if isinstance(error, ValueRefused) else said
