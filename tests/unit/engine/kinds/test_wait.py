"""Waits for a duration or a time."""

from datetime import timedelta

import pytest

from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import parse_time
from reeve.api.schema.fields import time_text
from tests.support.backups import back_up, bring_back, lose_everything
from tests.support.manifests import phases, run, step, steps_of, task, template, workflow


def sleeper(duration="1h", **fields):
    return step("pause", wait={"for": duration}, **fields)


def seconds_taken(status):
    return round((parse_time(status["finishedAt"]) - parse_time(status["startedAt"])).total_seconds())


def test_a_sleep_has_no_pod_makes_no_write_and_keeps_its_clock_across_a_restart(world):
    world.apply(workflow(sleeper("3h")))
    world.wait(1800)
    end = world.tasks()[0]["status"]["wait"]["until"]
    assert (world.status["phase"], world.status["reason"]) == ("Running", "Sleeping")
    assert world.status["message"] == f'step "pause": waiting until {end}'
    version = world.api.version
    world.start_operator()
    world.wait(7200)
    assert world.api.version == version
    status = world.finish()
    assert (status["phase"], seconds_taken(status), status["usage"]["attempts"]) == ("Succeeded", 3 * 3600, 0)
    assert not world.api.all(Kind.JOB)


@pytest.mark.parametrize(
    ("wait", "seconds"),
    [
        ({"for": "<% input.minutes %>m"}, 120),
        ({"for": "<% duration('1m') + duration('29.6s') %>"}, 90),
        ({"until": "<% timestamp(input.start) + duration('5m') %>"}, 300),
        ({"until": "2001-01-01T00:00:00+02:00"}, 0),
    ],
)
def test_the_end_can_come_from_expressions(world, wait, seconds):
    status = world.finish(workflow(step("a", wait=wait), input={"minutes": 2, "start": time_text(world.api.now)}))
    assert (status["phase"], seconds_taken(status)) == ("Succeeded", seconds)


@pytest.mark.parametrize(
    ("fields", "reason", "message"),
    [
        ({"wait": {"for": "soon"}}, "InvalidSpec", 'wait.for is "soon"; it must be a duration with its unit'),
        ({"wait": {"for": "<% 5 %>"}}, "StepFailed", "wait.for is a number; it must be a duration with its unit"),
        ({"wait": {"until": "2030-01-01"}}, "InvalidSpec", "it must be a time with its zone"),
        ({"wait": {"until": "9999-12-31T23:59:59-09:00"}}, "InvalidSpec", "it must be a time with its zone"),
        ({"wait": {}}, "InvalidSpec", "set exactly one of for, until and signal"),
        ({"wait": {"for": "1s", "signal": {}}}, "InvalidSpec", "set exactly one of for, until and signal"),
        ({"wait": {"for": "1s"}, "forEach": [1]}, "InvalidSpec", "put the wait in a template"),
        ({"wait": {"signal": {"when": "yes"}}}, "InvalidSpec", "wait.signal.when must be one <% expression %>"),
        ({"wait": {"signal": {"schema": {"type": 1}}}}, "InvalidSpec", "wait.signal.schema"),
    ],
)
def test_a_bad_wait_says_what_to_write(world, fields, reason, message):
    status = world.finish(workflow(step("a", **fields)))
    assert status["reason"] == reason
    assert message in status["message"]


def test_a_task_of_ones_own_cannot_wait(world):
    assert world.finish(task(wait={"for": "1s"}))["reason"] == "InvalidSpec"


def test_waits_take_no_slot_of_parallelism(world):
    waits = [step(f"w{number}", wait={"for": "1m"}) for number in range(3)]
    status = world.finish(workflow(*waits, step("a", "sleep 20"), step("b", "sleep 20"), parallelism=1))
    assert seconds_taken(status) == 60
    assert world.node.runs[1].started >= world.node.runs[0].started + timedelta(seconds=20)


@pytest.mark.parametrize(("timeout", "phase"), [("59m", "Failed"), ("61m", "Succeeded")])
def test_a_time_out_before_the_end_fails_the_wait_even_if_the_operator_was_away(world, timeout, phase):
    world.apply(workflow(sleeper(timeout=timeout)))
    world.wait(5)
    world.stop_operator()
    world.wait(7200)
    world.start_operator()
    record = steps_of(world.finish())["pause"]
    assert (record["phase"], record.get("reason")) == (phase, "TimedOut" if phase == "Failed" else None)


def test_a_resume_a_suspension_and_an_edit_of_the_time_out_keep_the_end(world):
    world.apply(workflow(sleeper()))
    world.wait(600)
    end = world.tasks()[0]["status"]["wait"]["until"]
    world.edit(cancel=True)
    assert phases(world.finish()) == {"pause": "Cancelled"}
    world.edit(cancel=False, resumes=1)
    world.wait(600)
    world.edit(suspend=True, steps=[sleeper(timeout="2h")])
    world.wait(600)
    world.edit(suspend=False)
    assert world.finish()["finishedAt"] == end
    assert len(world.tasks()) == 3


def test_an_edit_of_the_duration_starts_the_clock_again(world):
    world.apply(workflow(sleeper()))
    world.wait(600)
    world.edit(steps=[sleeper("1m")])
    assert seconds_taken(world.finish()) == 660


def test_a_failed_step_ends_the_run_without_waiting_and_mending_it_brings_the_wait_back(world):
    status = world.finish(workflow(sleeper(), step("a", "sleep 5; exit 1")))
    assert (seconds_taken(status), phases(status)) == (5, {"pause": "Skipped", "a": "Failed"})
    assert status["message"].startswith('step "a"')
    end = world.tasks("pause")[0]["status"]["wait"]["until"]
    world.edit(steps=[sleeper(), step("a", "sleep 1")])
    assert (world.finish()["phase"], world.status["finishedAt"]) == ("Succeeded", end)


def test_a_sleep_does_not_hide_a_request_and_is_not_one(world):
    world.apply(workflow(sleeper(), step("a", run=run("x"), approval={"users": ["dana"]})))
    world.review()
    assert (world.status["reason"], phases(world.status)) == ("AwaitingApproval", {"pause": "Running", "a": "Waiting"})


def test_a_restored_sleep_ends_when_it_would_have(world):
    world.apply(template("nap", sleeper()), workflow(step("each", template="nap", forEach=[1, 2])))
    world.wait(600)
    backup = back_up(world)
    lose_everything(world)
    bring_back(world, backup, resume=True)
    assert world.finish()["finishedAt"] == world.tasks("pause")[0]["status"]["wait"]["until"]


@pytest.mark.parametrize("ending", ["timeout", "cancel"])
def test_a_resumed_wait_is_withdrawn_once_when_another_step_fails(world, ending):
    wait = step("pause", wait={"signal": {}}, timeout="1m")
    world.apply(workflow(wait))
    world.wait(5)
    world.edit(cancel=ending == "cancel")
    world.finish()
    world.edit(cancel=False, resumes=1, steps=[wait, step("a", "sleep 5; exit 1")])
    assert phases(world.finish()) == {"pause": "Skipped", "a": "Failed"}
    assert len(world.tasks("pause")) == 2
    world.edit(steps=[wait, step("a", "sleep 1")])
    world.signal("pause")
    assert world.finish()["phase"] == "Succeeded"
