"""The commands that need no cluster, and what the others show."""

import json
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import yaml

from reeve.api.kinds import Kind
from reeve.api.task import Task
from reeve.api.workflow import Workflow
from reeve.cli import printing, tree
from reeve.cli.family import Family
from reeve.engine.workflow.preview import preview
from reeve.expressions.operations import InProcess
from reeve.lint.reading import read
from tests.support.commands import reeve
from tests.support.manifests import ROOT, run, step, template, worker, workflow

TICKET, SCENARIO = ROOT / "examples/agents/ticket.yaml", ROOT / "examples/scenarios/ticket.yaml"


@pytest.fixture
def saved(tmp_path):
    def save(*documents):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.yaml"
        path.write_text(yaml.safe_dump_all(documents))
        return path

    return save


def family_in(world):
    found = [Workflow.parse(body) for body in world.api.all(Kind.WORKFLOW)]
    return Family(found[0], [Task.parse(body) for body in world.tasks()], found[1:])


def test_help_imports_nothing_slow():
    probe = (
        "import sys, reeve.cli.main; print({'pydantic', 'aiohttp', 'kubernetes', 'yaml', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["lst"], "'list'"),
        (["list", "--wide"], "See reeve list --help"),
        (["status"], "Missing argument"),
        (["-n", "a/b", "list"], "not a namespace's name"),
        (["list", "--kubeconfig", "/absent"], "cannot reach a cluster"),
        (["run", "absent.yaml"], "cannot read absent.yaml"),
        (["run", "t", "-i", "oops"], "write KEY=TEXT"),
        (["run", "t", "-i", "n:=1e999"], "not a finite number"),
        (["manifests", "--operator-image", "a\nb: c"], "is not an image"),
        (["manifests", "--shard", "A"], "not a shard's name"),
    ],
)
def test_an_error_is_one_line(words, says):
    said = reeve(*words)
    assert (said.code, said.out, said.err.count("\n"), says in said.err) == (2, "", 1, True), said.err


def test_the_example_scenario_holds_and_a_changed_one_does_not(saved):
    said = reeve("simulate", TICKET, "-s", SCENARIO)
    assert (said.code, json.loads(said.out)["team"], "revision 1, 4 attempts" in said.err) == (0, "technical", True)
    rejecting = yaml.safe_load(SCENARIO.read_text()) | {"decisions": {"draft": "Reject"}}
    said = reeve("simulate", TICKET, "-s", saved(rejecting))
    assert (said.code, 'step "send" is Skipped, not Succeeded' in said.err) == (1, True)


def test_a_simulation_has_items_time_outs_fallbacks_compensation_children_and_expiry(saved):
    steps = [
        step("each", worker="elsewhere", forEach="<% input.list %>", input="<% item %>", compensate={"worker": "undo"}),
        step("slow", "x", timeout="1m", fallback=["spare"], needs=["each"]),
        step("inner", template="ask", needs=["slow"]),
    ]
    files = saved(workflow(*steps), template("ask", step("ok", approval={"groups": ["g"], "quorum": 2})))
    results = {"each": {"output": 1}, "each/1": {"output": 2}, "slow": {"takes": "1h"}, "spare": {}, "each/undo": {}}

    def simulate(decision):
        return reeve(
            "simulate", files, "-i", "list:=[5, 6]", "-s", saved({"results": results, "decisions": {"ok": decision}})
        )

    assert (simulate("Approve").code, 'fallback "spare"' in simulate("Approve").err) == (0, True)
    expired = simulate("Ignore")
    assert (expired.code, "nobody decided within 7d" in expired.err, "undo each" in expired.err) == (1, True, True)


@pytest.mark.parametrize(
    ("scenario", "says"),
    [
        ({"results": {"clasify": {}}}, 'no step or Worker "clasify"; did you mean "classify"?'),
        ({}, 'nothing for "classify"; add `classify: {output: …}` under results'),
        ({"expect": {}}, "set phase, reason, output or steps"),
        ({"results": {"classify": {"takes": "soon"}}}, '3:5: error: results.classify.takes: "soon" is not valid'),
        ({"results": {"classify": {"topic": "x"}}}, "an output goes under `output`"),
        ({"result": {}}, 'did you mean "results"'),
        ({"decisions": {"draft": "Maybe"}}, "decisions.draft.decision: Input should be 'Approve'"),
    ],
)
def test_a_scenario_that_falls_short_says_what_to_add(saved, scenario, says):
    said = reeve("simulate", TICKET, "-s", saved(scenario))
    assert (said.code, says in said.err) == (2, True), said.err


def test_a_graph_has_each_step_and_no_implied_arrow(saved):
    steps = step("a", run={"image": '"><script>'}), step("end", "x", needs=["a"]), step("c", "x", needs=["a", "end"])
    path = saved(workflow(*steps, step("d", "x"), finally_=[step("last", "x")]))
    drawn = reeve("graph", path).out
    assert [line.strip() for line in drawn.splitlines() if "->" in line] == [
        "s0 --> s2",
        "s2 --> s3",
        "s3 -.-> s4",
        "s1 -.-> s4",
    ]
    assert "<script" not in drawn
    picture = ElementTree.fromstring(reeve("graph", path, "-o", "svg").out)
    assert {'"><script>', "a", "end", "c", "d", "last"} <= {element.text for element in picture}


def test_manifests_name_the_images_and_add_shards():
    found = list(yaml.safe_load_all(reeve("manifests", "--registry", "r.test/a/", "--shard", "big").out))
    pods = [body["spec"]["template"] for body in found if body["kind"] == "Deployment"]
    images = [
        (pod["spec"]["containers"][0]["image"], pod["metadata"]["annotations"]["reeve.dev/python-image"])
        for pod in pods
    ]
    assert images == [("r.test/a/reeve-operator:0.1.0", "r.test/a/reeve-python:0.1.0")] * 2
    assert "--lease=reeve-shard-big" in pods[1]["spec"]["containers"][0]["args"]


def test_the_tree_says_what_each_step_waits_for_and_keeps_text_as_text(world):
    steps = step("ask", approval={"users": ["[red]\x1b[2Jdana"]}), step("then", "x", needs=["ask"])
    world.apply(template("t", step("deep", "sleep 99")), workflow(*steps, step("each", template="t", forEach=[1])))
    world.wait(30)
    lines = [" ".join(line.plain.split()) for line in tree.lines(tree.rows(family_in(world), world.api.now))]
    assert lines[1].startswith(r"├─ ? ask Waiting 30s waiting for [red]\x1b[2Jdana: reeve approve flow-ask-")
    assert lines[2:] == [
        "├─ · then Pending after ask",
        "└─ ▶ each Running 30s 0/1 items",
        "└─ ▶ item 0 Running 30s",
        "└─ ▶ deep Running 30s",
    ]


@pytest.mark.parametrize("form", ["json", "yaml"])
def test_printed_data_reads_back_the_same_and_cannot_act_on_a_terminal(capsys, form):

    value = {"y": ["n", "1e3", "0o7", "", "é\x9b\u202e\x1b😀", "two\nlines"]}
    printing.print_data(value, form)
    text = capsys.readouterr().out
    assert (read("f", text.encode())[0].body, text.replace("\n", "").isprintable()) == (value, True)


def edited(**changes):
    given = {"n": 1, "list": [1, 2], "guarded": 1, "gone": True, "resumes": 0} | changes
    steps = [
        step("first", "sleep 1", input={"n": given["n"]}),
        step("second", "sleep 1", input="<% steps.first.output %>"),
        step("each", "sleep 1", forEach=given["list"], input="<% item %>"),
        step("once", worker="once", input=given["guarded"]),
        step("extra", "sleep 1", when=given["gone"]),
        step("slow", "sleep 50", needs=["second", "each", "once"], join="Always"),
    ]
    return workflow(*(one for one in steps if one["name"] != given.get("drop")), resumes=given["resumes"])


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, {}),
        ({"n": 2}, {"first": "rerun", "second": "maybe", "slow": "maybe"}),
        ({"list": [2, 3, 1]}, {"each": "rerun", "slow": "maybe"}),
        ({"gone": False}, {"extra": "skip"}),
        ({"drop": "extra"}, {"extra": "drop"}),
        ({"guarded": 2}, {"once": "refuse", "slow": "maybe"}),
        ({"guarded": 2, "resumes": 1}, {"once": "rerun", "slow": "maybe"}),
    ],
)
@pytest.mark.parametrize("seconds", [10, 100], ids=["running", "ended"])
def test_a_diff_foretells_what_the_edit_then_does(world, changes, expected, seconds):
    world.apply(worker("once", run=run("sleep 1"), atMostOnce=True), edited())
    world.wait(seconds)
    before, family = len(world.ran), family_in(world)
    world.apply(edited(**changes))
    seen = replace(family.snapshot(), workflow=Workflow.parse(world.api.get(*world.subject)))
    effects = {one.step: one.effect for one in preview(seen, world.api.now, InProcess())}
    assert {name: effect for name, effect in effects.items() if effect != "keep"} == expected
    refused = world.finish().get("reason") == "EditRefused"
    assert refused == ("refuse" in effects.values())
    assert set(world.ran[before:]) == {name for name in effects if effects[name] in ("rerun", "maybe") and not refused}


def test_a_simulation_ends_though_a_failure_is_approved_for_ever(saved):
    body = workflow(step("a", "x", escalate={"groups": ["g"]}))
    body["metadata"] |= {"namespace": "prod", "ownerReferences": [{"uid": "gone"}]}
    said = reeve(
        "simulate", saved(body), "-s", saved({"results": {"a": {"error": "no"}}, "decisions": {"a": "Approve"}})
    )
    assert (said.code, "step a asks again and again" in said.err) == (2, True)
