"""python3 -m reeve_worker FILE: runs the `run(input, task)` that FILE defines."""

import os
import sys

from reeve_worker import ending
from reeve_worker.runner import Function, execute, files_of_this_pod, from_file


def load() -> Function:
    """Unpack the packages of `run.requirements`, if there are any, and load the file."""
    if "REEVE_ENVIRONMENT" in os.environ:
        from reeve_worker.environments.unpack import activate, unpack_own

        activate(unpack_own())
    return from_file(sys.argv[1])


if len(sys.argv) != 2:
    sys.exit(__doc__)
sys.exit(execute(load, sys.argv[1], files=files_of_this_pod(), ending=ending.of_this_process()))
