"""reeve simulate"""

import json

import pytest
import yaml

from tests.support.commands import reeve
from tests.support.manifests import ROOT, step, template, worker, workflow

TICKET, SCENARIO = ROOT / "examples/agents/ticket.yaml", ROOT / "examples/scenarios/ticket.yaml"


def test_the_example_scenario_holds_and_a_changed_one_does_not(saved):
    said = reeve("simulate", TICKET, "-s", SCENARIO)
    assert (said.code, json.loads(said.out)["team"], "revision 1, 2 attempts" in said.err) == (0, "technical", True)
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


def test_a_simulation_ends_though_a_failure_is_approved_for_ever(saved):
    body = workflow(step("a", "x", escalate={"groups": ["g"]}))
    body["metadata"] |= {"namespace": "prod", "ownerReferences": [{"uid": "gone"}]}
    said = reeve(
        "simulate", saved(body), "-s", saved({"results": {"a": {"error": "no"}}, "decisions": {"a": "Approve"}})
    )
    assert (said.code, "step a asks again and again" in said.err) == (2, True)


def test_a_workers_notifier_and_a_scalar_input_can_be_simulated(saved):
    gated = worker("gated", "x", approval={"groups": ["g"], "notify": "pager"})
    files = saved(gated, workflow(step("a", worker="gated"), output="<% input %>"))
    said = reeve(
        "simulate",
        files,
        "-s",
        saved({"input": "hi", "results": {"a": {}, "pager": {}}, "decisions": {"a": "Approve"}}),
    )
    assert (said.code, said.out) == (0, '"hi"\n'), said.err


def test_a_scenario_gives_files_and_only_a_program_that_can_store_one_may_return_it(saved):
    split = {"image": "a", "outputFiles": {"parts": "List"}}
    steps = [
        step("split", run=split, input="<% input %>"),
        step("each", run={"python": "x"}, forEach="<% steps.split.output.parts %>", input="<% item %>"),
    ]
    parts = [{"$file": "a.csv"}, {"$directory": "b"}]
    scenario = {
        "input": {"sales": {"$file": "sales.csv", "content": "1,2"}},
        "results": {"split": {"output": {"parts": parts}}, "each": {"output": {"$file": "plot.png"}}},
        "expect": {"output": [3, [{"$file": "plot.png"}] * 2]},
    }

    def simulate(**changes):
        flow = workflow(*steps, output=["<% input.sales.size %>", "<% steps.each.output %>"])
        return reeve("simulate", saved(flow), "-s", saved(scenario | changes))

    assert simulate().code == 0
    assert "run.outputFiles has parts, but" in " ".join(simulate(results={"split": {}}).err.split())
    assert "with no / in the name" in simulate(input={"$file": "a/b"}).err
    del split["outputFiles"]
    assert "output.parts[0] names the file" in " ".join(simulate().err.split())


def test_a_scenarios_reviewers_can_correct_only_what_is_editable(saved):
    asking = step("ask", input={"amount": 900, "order": 1}, approval={"groups": ["g"], "editable": ["amount"]})
    files = saved(workflow(asking, output="<% steps.ask.output.input.amount %>"))

    def simulate(values):
        return reeve("simulate", files, "-s", saved({"decisions": {"ask": {"decision": "Approve", "set": values}}}))

    assert simulate({"amount": 500}).out == "500\n"
    assert 'does not count: only "amount" can be corrected' in simulate({"order": 2}).err
