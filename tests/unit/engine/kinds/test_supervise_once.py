import pytest

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from tests.support.manifests import changed, decisions, steps_of
from tests.support.refunds import DANA, DONE, asks, last_history, rounds_asked, runs_of, support

TWICE = (asks("refund 7"), asks("refund 7"), DONE)


def agent(world):
    return steps_of(world.finish())["agent"]


def refund_under_way(world):
    world.run_until(lambda: runs_of(world, "refund"))
    world.settle()
    return runs_of(world, "refund")[-1]


def test_the_same_call_runs_once_and_asks_nobody_again(world):
    plans = (asks("refund 7", "refund 7", "refund 8"), asks("refund 7", "look 1", "look 1"), DONE)
    world.apply(*support(*plans, refund={"approval": DANA}))
    for _ in range(2):
        world.decide()
        world.wait(1)
    assert world.finish()["output"] == "closed"
    assert (sorted(run.input["n"] for run in runs_of(world, "refund")), len(runs_of(world, "look"))) == ([7, 8], 2)
    assert [(call["output"]["n"], call.get("reused", False)) for call in last_history(world)[:4]] == [
        (7, False),
        (7, True),
        (8, False),
        (7, True),
    ]
    assert decisions(world.tasks()[0]["status"]) == [("Reuse", "Reused")] * 2


def test_a_result_is_reused_from_beyond_the_history_and_across_a_resume(world):
    plans = (asks("refund 7"), asks("look 1"), asks("refund 7"), DONE)
    world.finish(*support(*plans, historyRounds=1, maxRounds=2))
    world.edit(resumes=1)
    assert (world.finish()["output"], len(runs_of(world, "refund"))) == ("closed", 1)
    assert last_history(world) == [{"worker": "refund", "input": {"n": 7}, "output": {"n": 7}, "reused": True}]


def test_a_call_that_definitely_failed_may_be_asked_for_again_in_a_later_round(world):
    world.finish(*support(asks("refund 0", "refund 0"), asks("refund 0"), DONE))
    assert len({run.key for run in runs_of(world, "refund")}) == len(runs_of(world, "refund")) == 2
    assert [("error" in call, "reused" in call) for call in last_history(world)] == [
        (True, False),
        (True, True),
        (True, False),
    ]


def test_a_rejected_call_may_be_asked_for_again(world):
    world.apply(*support(*TWICE, refund={"approval": DANA}))
    world.decide("Reject")
    world.wait(1)
    world.decide()
    assert (world.finish()["output"], len(runs_of(world, "refund"))) == ("closed", 1)


@pytest.mark.parametrize("blow", [Kind.POD, Kind.TASK])
def test_an_unknown_outcome_stops_the_supervisor_until_a_person_resumes(world, blow):
    *workers, flow = support(asks("refund 7", "look 1"), DONE)
    world.apply(*workers, flow)
    started = refund_under_way(world)
    world.api.delete(blow, started.pod if blow is Kind.POD else started.labels[names.TASK])
    record = agent(world)
    assert (record["reason"], rounds_asked(world)) == ("OutcomeUnknown", [1])
    assert 'Worker "refund" in round 1 may have had its effect' in record["message"]
    assert world.finish(changed(flow, "spec.steps.0.supervise.maxRounds", 20))["reason"] == "EditRefused"
    world.edit(resumes=1)
    assert (world.finish()["output"], len(runs_of(world, "refund"))) == ("closed", 1)
    assert ["output" in call for call in last_history(world)] == [False, True]


def test_after_a_person_has_let_it_go_on_the_planner_may_ask_again_under_the_same_key(world):
    world.apply(*support(*TWICE, step_fields={"escalate": DANA}))
    world.node.evict(refund_under_way(world).pod)
    assert "may have had its effect" in world.review()["message"]
    assert len(runs_of(world, "refund")) == 1
    world.decide(comment="it never arrived")
    assert world.finish()["output"] == "closed"
    first, second = runs_of(world, "refund")
    assert (first.key, last_history(world)[1]["comment"]) == (second.key, "it never arrived")


def test_a_rejected_escalation_does_not_settle_the_doubt(world):
    world.apply(*support(*TWICE, step_fields={"escalate": DANA}))
    world.node.evict(refund_under_way(world).pod)
    world.decide("Reject")
    world.finish()
    world.edit(resumes=1)
    assert "may have had its effect" in world.review()["message"]


def test_a_call_that_a_cancel_put_in_doubt_is_reported_before_anything_goes_on(world):
    world.apply(*support(*TWICE))
    refund_under_way(world)
    world.edit(cancel=True)
    world.finish()
    world.edit(cancel=None, resumes=1)
    assert (agent(world)["reason"], rounds_asked(world), len(runs_of(world, "refund"))) == ("OutcomeUnknown", [1], 1)


@pytest.mark.parametrize(("again", "reason"), [("refund 7", "OutcomeUnknown"), ("refund 8", None)])
def test_a_call_whose_task_was_deleted_long_ago_is_not_made_again(world, again, reason):
    world.apply(*support(asks("refund 7"), asks("look 1"), asks(again), DONE, historyRounds=0))
    world.run_until(lambda: runs_of(world, "look"))
    world.api.delete(Kind.TASK, runs_of(world, "refund")[0].labels[names.TASK])
    assert (agent(world).get("reason"), len(runs_of(world, "refund"))) == (reason, 1 if reason else 2)


def test_two_agents_make_one_refund_for_one_order_if_the_worker_has_a_key(world):
    keyed = {"idempotencyKey": "order-<% input.n %>"}
    world.apply(*support(*TWICE, refund=keyed, name="other"))
    assert world.finish(*support(*TWICE, refund=keyed))["output"] == "closed"
    assert [run.key for run in runs_of(world, "refund")] == ["order-7"]


def test_a_later_call_that_matches_either_version_of_a_corrected_call_is_the_same_call(world):
    plans = (asks("refund 9"), asks("refund 9", "refund 5"), DONE)
    world.apply(*support(*plans, refund={"approval": DANA | {"editable": ["n"]}}))
    world.decide(set={"n": 5})
    assert (world.finish()["output"], [run.input for run in runs_of(world, "refund")]) == ("closed", [{"n": 5}])
    told = {"worker": "refund", "output": {"n": 5}, "correctedInput": {"n": 5}}
    assert last_history(world) == [
        told | {"input": {"n": 9}},
        told | {"input": {"n": 9}, "reused": True},
        told | {"input": {"n": 5}, "reused": True},
    ]
