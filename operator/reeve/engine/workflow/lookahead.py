"""Works out which programs a Workflow will run next, so that their pods can be started ahead.

This is only a guess. A wrong one costs an idle pod or a cold start, and never changes what runs.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from reeve.api import names
from reeve.api.standby import Lookahead, Program
from reeve.api.v1alpha1.status import Phase
from reeve.api.v1alpha1.worker import WorkerSpec
from reeve.api.v1alpha1.workflow_status import StepStatus, WorkflowStatus
from reeve.engine import children
from reeve.engine.decision import Decision
from reeve.engine.kinds.interface import TaskKind
from reeve.engine.workflow.context import WorkflowContext
from reeve.engine.workflow.graph import Node

# The most pods that one Workflow has waiting, and how many steps ahead it looks.
MOST_PODS = 6
TURNS_AHEAD = 2


def of(context: WorkflowContext, decision: Decision[WorkflowStatus]) -> Lookahead | None:
    """Return what the Workflow will run soon after this decision, or None if no pod is worth starting ahead."""
    status, ancestry = decision.status, context.observed.ancestry
    is_on = context.spec.lookahead is not False and ancestry.looks_ahead
    if not is_on or status.phase is not Phase.RUNNING or status.ending or ancestry.halts():
        return None
    records, starting = status.records, Counter(one["metadata"]["labels"][names.STEP] for one in decision.creations)
    # For each step that will end without a long wait, how many steps' Tasks have to end by then.
    distances: dict[str, int] = {}
    wanted: list[tuple[int, Program]] = []
    kept: list[Program] = []
    for node in context.graph.steps:
        if (record := records.get(node.name)) is None or not all(name in distances for name in node.after):
            continue
        distance = max((distances[name] for name in node.after), default=0)
        if record.phase.ended or not isinstance(node.kind, TaskKind):
            distances[node.name] = distance
        elif distance <= MOST_PODS and not _waits(context, node, record):
            distances[node.name] = distance + 1
            programs = list(_harmless(context, node, node.kind.programs_to_come(node.step, None)))
            if programs and record.phase is Phase.RUNNING:
                kept += programs
                names_to_come = _rest_of_step(context, node, record, starting[node.name])
                programs = list(_harmless(context, node, names_to_come))
            wanted += ((distance, program) for program in programs)
    nearest = tuple(program for _, program in sorted(wanted, key=lambda entry: entry[0])[:MOST_PODS])
    return Lookahead(nearest, tuple(kept), status.usage.attempts) if nearest or kept else None


def _waits(context: WorkflowContext, node: Node, record: StepStatus) -> bool:
    """True if the step is held up, or is going to wait for a person or for the clock."""
    step, worker = node.step, context.observed.workers.get(node.step.worker or "")
    if record.reason or node.kind.only_waits or (step.repeat and step.repeat.every):
        return True
    return record.phase is Phase.PENDING and bool(step.approval or (worker and worker.approval))


def _rest_of_step(context: WorkflowContext, node: Node, record: StepStatus, starting: int) -> Iterator[str | None]:
    """Yield the Workers of what a running step has yet to start: within its Tasks, and for later items and turns."""
    assert isinstance(node.kind, TaskKind)
    for task in [task for task in context.unfinished if children.step_of(task) == node.name][:MOST_PODS]:
        yield from node.kind.programs_to_come(node.step, task.status)
    items = record.items
    unstarted = items.total - items.running - items.succeeded - items.failed - starting if items else 0
    for _ in range(min(unstarted, MOST_PODS) + (TURNS_AHEAD if node.step.repeat else 0)):
        yield from node.kind.programs_to_come(node.step, None)


def _harmless(context: WorkflowContext, node: Node, workers: Iterable[str | None]) -> Iterator[Program]:
    """Yield the programs of those Workers that exist and may be started ahead."""
    for name in workers:
        inline = WorkerSpec.model_construct(run=node.step.run) if node.step.run and name is None else None
        if (spec := inline or context.observed.workers.get(name or "")) and Program(name, spec).is_harmless:
            yield Program(name, spec)
