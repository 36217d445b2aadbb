"""Waits for a signal, and the URLs of callback()."""

import pytest

from reeve.api import callbacks
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.workflow import Workflow
from reeve.kube.cluster import ApiError
from tests.support.backups import back_up, bring_back, lose_everything
from tests.support.manifests import file_of, step, steps_of, template, workflow

JOB = {"when": "<% signal.job == steps.start.output.job %>", "schema": {"properties": {"rows": {"type": "integer"}}}}


def export(signal=JOB, given=None, **fields):
    start = step("start", "sleep 5", input={"job": 7} | (given or {}))
    return workflow(start, step("done", wait={"signal": signal}, **fields), output="<% steps.done.output %>")


def is_waiting(world):
    world.wait(30)
    return world.status.get("reason") == "AwaitingSignal"


def test_an_early_signal_is_kept_and_the_first_that_fits_wins(world):
    world.apply(export())
    for data in ({"job": 6}, {"job": 7, "rows": 1}, {"job": 7, "rows": 2}):
        world.signal("done", data)
    world.wait(1)
    assert world.status["signals"] == {"done": 3}
    assert world.finish()["output"] == {"job": 7, "rows": 1}
    assert not world.api.all(Kind.SIGNAL)


@pytest.mark.parametrize(
    ("data", "why"),
    [
        ({"job": 6}, "wait.signal.when is false"),
        ({"job": 7, "rows": "x"}, "signal.rows is a string, but wait.signal.schema wants an integer"),
        ({}, "wait.signal.when: <% signal.job == steps.start.output.job %>: "),
        ({"job": 7, "file": file_of("secret")}, "signal.file is a file value"),
        ({"job": 7, "text": "x" * 205_000}, "over the limit of 200 KiB"),
    ],
)
def test_a_signal_that_does_not_fit_is_shown_with_the_reason(world, data, why):
    world.apply(export())
    name = world.signal("done", data)
    assert is_waiting(world)
    assert f"ignored Signal {name}: " in world.status["message"]
    assert why in world.status["message"]
    world.signal("done", {"job": 7})
    assert world.finish()["output"] == {"job": 7}


def test_a_stream_of_misfits_is_trimmed(world):
    world.apply(export())
    names = [world.signal("done", {"job": 0}) for _ in range(30)]
    assert is_waiting(world)
    assert [body["metadata"]["name"] for body in world.api.all(Kind.SIGNAL)] == names[-20:]


def test_an_edit_of_when_judges_the_stored_signals_again(world):
    world.apply(export({"when": "<% signal.jop == 7 %>"}))
    world.signal("done", {"job": 7})
    assert is_waiting(world)
    assert world.finish(export())["output"] == {"job": 7}


def test_no_signal_from_before_its_end_satisfies_a_wait_that_runs_again(world):
    world.apply(export())
    world.signal("done", {"job": 7, "rows": 1})
    world.signal("done", {"job": 7, "rows": 2})
    world.finish()
    world.edit(reruns={"done": 1})
    assert is_waiting(world)
    world.signal("done", {"job": 7, "rows": 3})
    assert world.finish()["output"]["rows"] == 3


@pytest.mark.parametrize("ending", ["timeout", "cancel"])
def test_a_wait_that_fails_uses_its_signals_up_and_one_sent_afterwards_serves_the_resume(world, ending):
    world.apply(export({"when": "<% signal.ok %>"}, timeout="1m"))
    world.signal("done", {"ok": False})
    assert is_waiting(world)
    world.edit(cancel=ending == "cancel")
    assert steps_of(world.finish())["done"]["reason"] == {"timeout": "TimedOut", "cancel": "Cancelled"}[ending]
    assert not world.api.all(Kind.SIGNAL)
    world.signal("done", {"ok": True})
    world.wait(5)
    world.edit(cancel=False, resumes=1)
    assert world.finish()["output"] == {"ok": True}


@pytest.mark.parametrize(("sent_after", "phase"), [(20, "Succeeded"), (90, "Failed")])
def test_while_the_operator_is_away_only_a_signal_in_time_counts(world, sent_after, phase):
    world.apply(export(timeout="1m"))
    assert is_waiting(world)
    world.stop_operator()
    world.wait(sent_after)
    world.signal("done", {"job": 7})
    world.wait(600)
    world.start_operator()
    assert world.finish()["phase"] == phase


def test_a_signal_wait_has_no_default_time_out(world):
    world.apply(export())
    world.wait(400 * 86400)
    assert is_waiting(world)


@pytest.mark.parametrize("is_operator_away", [False, True])
def test_a_workflow_made_again_in_the_same_second_does_not_see_the_old_signals(world, is_operator_away):
    if is_operator_away:
        world.stop_operator()
    world.apply(export())
    world.signal("done", {"job": 7})
    world.settle()
    world.api.delete(Kind.WORKFLOW, "flow")
    world.apply(export())
    world.start_operator()
    assert is_waiting(world)
    assert not world.api.all(Kind.SIGNAL)


def test_a_signal_for_no_workflow_or_no_step_is_reported(world):
    name = world.signal("done", workflow="absent")
    world.apply(export())
    stray = world.signal("dnoe")
    world.wait(1)
    assert [event.reason for subject, event in world.events if subject == name] == ["WorkflowNotFound"]
    assert world.status["warning"] == f'Signal {stray}: no step "dnoe" waits for a signal; did you mean "done"?'


def test_each_child_of_a_template_step_is_signalled_by_its_own_name(world):
    asks = template("ask", step("answer", wait={"signal": {}}), output="<% steps.answer.output %>")
    world.apply(asks, workflow(step("each", template="ask", forEach=[1, 2]), output="<% steps.each.output %>"))
    world.wait(5)
    for number, task in enumerate(world.tasks("each")):
        world.signal("answer", number, workflow=task["status"]["workflow"])
    assert world.finish()["output"] == [0, 1]


def test_a_backup_keeps_early_signals_in_their_order_and_the_callback_key(world):
    world.enable_hooks()
    world.apply(export(given={"replyTo": "<% callback('done') %>"}))
    for rows in (1, 2):
        world.signal("done", {"job": 7, "rows": rows})
    world.wait(1)
    kept, backup = world.status["callbacks"], back_up(world)
    lose_everything(world)
    bring_back(world, backup, resume=True)
    status = world.finish()
    assert (status["output"]["rows"], status["callbacks"]) == (1, kept)
    assert not bring_back(world, backup).created, "a spent signal came back"


def test_a_namespace_whose_role_has_no_signals_is_served_and_a_wait_says_why_it_cannot_end(world):
    world.apply(export())
    world.operator.space.watch_failed(Kind.SIGNAL, ApiError(403, "Forbidden", "no"))
    world.wait(30)
    assert world.status["reason"] == "AccessDenied"
    assert "reeve enable default --add | kubectl" in world.status["message"]
    world.operator.relist(Kind.SIGNAL)
    assert is_waiting(world)


def test_a_callback_adds_no_dependency_and_its_token_is_constant_random_and_for_one_step(world):
    world.enable_hooks()
    steps = (
        step("start", "x", input={"replyTo": "<% callback('job-done') %>"}),
        step("job-done", needs=["start"], wait={"signal": {}}),
        step("other", wait={"signal": {}}),
    )
    world.apply(workflow(*steps))
    assert is_waiting(world)
    world.start_operator()
    world.edit(reruns={"start": 1})
    world.api.apply(workflow(*steps, name="second"))
    world.wait(30)
    first, again, second = (run.input["replyTo"] for run in sorted(world.node.runs, key=lambda run: run.pod))
    place, _, token = first.rpartition("/")
    assert place == "http://reeve-hooks.reeve-system.svc:8080/callbacks/default/flow/job-done"
    assert (again, len(token)) == (first, 32)
    assert not second.endswith(token)
    stored = Workflow.parse(world.api.get(Kind.WORKFLOW, "flow"))
    assert [callbacks.opens(stored, name, token) for name in ("job-done", "other")] == [True, False]


def test_a_callback_waits_for_its_receiver(world):
    world.apply(export(given={"replyTo": "<% callback('done') %>"}))
    world.wait(30)
    assert (world.status["phase"], world.status["reason"], world.ran) == ("Pending", "ReceiverNotFound", [])
    assert "reeve manifests --hooks" in world.status["message"]
    world.enable_hooks()
    world.signal("done", {"job": 7})
    assert world.finish()["phase"] == "Succeeded"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"input": "<% callback('a') %>"}, 'callback(): no step "a" waits for a signal'),
        ({"input": "<% callback(input.step) %>"}, "callback() takes the name of a step in quotes"),
        ({"run": {"image": "x", "args": ["<% callback('done') %>"]}}, "call it in the input of a Workflow's step"),
    ],
)
def test_a_bad_callback_says_what_to_write(world, fields, message):
    status = world.finish(workflow(step("a", "x") | fields, step("done", wait={"signal": {}})))
    assert status["reason"] == "InvalidSpec"
    assert message in status["message"]


def test_an_edit_of_the_time_out_does_not_lose_a_signal_that_is_being_used(world):
    world.apply(export(timeout="1h"))
    assert is_waiting(world)
    world.stop_operator()
    task = world.tasks("done")[0]
    used = {"stage": "DiscardSignals", "candidate": {"output": {"job": 7}}}
    world.api.patch(Kind.TASK, task["metadata"]["name"], {"status": used})
    world.apply(export(timeout="2h"))
    world.start_operator()
    assert world.finish()["output"] == {"job": 7}
