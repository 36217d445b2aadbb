"""Loops."""

from itertools import pairwise

import pytest

from reeve.api.kubernetes.kinds import Kind
from tests.support.backups import back_up, bring_back, lose_everything
from tests.support.manifests import run, step, steps_of, template, worker, workflow
from tests.support.operator import Crash
from tests.support.world import World

UNDO = {"run": run("sleep 1"), "input": {"undo": "<% output.n %>"}}
CHILD = template("child", step("inner", "x", input="<% input %>"), output="<% steps.inner.output %>")


def counter(until=3, script="x", loop=None, **fields):
    """A step whose turns echo n = 0, 1, 2 and so on."""
    repeat = {"until": f"<% output.n >= {until} %>", "input": {"n": "<% output.n + 1 %>"}, "limit": 50} | (loop or {})
    return step("count", script, **{"input": {"n": 0, "kept": True}} | fields, repeat=repeat)


def counting(*others, spec=None, **how):
    return workflow(counter(**how), *others, output="<% steps.count.output %>", **spec or {})


def seen(world, field="n"):
    return [run.input[field] for run in world.node.runs if field in run.input]


def test_each_turn_gets_the_overlay_and_only_the_last_is_kept(world):
    status = world.finish(counting(until=11))
    assert (status["output"], status["usage"]["attempts"]) == ({"n": 11, "kept": True}, 12)
    assert seen(world) == [*range(12)]
    assert [task["metadata"]["annotations"]["reeve.dev/turn"] for task in world.tasks()] == ["11"]


def test_iteration_is_the_number_of_the_turn_that_gets_the_input_or_gave_the_output(world):
    loop = {"until": "<% iteration == 2 %>", "input": {"later": "<% iteration %>"}}
    world.finish(counting(loop=loop, input={"n": "<% iteration %>"}))
    assert [run.input for run in world.node.runs] == [{"n": 0}, {"n": 1, "later": 1}, {"n": 2, "later": 2}]


def test_turns_with_the_same_input_have_their_own_keys_retries_and_gates(world):
    fields = {"retry": {"limit": 1}, "approval": {"users": ["dana"], "message": "turn <% iteration %>"}}
    world.apply(counting(script="flaky 2", loop={"until": "<% iteration == 2 %>", "input": {}}, **fields))
    for turn in range(3):
        assert world.review()["message"] == f"turn {turn}"
        world.decide()
        world.wait(1)
    assert world.finish()["usage"]["attempts"] == 6
    assert len({run.key for run in world.node.runs}) == 3


def test_an_idempotency_key_sees_the_iteration(world):
    world.finish(counting(until=2, idempotencyKey="page-<% iteration %>"))
    assert [run.key for run in world.node.runs] == ["page-0", "page-1", "page-2"]


def test_nothing_runs_or_is_written_during_a_pause_which_survives_a_restart(world):
    world.apply(counting(until=2, loop={"every": "10m"}))
    world.wait(60)
    assert (world.status["phase"], world.status["reason"], world.node.running) == ("Running", "Sleeping", [])
    version = world.api.version
    world.start_operator()
    world.wait(500)
    assert world.api.version == version
    world.finish()
    assert [round((b.started - a.started).total_seconds()) for a, b in pairwise(world.node.runs)] == [601, 601]


def test_the_limit_fails_the_step_and_raising_it_goes_on_even_with_an_at_most_once_worker(world):
    fields = {"script": None, "worker": "once", "until": 4}
    status = world.finish(worker("once", "x", atMostOnce=True), counting(loop={"limit": 3}, **fields))
    assert steps_of(status)["count"]["reason"] == "RepeatLimitReached"
    assert status["message"] == 'step "count": repeat.until is still false after 3 turns; raise repeat.limit to go on'
    assert world.finish(counting(loop={"limit": 5}, **fields))["phase"] == "Succeeded"
    assert seen(world) == [0, 1, 2, 3, 4]


def test_an_edit_of_until_goes_on_from_the_last_turn_and_reruns_what_needs_the_loop(world):
    after = step("after", "x", needs=["count"])
    world.finish(counting(after, until=2))
    world.finish(counting(after, until=1, loop={"every": "1s"}))
    assert world.ran == ["count"] * 3 + ["after"]
    assert world.finish(counting(after, until=4))["output"]["n"] == 4
    assert world.ran == ["count"] * 3 + ["after"] + ["count"] * 2 + ["after"]


@pytest.mark.parametrize(("by", "stride"), [("<% output.n + 2 %>", 1), ("<% output.n + input.stride %>", 2)])
def test_a_change_to_the_overlay_or_to_what_it_reads_starts_over(world, by, stride):
    world.finish(counting(loop={"input": {"n": "<% output.n + input.stride %>"}}, spec={"input": {"stride": 1}}))
    world.finish(counting(loop={"input": {"n": by}}, spec={"input": {"stride": stride}}))
    assert seen(world) == [0, 1, 2, 3, 0, 2, 4]


def test_a_resume_tries_the_failed_turn_again_under_its_key(world):
    status = world.finish(counting(script="fail-on 2"))
    assert status["message"].startswith('step "count": iteration 2: ')
    world.edit(resumes=1)
    world.finish()
    assert seen(world) == [0, 1, 2, 2]
    assert world.node.runs[2].key == world.node.runs[3].key


def test_a_cancel_between_turns_and_a_restore_lose_no_turn(world):
    world.apply(counting(until=5, loop={"every": "1m"}))
    world.wait(150)
    world.edit(cancel=True)
    assert steps_of(world.finish())["count"]["phase"] == "Cancelled"
    backup = back_up(world)
    lose_everything(world)
    bring_back(world, backup)
    world.edit(cancel=False, resumes=1)
    assert world.finish()["usage"]["attempts"] == 6
    assert seen(world) == [*range(6)]


@pytest.mark.parametrize(
    ("loop", "message"),
    [
        ({"until": "<% output.m %>"}, 'iteration 0: repeat.until: <% output.m %>: output has no field "m"'),
        ({"until": "<% output.n %>"}, "iteration 0: repeat.until gives a number; it must give true or false"),
        ({"input": {"n": "<% output.m %>"}}, "iteration 1: repeat.input.n: "),
        ({"limit": 10_001}, "repeat.limit"),
        ({"limit": None}, "repeat.limit"),
    ],
)
def test_a_bad_loop_names_the_place(world, loop, message):
    status = world.finish(counting(loop=loop))
    assert status["phase"] == "Failed"
    assert message in status["message"]


def test_each_item_loops_alone_and_keeps_its_slot(world):
    fields = {"forEach": [2, 0, 3], "input": {"n": "<% item %>", "of": "<% index %>"}, "loop": {"every": "5s"}}
    status = world.finish(counting(parallelism=1, **fields))
    assert [one["n"] for one in status["output"]] == [3, 3, 3]
    assert seen(world, "of") == [0, 0, 1, 1, 1, 1, 2]


def test_an_item_at_its_limit_gives_null_if_the_step_is_optional(world):
    status = world.finish(counting(forEach=[0, 2], input={"n": "<% item %>"}, loop={"limit": 2}, optional=True))
    assert status["output"] == [None, {"n": 3}]


def test_a_template_repeats_and_its_old_children_are_removed(world):
    status = world.finish(CHILD, counting(script=None, template="child", until=5))
    assert (status["output"]["n"], status["usage"]["attempts"]) == (5, 6)
    assert (len(world.api.all(Kind.WORKFLOW)), len(world.tasks())) == (2, 2)


@pytest.mark.parametrize("fields", [{"compensate": UNDO}, {"script": None, "template": "undoable"}])
def test_compensation_undoes_every_turn_newest_first_and_a_resume_starts_over(world, fields):
    undoable = template("undoable", CHILD["spec"]["steps"][0] | {"compensate": UNDO}, output=CHILD["spec"]["output"])
    world.finish(undoable, counting(step("last", "exit 1", needs=["count"]), until=10, **fields))
    assert seen(world, "undo") == [*range(10, -1, -1)]
    assert all(first.ended <= second.started for first, second in pairwise(world.node.runs))
    status = world.finish(counting(step("last", "x", needs=["count"]), until=10, spec={"resumes": 1}, **fields))
    assert (status["phase"], seen(world)) == ("Succeeded", [*range(11)] * 2)


def test_a_deleted_turn_is_replaced_but_a_loop_that_has_lost_them_all_waits_for_a_resume(world):
    world.apply(counting(script="sleep 10", until=9))
    world.wait(35)
    world.delete_task("count")
    world.wait(25)
    assert seen(world) == [0, 1, 2, 3, 3, 4, 5]
    for task in world.tasks():
        world.api.delete(Kind.TASK, task["metadata"]["name"])
    assert steps_of(world.finish())["count"]["reason"] == "OutcomeUnknown"
    assert seen(world)[-1] == 5


@pytest.mark.parametrize(
    "fields", [{"script": None, "run": run("spend", reports=True)}, {"script": None, "template": "child"}]
)
def test_a_crash_at_any_write_neither_repeats_a_turn_nor_loses_its_usage(fields):
    def story(strike_at):
        world, moments = World(), iter(range(10**6))

        def strike(_):
            if next(moments) == strike_at:
                raise Crash

        world.wire.fault = strike
        return world.finish(CHILD, counting(until=3, **fields))["usage"], seen(world), len(world.wire.writes)

    *clean, writes = story(None)
    assert clean[0]["attempts"] == 4
    # The first turn is removed in the second half.
    assert [moment for moment in range(writes, 2 * writes) if [*story(moment)[:2]] != clean] == []


def test_removed_turns_still_count_against_the_budget_after_a_restart(world):
    world.apply(counting(until=40, spec={"budget": {"attempts": 8}}))
    world.wait(6.5)
    world.start_operator()
    assert (world.finish()["reason"], len(world.ran)) == ("BudgetExceeded", 8)


def test_a_next_input_that_cannot_be_evaluated_fails_only_its_item(world):
    loop = {"input": {"n": "<% output.n + 3 / item %>"}}
    assert world.finish(counting(forEach=[0, 1], loop=loop, optional=True))["output"] == [None, {"n": 3, "kept": True}]
