"""The evaluator of the commands, and a stored Workflow's graph."""

import atexit
import os
from functools import cache

from reeve.api.fault import Fault
from reeve.api.workflow import Workflow
from reeve.engine.workflow.graph import Graph, compile_graph
from reeve.engine.workflow.templates import spec_of
from reeve.expressions.evaluator import Evaluator
from reeve.expressions.isolated import Isolated

_graphs: dict[tuple[str, int], Graph | None] = {}


@cache
def evaluator() -> Evaluator:
    """With the operator's limits, where the system can enforce them."""
    if os.name != "posix":
        from reeve.expressions.operations import InProcess

        return InProcess()
    isolated = Isolated(helpers=1)
    atexit.register(isolated.close)
    return isolated


def known_graph(workflow: Workflow) -> Graph | None:
    """None until the operator has accepted its spec."""
    meta = workflow.metadata
    if workflow.status.accepted_generation != meta.generation:
        return None
    if (meta.uid, meta.generation) not in _graphs:
        try:
            _graphs[meta.uid, meta.generation] = compile_graph(spec_of(workflow), evaluator())
        except Fault:  # this command is older than the operator
            _graphs[meta.uid, meta.generation] = None
    return _graphs[meta.uid, meta.generation]
