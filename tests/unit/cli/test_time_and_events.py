"""How waits, loops, batches and Triggers show in lint, simulate, graph, diff and status."""

import pytest

from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow import Workflow
from reeve.client.status_rows import workflow_row
from reeve.client.workflow_tree import WorkflowTree
from reeve.engine.workflow.lifecycle.preview import preview
from reeve.expressions.operations import InProcess
from tests.support import hooks
from tests.support.commands import reeve
from tests.support.manifests import changed, file_of, manifest, step, template, workflow

RESULTS = {
    "start": {"output": {"body": {"job": 7}}},
    "train": {"output": None},
    "score/0": {"output": [10, 20]},
    "score/1": {"output": [30]},
}


@pytest.mark.parametrize(
    ("signals", "expect"),
    [
        ([{"data": {"job": 6}}, {"data": {"job": 7}}], {"output": hooks.EXPORT_OUTPUT}),
        ([], {"steps": {"done": "Failed", "tune": "Skipped"}}),
    ],
)
def test_the_export_is_simulated_with_scripted_signals(saved, signals, expect):
    scenario = saved({"results": RESULTS, "signals": {"done": signals}, "expect": expect})
    said = reeve("simulate", saved(*hooks.EXPORT_PARTS, hooks.EXPORT), "--scenario", scenario)
    assert (said.code, "as expected" in said.err) == (0, True), said


def test_a_scenario_without_a_signal_is_told_what_to_add(saved):
    said = reeve("simulate", saved(*hooks.EXPORT_PARTS, hooks.EXPORT), "--scenario", saved({"results": RESULTS}))
    assert "add `done: {data: …}` under signals" in said.err


def test_the_export_passes_lint_and_its_graph_names_each_part(saved):
    path = saved(*hooks.EXPORT_PARTS, hooks.EXPORT, hooks.trigger(when="<% body.ok %>", input={"a": "<% body.a %>"}))
    assert reeve("lint", "--strict", path).out == "No problems in 5 objects.\n"
    picture = reeve("graph", saved(hooks.EXPORT)).out
    assert [
        word for word in ("wait for a signal", "wait for 1s", "repeated", "batches of 2") if word not in picture
    ] == []


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (hooks.trigger(when="<% input.ok %>"), '"input" is not known here; this field can read body, headers'),
        (hooks.trigger(input={"id": "<% body.id %>"}), 'input lacks "customer", which "sync" requires'),
        (manifest("Signal", "a", {"workflow": "a", "step": "a", "data": [file_of("x")]}), "data[0] is a file value"),
        (workflow(step("a", "x", input="<% iteration %>")), '"iteration" is not known here'),
        (workflow(step("a", "x", batchSize=2)), "batchSize applies only with forEach"),
        (workflow(step("a", wait={"for": "1s"}, repeat={"until": True, "limit": 1})), "repeat applies only with"),
        (
            workflow(
                step("a", wait={"signal": {"schema": {"properties": {"job": {}}}}}), output="<% steps.a.output.jop %>"
            ),
            'did you mean "job"',
        ),
    ],
)
def test_lint_finds_a_mistake(saved, body, message):
    sync = template("sync", step("a", "x"), inputSchema={"required": ["customer"]})
    said = reeve("lint", "--strict", saved(sync, body))
    assert (said.code, message in said.out) == (1, True), said


LOOP = step("loop", "x", repeat={"until": "<% iteration >= 2 %>", "limit": 9})
FLOW = workflow(LOOP, step("nap", wait={"for": "1s"}), step("each", "say [1]", forEach=[1, 2], batchSize=1))


def tree_of(world):
    return WorkflowTree(Workflow.parse(world.api.get(Kind.WORKFLOW, "flow")), [*map(Task.parse, world.tasks())], [])


@pytest.mark.parametrize(
    ("path", "value", "effect"),
    [
        ("0.repeat.until", "<% iteration >= 5 %>", ("loop", "run", "it goes on after iteration 2")),
        ("0.repeat.limit", 5, None),
        ("0.repeat.input", {"a": 1}, ("loop", "rerun", "its definition changed")),
        ("1.wait.for", "2s", ("nap", "rerun", "its definition changed")),
        ("2.forEach", [1, 2, 3], ("each", "rerun", "1 of 3 batches")),
    ],
)
def test_diff_says_what_an_edit_does(world, path, value, effect):
    world.finish(FLOW)
    world.apply(changed(FLOW, f"spec.steps.{path}", value))
    effects = preview(tree_of(world).snapshot(), world.api.now, InProcess())
    assert [(one.step, one.effect, one.why) for one in effects if one.effect != "keep"] == ([effect] if effect else [])


def test_status_shows_the_iteration_the_batches_and_a_kept_signal(world):
    world.apply(workflow(LOOP, step("paid", needs=["loop"], wait={"signal": {}}), FLOW["spec"]["steps"][2]))
    world.signal("paid")
    world.wait(1.5)
    facts = {row.name: row.facts for row in workflow_row(tree_of(world), world.api.now).children}
    assert facts == {"loop": ("iteration 1",), "paid": ("1 signal kept",), "each": ("2/2 batches",)}
    world.finish()
    assert workflow_row(tree_of(world), world.api.now).children[0].duration.total_seconds() >= 3


@pytest.mark.parametrize("timeout", [{}, {"timeout": "1h"}])
def test_lint_notes_a_wait_in_finally_that_nothing_but_a_signal_ends(saved, timeout):
    flow = workflow(step("a", "x"), finally_=[step("done", wait={"signal": {}}, **timeout)])
    assert ("give the step a timeout" in reeve("lint", saved(flow)).out) == (not timeout)
