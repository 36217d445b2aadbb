from dataclasses import replace

import pytest

from reeve.controller import fair_queue, refusals, work_queue
from reeve.controller.limits.admitter import Admitter
from reeve.controller.limits.standbys import Standbys
from reeve.engine import pods
from reeve.engine.kinds.supervise import calls
from reeve.engine.refusal import Refusal
from reeve.engine.task_stages.attempt import file_guard, outcome, stopping
from reeve.engine.task_stages.context import Permit
from reeve.engine.workflow.steps import item_status
from reeve.kube.cluster import ApiError
from tests.support.file_simulation import WithFiles, WithRequirements
from tests.support.manifests import run, step, worker, workflow
from tests.support.operator import Crash
from tests.support.refund_simulation import Refunds
from tests.support.simulation import LastingTrouble, Restore, Simulation
from tests.support.standby_simulation import WithStandby
from tests.support.world import World

SEEDS = range(150)
# The seeds that catch the two rarest planted bugs come first, which saves a search of a minute for each.
TELLING_SEEDS = (106, 119, *SEEDS)
TROUBLE_SEEDS = range(60)
SAGA = (
    worker("once", "sleep 1", atMostOnce=True, concurrency=1),
    workflow(
        step("a", worker="once", forEach=[1, 2], compensate={"run": run("sleep 1")}),
        step("b", run=run("save; spend; flaky 9", reports=True), retry={"limit": 1}, input="<% steps.a.output %>"),
        finally_=[step("c", "sleep 1")],
    ),
)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_invariants_hold_under_random_faults(seed):
    assert Simulation(seed).run().world.status["finishedAt"]


@pytest.mark.parametrize("seed", TROUBLE_SEEDS)
def test_the_invariants_hold_under_errors_that_last(seed):
    assert LastingTrouble(seed).run().world.status["finishedAt"]


@pytest.mark.parametrize("seed", range(40))
def test_the_invariants_hold_across_a_restore(seed):
    assert Restore(seed).run().world.status["finishedAt"]


@pytest.mark.parametrize("seed", range(30))
def test_the_invariants_hold_with_files(seed):
    assert WithFiles(seed).run().world.status["finishedAt"]


@pytest.mark.parametrize("seed", range(20))
def test_the_invariants_hold_with_requirements(seed):
    assert WithRequirements(seed).run().world.status["finishedAt"]


@pytest.mark.parametrize("seed", range(30))
def test_the_invariants_hold_with_standby_pods(seed):
    assert WithStandby(seed).run().world.status["finishedAt"]


@pytest.mark.parametrize(
    ("target", "name", "bug", "caught_by"),
    [
        (Standbys, "_is_free_for", lambda *_: True, "two attempts have one pod"),
        (pods, "lingers_until", lambda *_: None, "had yet to stop|had stopped"),
    ],
    ids=["a claimed pod is offered again", "nothing waits for an exit"],
)
def test_the_simulation_catches_a_planted_bug_in_standby_pods(monkeypatch, target, name, bug, caught_by):
    monkeypatch.setattr(target, name, bug)
    with pytest.raises(AssertionError, match=caught_by):
        all(WithStandby(seed).run() for seed in SEEDS)


@pytest.mark.parametrize("seed", range(40))
def test_an_agent_refunds_each_order_once(seed):
    assert Refunds(seed).run().world.status["phase"] == "Succeeded"


@pytest.mark.parametrize("name", ["_earlier_success", "is_in_doubt"])
def test_the_simulation_catches_a_supervisor_that_forgets_a_call(monkeypatch, name):
    monkeypatch.setattr(calls, name, lambda *_: None)
    with pytest.raises(AssertionError, match="an order was refunded twice"):
        all(Refunds(seed).run() for seed in TELLING_SEEDS)


def test_the_simulation_catches_a_forged_file_that_nothing_checks(monkeypatch):
    monkeypatch.setattr(file_guard, "check", lambda *_: None)
    with pytest.raises(AssertionError, match="a forged file was passed on"):
        all(WithFiles(seed).run() for seed in SEEDS)


@pytest.mark.parametrize("fault", [Crash(), ApiError(0, "NoAnswer", "lost")], ids=["crash", "lost reply"])
def test_a_fault_before_or_after_any_one_write_changes_nothing(fault):
    def story(strike_at):
        world, moments = World(), iter(range(10**6))

        def strike(moment):
            if next(moments) == strike_at:
                raise fault

        world.wire.fault = strike
        status = world.finish(*SAGA)
        return len(world.wire.writes), (status["message"], status["usage"], sorted(world.ran))

    writes, clean = story(None)
    assert clean[2] == ["a", "a", "a", "a", "b", "b", "c"]
    assert [moment for moment in range(2 * writes) if story(moment)[1] != clean] == []


def forgetting_what_was_created(count):
    return lambda record, group, seen: count(record.but(created="", succeeded=""), replace(group, deleted=[]), seen)


@pytest.mark.parametrize(
    ("target", "name", "bug", "fault", "caught_by"),
    [
        (item_status, "count", forgetting_what_was_created(item_status.count), "delete_task", "ran again|twice"),
        (outcome, "ended_before", lambda pod, _: pod.exit is not None, "evict", "stopped worker's|another result"),
        (stopping, "FORCE_DELETE_WAIT", stopping.FORCE_DELETE_WAIT * 0, "delete_pod", "attempts of a Task overlap"),
        (Admitter, "request", lambda self, task: Permit(granted=True), "reorder", "(concurrency|budget) was exceeded"),
    ],
    ids=["a deleted Task is made again", "exit 0 is always success", "no wait for a force-deleted pod", "no admitter"],
)
def test_the_simulation_catches_a_planted_bug(monkeypatch, target, name, bug, fault, caught_by):
    monkeypatch.setattr(target, name, bug)
    with pytest.raises(AssertionError, match=caught_by):
        all(Simulation(seed).with_only(fault).run() for seed in TELLING_SEEDS)


@pytest.mark.parametrize(
    ("target", "name", "bug", "caught_by"),
    [
        (fair_queue, "RESERVED_RECONCILES", 0, "a neighbour is held up"),
        (work_queue, "LONGEST_BACKOFF_SECONDS", 0.05, "does not back off"),
        (refusals, "FIRST_PAUSE", refusals.FIRST_PAUSE * 0, "does not back off"),
        (refusals.Backoff, "is_shown", False, "names no cause"),
        (Refusal, "final_message", lambda self, start_timeout: None, "never gives up"),
    ],
    ids=[
        "one namespace takes every reconcile",
        "a failed reconcile does not back off",
        "a refused create does not back off",
        "a refusal is not shown",
        "startTimeout is not applied to a refusal",
    ],
)
def test_errors_that_last_catch_a_planted_bug(monkeypatch, target, name, bug, caught_by):
    monkeypatch.setattr(target, name, bug)
    with pytest.raises(AssertionError, match=caught_by):
        all(LastingTrouble(seed).run() for seed in TROUBLE_SEEDS)
