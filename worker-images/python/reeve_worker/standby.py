"""python3 -m reeve_worker.standby SECONDS MODULE ARGUMENT...: waits for one assignment, and then runs MODULE.

Until the assignment comes, this runs only Reeve's own code. It gives up after SECONDS.
"""

import importlib
import os
import runpy
import signal
import socket
import sys
import time

from reeve_worker import ending
from reeve_worker.errors import AttemptFailed, ReportError
from reeve_worker.mailbox import Mailbox
from reeve_worker.runner import MESSAGE_BYTES, mailbox_of_this_pod

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# The operator replaces an attempt that ends with this word and this code, since none of its work was done.
UNASSIGNED = "Unassigned"
UNASSIGNED_EXIT = 75


def main(seconds: str, module: str, *arguments: str) -> None:
    ending.of_this_process()
    signal.signal(signal.SIGTERM, lambda *_: _give_up("it was stopped"))
    mailbox = mailbox_of_this_pod()
    assert mailbox
    try:
        mailbox.check_network()
        _prepare(module, arguments)
        assignment = _wait(mailbox, time.monotonic() + float(seconds))
    except (AttemptFailed, ReportError) as error:
        _give_up(str(error))
    for name, text in assignment["files"].items():
        with open(os.path.join(os.path.dirname(os.environ["REEVE_INPUT"]), name), "w", encoding="utf-8") as file:
            file.write(text)
    os.environ.update(assignment["variables"])
    mailbox.note_start()
    sys.argv[1:] = arguments
    runpy.run_module(module, run_name="__main__", alter_sys=True)


def _prepare(module: str, arguments: tuple[str, ...]) -> None:
    """Do ahead of time what the program would otherwise do first."""
    package = importlib.import_module(module)
    if module == "reeve_worker.calls":
        package.load(arguments[0])
    if "REEVE_ENVIRONMENT" in os.environ:
        from reeve_worker.environments.unpack import unpack_own

        # The packages are not activated yet, because that runs their .pth files.
        unpack_own()


def _wait(mailbox: Mailbox, deadline: float) -> "Any":
    """Say that this pod is ready, and return its assignment."""
    pod, is_announced = socket.gethostname(), False
    for event, report in mailbox.changes(deadline):
        if event == "DELETED":
            _give_up("its report was deleted")
        if assignment := report.get("spec", {}).get("assignment"):
            # Kubernetes may start a program twice. Only the process that the operator heard from may do the work.
            if not (is_announced and assignment["pod"] == pod):
                _give_up("the assignment was meant for another process")
            return assignment
        if not is_announced:
            mailbox.send({"waiting": pod}, True)
            is_announced = True
    return _give_up("no assignment came")


def _give_up(why: str) -> "NoReturn":
    print(f"reeve: {why}", file=sys.stderr)
    with open(os.environ["REEVE_OUTPUT"], "w", encoding="utf-8") as file:
        file.write(f"{UNASSIGNED}: {why}"[:MESSAGE_BYTES])
    sys.exit(UNASSIGNED_EXIT)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 2 else sys.exit(__doc__)
