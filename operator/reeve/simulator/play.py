"""Runs a Workflow on the in-memory cluster, with workers' results and people's decisions taken from a scenario."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from reeve.api import grants, hooks, names
from reeve.api.data import NULL, Object, encode, value_of
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.schema.fields import parse_duration
from reeve.api.text import quote, suggestion
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.worker import Worker
from reeve.api.v1alpha1.workflow import Workflow
from reeve.api.v1alpha1.workflow_template import WorkflowTemplate
from reeve.engine.kinds import workers_of_step, workers_of_task
from reeve.engine.task_stages.context import program
from reeve.expressions.evaluator import Evaluator
from reeve.simulator import file_service
from reeve.simulator.api_server import ApiServer
from reeve.simulator.node import ContainerRun, SimulatedNode
from reeve.simulator.operator import Wire
from reeve.simulator.scenario import Expectation, Scenario, ScriptedResult
from reeve.simulator.world import Stuck, World

T = TypeVar("T")
MAX_REQUESTS = 25
SIMULATED_INDEX = grants.Grant(grants.Grantable.PYTHON_INDEX, "https://index.invalid/simple")


class Unscripted(Exception):
    """The scenario does not say what happens."""


class Script:
    """Hands out a scenario's entries in order, and repeats the last.

    Each item of a step goes through the entries separately, but the step's compensations share one position.
    """

    def __init__(self) -> None:
        self._turns: Counter[tuple[str, str]] = Counter()

    def next(self, section: str, entries: Mapping[str, Sequence[T]], keys: list[str], example: str) -> T:
        """Return the next entry under the first of `keys` that the scenario has, or raise Unscripted."""
        if (key := next((key for key in keys if key in entries), None)) is None:
            plain = next(key for key in keys if not key[-1:].isdigit() or "/" not in key)
            raise Unscripted(f"the scenario has nothing for {quote(plain)}; add `{plain}: {example}` under {section}")
        self._turns[section, keys[0]] += 1
        return entries[key][min(self._turns[section, keys[0]], len(entries[key])) - 1]


def _step_keys(task: Meta) -> list[str]:
    """Return the keys under which a scenario may describe the Task, most specific first."""
    step = task.labels.get(names.STEP, "")
    if names.COMPENSATES in task.annotations:
        return [f"{step}/undo"]
    return [f"{step}/{task.number(names.ITEM)}", step] if task.workflow_uid else [step]


class ScriptedNode(SimulatedNode):
    """A node whose containers return the scenario's results instead of running a program."""

    def __init__(self, api: ApiServer, scenario: Scenario) -> None:
        super().__init__(api)
        self._scenario, self._script = scenario, Script()
        self._results: dict[str, ScriptedResult] = {}

    def begin(self, run: ContainerRun) -> float:
        if run.is_builder:  # nothing is installed, and that takes no time
            return 0
        task = Task.parse(self.api.get(Kind.TASK, run.labels[names.TASK]))
        worker = task.status.attempts[-1].worker
        # A fallback, validator, planner or tool goes by its Worker's name alone.
        is_the_steps_own = task.metadata.workflow_uid and not task.status.counters.fallbacks
        keys = [*(_step_keys(task.metadata) if is_the_steps_own else ()), *([worker] if worker else ())]
        result = self._results[run.pod] = self._script.next("results", self._scenario.results, keys, "{output: …}")
        usage = {"tokens": result.tokens or 0, "cost": result.cost or "0"}
        if (result.tokens or result.cost) and not self.report(run, usage=usage):
            raise Unscripted(f"step {run.step} cannot report tokens or cost; its program needs `reports: true`")
        return parse_duration(result.takes).total_seconds()

    def result(self, run: ContainerRun) -> tuple[int, str]:
        if run.is_builder:
            return 0, run.built_output()
        result = self._results[run.pod]
        if run.stopped or result.error is not None:
            return (143, "") if run.stopped else (result.exit_code or 1, result.error or "")
        output = self.write_files(run, value_of(result.output))
        return 0, output if isinstance(output, str) and self._writes_text(run) else encode(output)

    def _writes_text(self, run: ContainerRun) -> bool:
        task = Task.parse(self.api.get(Kind.TASK, run.labels[names.TASK]))
        written = program(task.spec, task.status)
        return bool(written and written.run.output_format == "Text" and not written.run.has_report)


class ScriptedReviewers:
    """Answers each open approval request with the scenario's decision."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._script = scenario, Script()
        self._answered: set[str] = set()

    def __call__(self, world: World) -> None:
        for task in map(Task.parse, world.waiting):
            review = task.status.review
            if review is None or review.id in self._answered:
                if review and review.ignored:
                    why = review.ignored[0].partition(": ")[2]
                    raise Unscripted(f"the decision for step {task.metadata.labels[names.STEP]} does not count: {why}")
                continue
            self._answered.add(review.id)
            if (task.status.requests or 0) > MAX_REQUESTS:
                step = task.metadata.labels[names.STEP]
                raise Unscripted(f"step {step} asks again and again; end its results with an output, or decide Reject")
            choice = self._script.next("decisions", self._scenario.decisions, _step_keys(task.metadata), "Approve")
            if choice.decision == "Revise" and review.about != "Output":
                raise Unscripted(
                    f"the request of step {task.metadata.labels[names.STEP]} cannot be answered with Revise"
                )
            listed = [user for user in review.users or () if user not in (review.exclude_users or ())]
            reviewers = [*listed, *(f"reviewer-{number + 1}" for number in range(review.quorum))][: review.quorum]
            for number, user in enumerate(() if choice.decision == "Ignore" else reviewers):
                spec = {"task": task.metadata.name, "request": review.id, "by": user, "groups": review.groups}
                metadata = {"name": f"{review.id}-{number}"}
                world.api.create(Kind.APPROVAL, {"metadata": metadata, "spec": spec | choice.to_json()})


class ScriptedSenders:
    """Sends each step that begins to wait for a signal those that the scenario has for it."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._served = scenario, set[str]()

    def __call__(self, api: ApiServer) -> None:
        for body in api.all(Kind.TASK):
            is_listening = "wait" in body["spec"] and body.get("status", {}).get("reason") == Reason.AWAITING_SIGNAL
            if not is_listening or (task := Meta.parse(body)).uid in self._served:
                continue
            self._served.add(task.uid)
            if (step := task.labels[names.STEP]) not in self._scenario.signals:
                advice = f"add `{step}: {{data: …}}` under signals, or `{step}: []` if none comes"
                raise Unscripted(f"the scenario has nothing for {quote(step)}; {advice}")
            for signal in self._scenario.signals[step]:
                spec = {"workflow": task.owner_name, "step": step, "data": signal.data.value if signal.data else {}}
                api.create(Kind.SIGNAL, {"metadata": {"generateName": f"{step}-"}, "spec": spec})


def play(workflow: Object, others: Sequence[Object], scenario: Scenario, now: datetime, evaluator: Evaluator) -> World:
    """Run the Workflow to its end and return the simulated world. Raise Unscripted if the scenario is incomplete.

    Files, callbacks, a package index and all that Workers ask for are granted. A Worker that is not among `others`
    gets a stand-in that accepts any input.
    """
    _check_names(scenario, [workflow, *others])
    api = ApiServer(now, workflow["metadata"].get("namespace") or "default")
    world = World(ScriptedNode(api, scenario), Wire(api), evaluator)
    people, needed = ScriptedReviewers(scenario), [grants.FILES_GRANT, grants.HOOKS_GRANT, SIMULATED_INDEX]
    senders = ScriptedSenders(scenario)
    file_service.install(api)
    api.create(Kind.SERVICE, {"metadata": {"name": hooks.SERVICE}})
    for body in others:
        # Neither changes a result, and either would keep a simulation going through every hour of a long wait.
        spec = {key: value for key, value in body["spec"].items() if key not in ("schedules", "standby")}
        stored = api.apply(body | {"spec": spec})
        needed += grants.needed(Worker.parse(stored).spec) if body["kind"] == Kind.WORKER.title else []
    api.create(Kind.ROLE, {"metadata": {"name": grants.GRANTS_ROLE}, "rules": grants.rules_for(needed)})
    for account in sorted({name for kind, name in needed if kind is grants.Grantable.SERVICE_ACCOUNT}):
        api.create(Kind.SERVICE_ACCOUNT, {"metadata": {"name": account}})
    # Drop `suspend` and `retention`, so that the Workflow runs, and is not removed before its result is shown.
    name = api.create(Kind.WORKFLOW, workflow | {"spec": workflow["spec"] | {"retention": {}, "suspend": None}})[
        "metadata"
    ]["name"]

    def between_moves(_: World) -> None:
        people(world)
        senders(api)
        _stand_in_for_absent_workers(api)

    world.people = between_moves
    try:
        world.run_until(lambda: "finishedAt" in api.get(Kind.WORKFLOW, name).get("status", {}), timedelta(days=400_000))
    except Stuck:
        raise Unscripted(f"it cannot go on: {api.get(Kind.WORKFLOW, name)['status'].get('message')}") from None
    return world


def _named_in(body: Object) -> Iterator[str]:
    if body["kind"] == Kind.WORKER.title:
        gate = Worker.parse(body).spec.approval
        yield from [gate.notify] if gate and gate.notify else []
        return
    spec = (Workflow if body["kind"] == Kind.WORKFLOW.title else WorkflowTemplate).parse(body).spec
    for step in (*(spec.steps or ()), *(spec.finally_ or ())):
        yield from (step.name, *(name for _, name in workers_of_step(step)))


def _check_names(scenario: Scenario, bodies: Sequence[Object]) -> None:
    """Raise Unscripted if the scenario names an unknown step or Worker, since it could pass and test nothing."""
    known: set[str] = set()
    for body in bodies:
        known |= {body["metadata"]["name"], *_named_in(body)}
    for section in ("results", "decisions", "signals"):
        for name, _, part in (key.partition("/") for key in getattr(scenario, section)):
            if name not in known or not (part in ("", "undo") or part.isdecimal()):
                advice = suggestion(name, known - {name}) or "; write STEP, STEP/INDEX, STEP/undo or WORKER"
                raise Unscripted(f"{section}: there is no step or Worker {quote(f'{name}/{part}'.rstrip('/'))}{advice}")


def _stand_in_for_absent_workers(api: ApiServer) -> None:
    for body in api.all(Kind.TASK):
        if body.get("status", {}).get("reason") == "WorkerNotFound":
            for name in set(workers_of_task(Task.parse(body))) - api.objects[Kind.WORKER].keys():
                api.create(Kind.WORKER, {"metadata": {"name": name}, "spec": {"run": {"python": "# a stand-in"}}})


def unmet_expectations(expected: Expectation, workflow: Workflow) -> Iterator[str]:
    """Yield a message for each way in which the Workflow's result differs from what was expected."""
    status = workflow.status
    for field in ("phase", "reason"):
        if getattr(expected, field) not in (None, getattr(status, field)):
            yield f"{field} is {getattr(status, field)}, not {getattr(expected, field)}"
    if expected.output not in (None, status.output or NULL):
        yield f"output is {encode(value_of(status.output))}, not {encode(value_of(expected.output))}"
    phases = {record.name: record.phase for record in status.steps}
    for step, phase in (expected.steps or {}).items():
        if step not in phases:
            yield f"there is no step {quote(step)}{suggestion(step, phases)}"
        elif phases[step] is not phase:
            yield f"step {quote(step)} is {phases[step]}, not {phase}"
