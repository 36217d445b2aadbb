"""This module works out whether nothing is left of a program but its exit, so that its report can be marked final.

The next step starts at that mark. Whenever there is doubt, the mark is left out, and the container's exit decides.
"""

import atexit
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Where cgroup v2 and v1 count the processes that the kernel has killed for their memory.
MEMORY_EVENTS = ("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control")


class Ending:
    def __init__(self) -> None:
        self._pid, self._mark = os.getpid(), list[Callable[[], None]]()
        # Exit handlers run in reverse order, and after the threads have been joined.
        self._is_last = _exit_handlers() == 0
        atexit.register(self._at_exit)
        self._may_be_stopped = False

    def watch_for_stop(self) -> None:
        """Note from now on whether a SIGTERM may have come. A program can catch it, and return half its work."""
        set_handler, stop = signal.signal, signal.getsignal(signal.SIGTERM)

        def noting_stop(*arguments: "Any") -> None:
            self._may_be_stopped = True
            if callable(stop):
                stop(*arguments)

        # A handler of the program's own may be gone again by the end, and Python leaves no other trace of it.
        def noting_handler(signalnum: int, handler: "Any") -> "Any":
            self._may_be_stopped |= signalnum == signal.SIGTERM
            return set_handler(signalnum, handler)

        set_handler(signal.SIGTERM, noting_stop)
        signal.signal = noting_handler

    def is_reached(self) -> bool:
        """True if the program, whose function has returned, has nothing more to run."""
        return _exit_handlers() == 1 and self._is_clean()

    def on_exit(self, mark: Callable[[], None]) -> None:
        """Call `mark` once the program's threads and exit handlers have finished, unless there is doubt by then."""
        self._mark.append(mark)

    def _at_exit(self) -> None:
        if self._mark and self._is_clean():
            self._mark[0]()

    def _is_clean(self) -> bool:
        if not (self._is_last and os.getpid() == self._pid and "REEVE_FINAL" in os.environ):
            return False
        has_threads = len(sys._current_frames()) > 1
        return not (self._may_be_stopped or has_threads or _has_children() or _has_lost_a_child())


@cache
def of_this_process() -> Ending:
    """Return the process's Ending. Call this before importing anything that may register an exit handler."""
    return Ending()


def _exit_handlers() -> int:
    return atexit._ncallbacks()


def _has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def _has_lost_a_child() -> bool:
    """True if a process of the container was killed for its memory, which fails the attempt even after exit code 0."""
    for path in MEMORY_EVENTS:
        with suppress(OSError), open(path, encoding="ascii") as events:
            return any(line.startswith("oom_kill ") and line.split()[1] != "0" for line in events)
    return False
