"""Summarises a Workflow's tree as nested rows, for a front end to draw.

The top row is the Workflow, and below it is a row for each step and each compensation. Below a step come the first
few items that have not succeeded, its unfinished subtasks, or the steps of its child Workflow.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from reeve.api import files, limits, names
from reeve.api.environments import used_by
from reeve.api.fault import Fault
from reeve.api.kubernetes.meta import parse_time
from reeve.api.text import quote
from reeve.api.v1alpha1.requirements import package_name
from reeve.api.v1alpha1.status import Phase, Usage
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow import Workflow
from reeve.api.v1alpha1.workflow_status import WorkStatus
from reeve.client.evaluator import evaluator
from reeve.client.workflow_tree import WorkflowTree
from reeve.engine import children, newer_version
from reeve.engine.kinds import kind_of_task
from reeve.engine.sized_cache import SizedCache
from reeve.engine.subtask_names import subtask_name
from reeve.engine.task_stages.context import program
from reeve.engine.workflow.from_template import is_template_missing, spec_of
from reeve.engine.workflow.graph import Graph, compile_graph
from reeve.engine.workflow.task_index import FinishedTasks, StepTasks

# The most items, or subtasks, that get rows of their own below one row.
MAX_CHILD_ROWS = 5
# A Workflow that the operator has not seen by this age gets a hint about why.
UNSEEN_SECONDS = 5
MAX_VERSIONS = 3

# By UID. Rows are built again after every change, and compiling is slow.
_graphs = SizedCache(64 * limits.MIB)


@dataclass(frozen=True)
class Row:
    """The state of a Workflow, step, item or subtask. The text is not escaped, and users wrote some of it."""

    name: str
    phase: Phase
    # Short phrases, such as "2/3 items" and "4 attempts".
    facts: tuple[str, ...] = ()
    message: str | None = None
    # None until the work has started.
    duration: timedelta | None = None
    children: "tuple[Row, ...]" = ()


def workflow_row(tree: WorkflowTree, now: datetime) -> Row:
    """Return the Workflow's row, with all the other rows nested in it."""
    workflow, status = tree.workflow, tree.workflow.status
    created_at, message = workflow.metadata.created_at or now, status.message
    if status.observed_generation < 0 and (now - created_at).total_seconds() > UNSEEN_SECONDS:
        message = f"the operator has not seen it: is it running, and is {workflow.metadata.namespace} enabled?"
    if not status.phase.ended and (message or "").startswith("step "):
        message = None  # the step's own row says it
    if newer := next(filter(None, map(newer_version.explanation, (workflow, *tree.workflows, *tree.tasks))), None):
        message = f"{newer}; upgrade the reeve command, and the operator if it was rolled back"
    if status.warning:
        message = f"{message}. Warning: {status.warning}" if message else f"warning: {status.warning}"
    progress = [f"{status.progress.partition(' ')[0]} steps"] if status.progress else []
    facts = (*progress, *_usage_facts(status.usage, 1, _subtask_attempts(tree, tree.tasks_of(workflow.metadata))))
    steps = _step_rows(tree, workflow, now)
    return Row(workflow.metadata.name, status.phase, facts, message, _duration([workflow], now), steps)


def _step_rows(tree: WorkflowTree, workflow: Workflow, now: datetime) -> tuple[Row, ...]:
    """Return the rows in the order of the work: the steps, their compensations from last to first, and `finally`."""
    rows, tasks = [], tree.tasks_of(workflow.metadata)
    by_step = FinishedTasks().task_index(tasks, (), ()).by_step
    needs = _dependencies(workflow) if not workflow.status.phase.ended else {}
    unfinished = {record.name for record in workflow.status.steps if not record.phase.ended}
    for record in workflow.status.steps:
        blockers = [name for name in needs.get(record.name, ()) if name in unfinished]
        waits_for = f"after {', '.join(blockers[:4])}" if blockers and record.phase is Phase.PENDING else None
        # A child Workflow's steps cannot be rerun one by one.
        hint = tree.older_worker_hint(record.name) if workflow is tree.workflow else None
        work = record.but(message=record.message or waits_for or hint)
        row = _step_row(tree, record.name, work, by_step[record.name, False], now)
        kept = (workflow.status.signals or {}).get(record.name)
        rows.append(replace(row, facts=(*row.facts, f"{kept} signal{'s' * (kept != 1)} kept")) if kept else row)
    undoing = [
        _step_row(tree, f"undo {record.name}", record.compensation, by_step[record.name, True], now)
        for record in reversed(workflow.status.steps)
        if record.compensation
    ]
    last = {step.name for step in spec_of(workflow).finally_ or ()}
    return (*(row for row in rows if row.name not in last), *undoing, *(row for row in rows if row.name in last))


def _step_row(tree: WorkflowTree, name: str, work: WorkStatus, step_tasks: StepTasks, now: datetime) -> Row:
    tasks = [task for _, task in sorted(step_tasks.current.items())]
    if work.items is None:
        only = task_row(tree, name, tasks[0], now) if tasks else Row(name, work.phase)
        return Row(name, work.phase, only.facts, work.message, only.duration, only.children)
    facts = (
        f"{work.items.succeeded}/{work.items.total} {'batches' if work.ledger.batches else 'items'}",
        *([f"{work.items.failed} failed"] if work.items.failed else []),
        *(_version_facts(tasks[0]) if tasks else ()),
        *_usage_facts(
            Usage.total([task.status.usage for task in tasks]), len(tasks) + 1, _subtask_attempts(tree, tasks)
        ),
        *_file_facts(tasks),
    )
    notable = [task for task in tasks if task.status.phase is not Phase.SUCCEEDED][:MAX_CHILD_ROWS]
    unit = "batch" if work.ledger.batches else "item"
    items = tuple(task_row(tree, f"{unit} {children.item_of(task)}", task, now) for task in notable)
    return Row(name, work.phase, facts, None if items else work.message, _duration(tasks, now), items)


def task_row(tree: WorkflowTree, name: str, task: Task, now: datetime) -> Row:
    """Return the row of one Task, with those of its unfinished subtasks or its child Workflow's steps."""
    status, facts = task.status, []
    if status.progress and not status.phase.ended:
        facts.append(f"{status.progress.done}" + (f"/{status.progress.total}" if status.progress.total else " done"))
    facts += [f"iteration {children.turn_of(task)}"] if children.is_turn(task) else []
    facts += kind_of_task(task).progress(status)
    facts += [f"revision {status.revision.number}"] if status.revision else []
    facts += [f"input corrected by {', '.join(status.correction.by)}"] if status.correction else []
    facts += (
        [f"fallback {quote(status.attempts[-1].worker or '')}"] if status.counters.fallbacks and status.attempts else []
    )
    facts += _version_facts(task)
    facts += _usage_facts(status.usage, 2, _subtask_attempts(tree, [task]))
    facts += _file_facts([task])
    subtasks = [one for one in tree.tasks_of(task.metadata) if not one.status.phase.ended][:MAX_CHILD_ROWS]
    below = tuple(
        task_row(tree, f"{one.metadata.annotations[names.ROLE]} {subtask_name(one)}", one, now) for one in subtasks
    )
    if (child := tree.child_of(task)) and names.COMPENSATES not in task.metadata.annotations:
        below = _step_rows(tree, child, now)
    return Row(name, status.phase, tuple(facts), status.message, _duration([task], now), below)


def _version_facts(task: Task) -> list[str]:
    """Return the versions that the first few of the Task's requirements were resolved to, like "pandas 2.3.3"."""
    if not (installed := used_by(task)) or not (worker := program(task.spec, task.status)):
        return []
    versions = dict(package.partition("==")[::2] for package in installed.packages)
    wanted = dict.fromkeys(map(package_name, worker.run.requirements or ()))
    return [f"{name} {versions[name]}" for name in wanted if name in versions][:MAX_VERSIONS]


def _subtask_attempts(tree: WorkflowTree, tasks: Sequence[Task]) -> int:
    """Return how many of the attempts in the Tasks' usage were made by validators, notifiers, planners and calls."""
    count = 0
    for task in tasks:
        if not task.status.workflow:
            count += task.status.usage.attempts - task.status.own_usage.attempts
        elif (child := tree.child_of(task)) and not children.is_compensation(task):
            count += _subtask_attempts(tree, tree.tasks_of(child.metadata))
    return count


def _usage_facts(usage: Usage, min_attempts: int, in_subtasks: int) -> Iterator[str]:
    """Yield a phrase for each thing that was used. Fewer attempts than `min_attempts` are not worth a mention."""
    in_subtasks = min(in_subtasks, usage.attempts)  # a Workflow's status can lag behind those of its Tasks
    own = usage.attempts - in_subtasks
    if own >= min_attempts or (own and in_subtasks):
        yield f"{own} attempt{'s' * (own != 1)}"
    if in_subtasks:
        yield f"{in_subtasks} subtask attempt{'s' * (in_subtasks != 1)}"
    yield from spending_facts(usage)


def spending_facts(usage: Usage) -> Iterator[str]:
    """Yield a phrase for the tokens and for the cost, if there are any."""
    if usage.tokens:
        yield f"{usage.tokens:,} tokens" + (
            f" ({usage.estimated_tokens:,} estimated)" if usage.estimated_tokens else ""
        )
    if usage.cost != "0":
        yield f"cost {usage.cost}"


def _file_facts(tasks: Sequence[Task]) -> Iterator[str]:
    """Yield a phrase for the files that the Tasks have made, if they have made any."""
    if made := [value for task in tasks for value in files.made_by(task)]:
        count = sum(1 if value.files is None else value.files for value in made)
        yield f"{count:,} file{'s' * (count != 1)} of {limits.size_text(sum(value.size for value in made))}"


def _duration(runs: Sequence[Task | Workflow], now: datetime) -> timedelta | None:
    """Return the time from the first start to the last end, or to now while any is unfinished."""
    starts = [run.status.started_at for run in runs if run.status.started_at]
    turns = (run for run in runs if isinstance(run, Task) and run.metadata.workflow_uid)
    starts += filter(None, (parse_time(turn.metadata.annotations.get(names.LOOP_STARTED_AT)) for turn in turns))
    return max(run.status.finished_at or now for run in runs) - min(starts) if starts else None


def _dependencies(workflow: Workflow) -> dict[str, tuple[str, ...]]:
    """Return the names of the steps that each step waits for, if they are known."""
    graph = graph_of(workflow) if workflow.has_operator_accepted_spec else None
    return {name: node.after for name, node in graph.nodes.items()} if graph else {}


def graph_of(workflow: Workflow) -> Graph | None:
    """Return the compiled graph of the Workflow as it is written now, or None if it does not compile."""
    if workflow.problem or is_template_missing(workflow) or newer_version.explanation(workflow):
        return None
    spec = spec_of(workflow)

    def compiled() -> tuple[Graph | None]:
        try:
            return (compile_graph(spec, evaluator()),)
        except Fault:  # the spec is invalid, or this client is older than the operator
            return (None,)

    # The controls change the generation, but not the graph.
    return _graphs.get(workflow.metadata.uid, spec.but(suspend=None, cancel=None, resumes=None), compiled)[0]
