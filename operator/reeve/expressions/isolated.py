"""The operator's evaluator: helper processes, since the CEL library has no limits and holds the GIL."""

import contextlib
import pickle
import shlex
import signal
import subprocess
import sys
from collections.abc import Sequence
from queue import LifoQueue
from typing import Any

from reeve.api import limits
from reeve.api.fault import Fault
from reeve.api.status import Reason
from reeve.expressions.evaluator import Evaluator

COMMAND = (sys.executable, "-P", "-m", "reeve.expressions.helper")
TOO_SLOW = f"took more than {limits.EXPRESSION_SECONDS} s; move this work into a step"
TOO_BIG = (
    f"needed more than {limits.size_text(limits.EXPRESSION_MEMORY)} of memory, or recursed without end; "
    "move this work into a step"
)


class HelperDied(Exception):
    pass


class Helper:
    """One process, started when it is first needed."""

    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, question: bytes) -> Any:
        if self._process is None:
            # Its last words could quote users' data, which does not belong in the operator's log.
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
            try:
                self._exchange(self._process, b"")
            except HelperDied:
                # The installation's fault, so no object is failed for it.
                raise RuntimeError(f"the helper does not start; run {shlex.join(self._command)} to see why") from None
        return self._exchange(self._process, question)

    def _exchange(self, process: "subprocess.Popen[bytes]", question: bytes) -> Any:
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(question)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            code = process.wait()
            self.close()
            raise HelperDied(code) from None

    def close(self) -> None:
        if self._process:
            with contextlib.suppress(BrokenPipeError), self._process as process:
                process.kill()
            self._process = None


class Isolated(Evaluator):
    """Safe to call from several threads. A second helper starts only while the first is busy."""

    def __init__(self, helpers: int = 2, command: Sequence[str] = COMMAND) -> None:
        self._helpers = [Helper(command) for _ in range(helpers)]
        self._idle: LifoQueue[Helper] = LifoQueue()
        for helper in self._helpers:
            self._idle.put(helper)

    def perform(self, operation: str, *arguments: Any) -> Any:
        helper = self._idle.get()
        try:
            answer = self._ask(helper, pickle.dumps((operation, arguments)))
        finally:
            self._idle.put(helper)
        if isinstance(answer, Fault):
            raise answer
        return answer

    @staticmethod
    def _ask(helper: Helper, question: bytes) -> Any:
        # A helper may die of something else, such as what earlier questions left in its memory: ask a new one too.
        for _ in range(2):
            try:
                return helper.ask(question)
            except HelperDied as death:
                if death.args == (-signal.SIGPROF,):
                    return Fault(Reason.EXPRESSION_ERROR, TOO_SLOW)
        return Fault(Reason.EXPRESSION_ERROR, TOO_BIG)

    def close(self) -> None:
        for helper in self._helpers:
            helper.close()
