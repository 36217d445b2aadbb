"""Workflows that share a concurrency key."""

import asyncio

import pytest

from reeve.api.kubernetes.kinds import Kind
from reeve.client import controls
from reeve.controller.limits.run_queues import RunQueues
from reeve.engine.workflow.run_queue import Admission
from tests.support.backups import PersonsWire, back_up, bring_back, lose_everything
from tests.support.commands import reeve
from tests.support.manifests import phases, run, step, template, templated, workflow
from tests.support.queue_simulation import WithRivals
from tests.support.troubles import MINUTE

CLEAN_UP = {"finally_": [step("last", "sleep 5")]}


def flow(name, script="sleep 10", *, customer="acme", policy=None, limit=None, **spec):
    concurrency = {"key": "c-<% input.customer %>", "policy": policy, "limit": limit}
    concurrency = {field: value for field, value in concurrency.items() if value}
    return workflow(step(name, script), name=name, input={"customer": customer}, concurrency=concurrency, **spec)


def status(world, name):
    return world.api.get(Kind.WORKFLOW, name)["status"]


def states(world):
    found = {body["metadata"]["name"]: body["status"] for body in world.api.all(Kind.WORKFLOW)}
    return {name: one.get("reason", one["phase"]) for name, one in found.items()}


def edit(world, name, **spec):
    world.api.patch(Kind.WORKFLOW, name, {"spec": spec})


def test_runs_start_in_the_order_of_creation_and_other_keys_do_not_wait(world):
    world.stop_operator()
    world.apply(flow("c"), flow("b"), flow("a", timeout="15s"), flow("other", customer="x"))
    world.start_operator()
    world.wait(5)
    assert states(world) == {"c": "Running", "b": "Queued", "a": "Queued", "other": "Running"}
    assert status(world, "a")["message"] == 'the concurrency key "c-acme" allows 1 run at a time; waiting for b'
    assert "startedAt" not in status(world, "a")
    world.wait(60)
    assert [name for name in world.ran if name != "other"] == ["c", "b", "a"]
    assert set(states(world).values()) == {"Succeeded"}
    assert [event.reason for name, event in world.events if name == "a"][:2] == ["Queued", "Started"]


def test_a_limit_of_two_runs_two_and_a_long_queue_costs_few_writes_a_run(world):
    world.apply(*(flow(f"r{number}", limit=2) for number in range(16)))
    world.wait(5)
    assert sorted(world.ran) == ["r0", "r1"]
    assert status(world, "r2")["message"].endswith("allows 2 runs at a time; waiting for r0, r1")
    world.wait(120)
    assert set(states(world).values()) == {"Succeeded"}
    assert sum(change.subject.metadata.name == "r15" for change in world.changes) <= 9


def test_replace_cancels_the_older_runs_through_their_status_and_waits_for_their_end(world):
    world.apply(flow("old", "sleep 100", policy="Replace", **CLEAN_UP))
    world.wait(3)
    world.apply(flow("middle", policy="Replace", **CLEAN_UP), flow("new", policy="Replace"))
    world.run_until(lambda: "last" in world.ran)
    assert states(world) == {"old": "Finalizing", "middle": "Replaced", "new": "Queued"}
    world.wait(60)
    assert states(world) == {"old": "Replaced", "middle": "Replaced", "new": "Succeeded"}
    assert world.ran == ["old", "last", "new"]
    assert status(world, "middle")["message"].startswith("replaced by new, which has the same concurrency key")
    assert {body["metadata"]["generation"] for body in world.api.all(Kind.WORKFLOW)} == {1}
    edit(world, "middle", resumes=1)
    world.wait(60)
    assert (states(world)["middle"], world.ran[3:]) == ("Succeeded", ["middle", "last"])


def test_replace_cancels_only_as_many_as_it_must(world):
    world.apply(flow("a", "sleep 100", limit=2), flow("b", "sleep 100", limit=2))
    world.wait(3)
    world.apply(flow("c", "sleep 100", limit=2, policy="Replace"))
    world.wait(50)
    assert states(world) == {"a": "Replaced", "b": "Running", "c": "Running"}


def test_forbid_fails_the_newer_run_and_a_resume_tries_again(world):
    world.apply(flow("a", policy="Forbid"), flow("b", policy="Forbid", **CLEAN_UP))
    world.wait(3)
    assert states(world) == {"a": "Running", "b": "ConcurrencyForbidden"}
    assert phases(world.status) == {"b": "Skipped", "last": "Skipped"}
    world.edit(resumes=1)
    world.wait(60)
    assert (states(world)["b"], world.ran) == ("ConcurrencyForbidden", ["a"])
    world.edit(resumes=2)
    assert (world.finish()["phase"], world.ran) == ("Succeeded", ["a", "b", "last"])


def test_a_run_that_is_cancelled_in_the_queue_runs_nothing_and_a_resume_puts_it_at_the_back(world):
    world.apply(flow("a"), flow("b", **CLEAN_UP), flow("c"))
    world.wait(2)
    edit(world, "b", cancel=True)
    world.wait(2)
    assert (states(world)["b"], status(world, "c")["concurrency"]["waitingFor"]) == ("Cancelled", ["a"])
    edit(world, "b", cancel=None, resumes=1)
    world.wait(60)
    assert world.ran == ["a", "c", "b", "last"]


@pytest.mark.parametrize("cancelled", [False, True])
def test_an_edit_of_a_finished_run_queues_only_if_a_step_has_to_run(world, cancelled):
    world.finish(flow("a"))
    world.apply(flow("b", "sleep 30"))
    world.wait(2)
    edit(world, "a", timeout="1h")
    world.wait(2)
    assert states(world)["a"] == "Succeeded"
    edit(world, "a", steps=[step("a", "sleep 2")])
    world.wait(2)
    assert states(world)["a"] == "Queued"
    edit(world, "a", cancel=cancelled)
    world.wait(60)
    assert (states(world)["a"], world.ran[2:]) == (("Cancelled", []) if cancelled else ("Succeeded", ["a"]))


def test_a_compensation_that_is_tried_again_waits_for_the_slot_whatever_the_policy(world):
    failing = flow("a", policy="Forbid")
    failing["spec"]["steps"] = [
        step("a", "sleep 1", compensate={"run": run("fail-on 0"), "input": {"n": 0}}),
        step("bad", "fail-on 0", input={"n": 0}, needs=["a"]),
    ]
    assert world.finish(failing)["reason"] == "CompensationFailed"
    world.apply(flow("b", "sleep 30"))
    world.wait(2)
    edit(world, "a", resumes=1)
    world.wait(10)
    assert (states(world)["a"], world.ran[3:]) == ("Queued", ["b"])
    world.wait(60)
    assert world.ran[3:] == ["b", "a"]


def test_an_edit_moves_a_queued_run_but_cannot_change_the_key_of_a_run_under_way(world):
    world.apply(flow("a", "sleep 100"), flow("b", "sleep 100"), flow("c", "sleep 100"), flow("d", "sleep 100"))
    world.wait(2)
    edit(world, "b", input={"customer": "other"})
    edit(world, "c", concurrency=None)
    edit(world, "a", input={"customer": "other"})
    world.wait(2)
    assert states(world) == {"a": "EditRefused", "b": "Running", "c": "Running", "d": "Queued"}
    assert 'holds the concurrency key "c-acme", and this edit would make it "c-other"' in status(world, "a")["message"]
    edit(world, "a", resumes=1)
    world.wait(2)
    assert set(states(world).values()) == {"Running"}


def test_a_queued_run_with_an_invalid_edit_lets_others_pass(world):
    world.apply(flow("a"), flow("b", timeout="20s"), flow("c"))
    world.wait(2)
    edit(world, "b", output="<% nothing %>")
    world.wait(60)
    assert states(world) == {"a": "Succeeded", "b": "InvalidSpec", "c": "Succeeded"}
    edit(world, "b", output=None)
    world.wait(60)
    assert (states(world)["b"], world.ran) == ("Succeeded", ["a", "c", "b"])


def test_a_child_shares_its_ancestors_slot_and_queues_for_another_key(world):
    child = template("child", step("work", "sleep 10"), concurrency={"key": "c-<% input.customer %>"})
    parent = flow("parent")
    parent["spec"]["steps"] = [step("each", template="child", forEach=["acme", "acme", "x", "x"])]
    parent["spec"]["steps"][0]["input"] = {"customer": "<% item %>", "n": "<% index %>"}
    world.apply(child, parent, templated("child", name="rival", input={"customer": "acme"}))
    world.wait(5)
    places = sorted(
        (one["key"], one["state"]) for one in (status(world, name)["concurrency"] for name in states(world))
    )
    assert [state for _, state in places] == ["Holding", "Queued", "Shared", "Shared", "Holding", "Queued"]
    world.wait(60)
    assert set(states(world).values()) == {"Succeeded"}


def test_a_deleted_run_keeps_its_slot_until_its_pod_has_stopped(world):
    world.apply(flow("a", "sleep 100"), flow("b"))
    world.wait(3)
    overlaps = []
    world.node.observers.append(lambda started: overlaps.extend(one for one in world.node.running if one != started))
    world.api.delete(Kind.WORKFLOW, "a")
    assert (world.finish()["phase"], overlaps) == ("Succeeded", [])


def test_an_older_workflow_that_never_gets_a_status_holds_up_others_for_a_minute_at_most(world):
    unseen = flow("stuck")
    unseen["status"] = {"aFieldOfANewerVersion": 1}
    world.stop_operator()
    world.apply(unseen, flow("b"))
    world.api.objects[Kind.WORKFLOW]["stuck"]["status"] = unseen["status"]
    world.start_operator()
    world.wait(MINUTE.seconds - 1)
    assert world.status["reason"] == "Queued"
    assert world.finish()["phase"] == "Succeeded"


def test_a_restore_keeps_the_slot_and_the_order(world):
    world.apply(flow("c", "sleep 30"), flow("b"), flow("a"))
    world.wait(5)
    backup = back_up(world)
    lose_everything(world)
    bring_back(world, backup)
    for name in "abc":
        world.wait(100)
        assert world.ran == ["c"]
        asyncio.run(controls.resume(PersonsWire(world.api), "default", name))
    world.wait(300)
    assert world.ran == ["c", "c", "b", "a"]


@pytest.mark.parametrize(
    ("key", "problem"),
    [
        ("<% steps.a.output %>", "steps"),
        ("<% input.nobody %>", "nobody"),
        ("<% input %>", "gives an object; it must give a string or an integer"),
        ("x" * 254, "gives 254 characters"),
    ],
)
def test_lint_and_the_operator_refuse_a_bad_key(world, saved, key, problem):
    assert reeve("lint", "--strict", saved(flow("a"))).code == 0
    bad = workflow(step("a", "sleep 1"), concurrency={"key": key})
    for message in (reeve("lint", saved(bad)).out, world.finish(bad)["message"]):
        assert "spec.concurrency.key" in message
        assert problem in message


@pytest.mark.parametrize("seed", range(12))
def test_the_invariants_hold_under_random_faults_with_rivals(seed):
    assert WithRivals(seed).run().world.status["finishedAt"]


@pytest.mark.parametrize(
    ("name", "bug", "caught_by"),
    [("request", lambda *_: Admission(may_start=True), "too many runs"), ("_await_older", lambda *_: None, "jumped")],
)
def test_the_simulation_catches_a_planted_bug(monkeypatch, name, bug, caught_by):
    monkeypatch.setattr(RunQueues, name, bug)
    with pytest.raises(AssertionError, match=caught_by):
        all(WithRivals(seed).run() for seed in range(150))


def test_a_finished_run_that_gains_a_key_and_a_finally_step_waits_for_a_slot(world):
    world.apply(workflow(step("a", "sleep 10"), name="a", input={"customer": "acme"}), flow("b", "sleep 100"))
    world.wait(30)
    world.apply(flow("a", **CLEAN_UP))
    world.wait(30)
    assert (states(world)["a"], "last" in world.ran) == ("Queued", False)
    world.wait(100)
    assert (states(world)["a"], "last" in world.ran) == ("Succeeded", True)


def test_a_queued_run_that_is_cancelled_while_its_spec_is_invalid_runs_nothing(world):
    world.apply(flow("a", "sleep 100"), flow("b", **CLEAN_UP))
    world.wait(5)
    edit(world, "b", cancel=True, steps=[step("b", "x", needs=["absent"])])
    world.wait(5)
    edit(world, "b", steps=[step("b", "x")])
    world.wait(200)
    assert (states(world)["b"], world.ran) == ("Cancelled", ["a"])
