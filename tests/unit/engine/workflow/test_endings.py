"""Time-outs, cancel, suspend, finally, compensation and retention."""

import pytest

from reeve.api.kubernetes.kinds import Kind
from tests.support.manifests import phases, run, step, steps_of, worker, workflow

OK, FAILS, LONG = "sleep 1", "exit 1; say it broke", "sleep 3000"
TELL = [step("tell", OK, input="<% workflow.phase %>")]


def undone(name, script=OK, undo=OK, **fields):
    compensate = {"run": run(undo), "input": {"undo": name, "output": "<% output %>"}}
    return step(name, script, **{"compensate": compensate} | fields)


def undoings(world):
    return [(run.input["undo"], run.input["output"]) for run in world.node.runs if "undo" in str(run.input)]


@pytest.mark.parametrize(
    ("script", "spec", "phase", "reason"),
    [
        (OK, {}, "Succeeded", None),
        (FAILS, {}, "Failed", "StepFailed"),
        (LONG, {"timeout": "1m"}, "Failed", "TimedOut"),
        (OK, {"timeout": "1m", "suspend": True}, "Failed", "TimedOut"),
        (OK, {"cancel": True}, "Cancelled", "Cancelled"),
    ],
)
def test_finally_runs_last_on_every_ending(world, script, spec, phase, reason):
    status = world.finish(workflow(step("a", script), finally_=TELL, **spec))
    *others, last = world.node.runs
    assert (status["phase"], status.get("reason"), last.input) == (phase, reason, phase)
    assert all(run.ended <= last.started for run in others)


def test_one_failed_finally_step_holds_back_no_other_and_fails_the_workflow(world):
    status = world.finish(workflow(step("a", OK), finally_=[step("b", FAILS), step("c", OK, needs=["b"])]))
    assert (status["message"], world.ran) == ('finally step "b": exit code 1: it broke', ["a", "b", "c"])


@pytest.mark.parametrize(
    ("waiting", "reason"),
    [
        ({"run": run(LONG)}, None),
        ({"run": run(OK, image="missing")}, "CannotStart"),
        ({"run": run(FAILS), "retry": {"limit": 1, "backoff": "1h"}}, "Backoff"),
        ({"worker": "absent"}, "WorkerNotFound"),
        ({"worker": "single", "forEach": [1, 2]}, "ConcurrencyLimit"),
    ],
)
@pytest.mark.parametrize("suspend", [False, True])
def test_cancel_in_each_waiting_state(world, waiting, reason, suspend):
    world.apply(worker("single", LONG, concurrency=1), workflow(step("a", **waiting), finally_=TELL))
    world.wait(30)
    assert world.status.get("reason") == reason
    world.edit(suspend=suspend)
    world.wait(1)
    world.edit(cancel=True)
    status = world.finish()
    assert (status["phase"], phases(status)) == ("Cancelled", {"a": "Cancelled", "tell": "Succeeded"})
    assert (world.node.running, world.api.all(Kind.SERVICE_ACCOUNT)) == ([], [])


def test_cancelling_what_has_ended_changes_nothing(world):
    before = world.finish(workflow(step("a", OK)))
    world.edit(cancel=True)
    after = world.finish()
    assert (after["phase"], after["finishedAt"]) == ("Succeeded", before["finishedAt"])


def test_suspend_lets_attempts_finish_and_holds_back_steps_and_retries(world):
    flaky = step("flaky", "sleep 5; flaky 2", retry={"limit": 1})
    world.apply(workflow(step("a", "sleep 5"), step("b", OK, needs=["a"]), flaky))
    world.run_until_running(2)
    world.edit(suspend=True)
    world.wait(600)
    assert phases(world.status) == {"a": "Succeeded", "b": "Pending", "flaky": "Suspended"}
    assert (world.status["phase"], len(world.ran)) == ("Suspended", 2)
    world.edit(suspend=False)
    assert world.finish()["phase"] == "Succeeded"


def test_work_that_ended_in_time_succeeds_however_late_the_operator_sees_it(world):
    world.apply(workflow(step("a", "sleep 5"), timeout="1m"))
    world.run_until_running()
    world.stop_operator()
    world.wait(600)
    world.start_operator()
    assert world.finish()["phase"] == "Succeeded"


def test_compensation_runs_in_reverse_dependency_order_and_only_on_failure(world):
    saga = [undone("a", "say 1"), step("between", OK, needs=["a"]), undone("b", "say 2", "sleep 9", needs=["between"])]
    world.finish(workflow(*saga, name="fine"))
    assert undoings(world) == []
    status = world.finish(workflow(*saga, undone("c", FAILS, needs=["b"]), undone("d", needs=["c"]), finally_=TELL))
    assert undoings(world) == [("b", 2), ("a", 1)]
    undo_b, undo_a, tell = world.node.runs[-3:]
    assert (undo_b.ended <= undo_a.started, undo_a.ended <= tell.started, status["reason"]) == (
        True,
        True,
        "StepFailed",
    )


@pytest.mark.parametrize(
    ("fields", "spec"),
    [({"timeout": "5s"}, {}), ({}, {"timeout": "5s"}), ({"outputSchema": {"type": "string"}}, {})],
)
def test_a_step_that_may_have_taken_effect_is_undone_with_null(world, fields, spec):
    world.finish(workflow(undone("a", "sleep 60", **fields), **spec))
    assert undoings(world) == [("a", None)]
    assert world.node.runs[0].ended <= world.node.runs[1].started


def test_each_item_that_succeeded_is_undone(world):
    compensate = {"run": run(OK), "input": {"undo": "<% index %>:<% item %>", "output": "<% output.n %>"}}
    world.finish(workflow(step("a", "fail-on 6", forEach=[5, 6, 7], input={"n": "<% item %>"}, compensate=compensate)))
    assert sorted(undoings(world)) == [("0:5", 5), ("2:7", 7)]


def test_a_failed_compensation_is_named_holds_back_no_other_and_is_settled_before_a_resume(world):
    def saga(undo, last, resumes):
        steps = undone("a"), undone("b", undo=undo, needs=["a"]), step("c", last, needs=["b"])
        return world.finish(workflow(*steps, resumes=resumes))

    status = saga(FAILS, FAILS, 0)
    assert (status["reason"], status["message"][:26]) == ("CompensationFailed", 'could not undo step "b": e')
    assert saga(FAILS, OK, 1)["reason"] == "CompensationFailed"
    assert saga(OK, OK, 2)["phase"] == "Succeeded"
    assert [name for name, _ in undoings(world)] == ["b", "a", "b", "b"]
    assert world.ran[-3:] == ["a", "b", "c"]


def test_after_a_refund_a_resume_charges_afresh_under_a_new_key(world):
    charge = undone("charge") | {"run": run("save", reports=True)}
    world.finish(workflow(charge, step("ship", FAILS, needs=["charge"])))
    mended = workflow(charge, step("ship", OK, needs=["charge"]))
    assert (world.finish(mended)["phase"], len(world.ran)) == ("Failed", 3)
    world.edit(resumes=1)
    status = world.finish()
    first, _, _refund, second, _ = world.node.runs
    assert (status["phase"], second.step, second.about["checkpoint"]) == ("Succeeded", "charge", None)
    assert first.key != second.key
    assert "compensation" not in steps_of(status)["charge"]


def test_retention_of_tasks_keeps_the_final_status_closed_to_edits(world):
    before = world.finish(workflow(step("a", "say 1"), output="<% steps.a.output %>", retention={"tasks": "1h"}))
    world.wait(3590)
    assert world.tasks()
    world.wait(20)
    assert not any(world.api.all(kind) for kind in (Kind.TASK, Kind.JOB, Kind.POD))
    world.start_operator()
    after = world.finish(workflow(step("a", "say 2"), resumes=1))
    assert [after[field] == before[field] for field in ("phase", "output", "usage", "steps")] == [True] * 4
    assert world.ran == ["a"]


def test_retention_of_the_workflow_deletes_it(world):
    world.finish(workflow(step("a", FAILS), retention={"workflow": "1h"}))
    world.wait(3590)
    assert world.api.all(Kind.WORKFLOW)
    world.wait(20)
    assert not any(world.api.objects.values())


def test_deleting_a_workflow_runs_neither_compensation_nor_finally(world):
    world.apply(workflow(undone("a", LONG), finally_=TELL))
    world.run_until_running()
    world.api.delete(Kind.WORKFLOW, "flow")
    world.wait(60)
    assert (world.ran, any(world.api.objects.values())) == (["a"], False)


def test_a_running_compensation_outlives_the_task_that_it_undoes(world):
    world.apply(workflow(undone("a", "say 1", "sleep 60"), step("b", FAILS, needs=["a"])))
    world.run_until(lambda: undoings(world))
    world.api.delete(Kind.TASK, world.tasks("a")[0]["metadata"]["name"])
    assert (world.finish()["reason"], world.node.runs[-1].stopped) == ("StepFailed", False)


def test_no_compensation_starts_once_finally_has(world):
    world.apply(workflow(undone("a", FAILS), finally_=[step("z", "sleep 60")]))
    world.run_until(lambda: "z" in world.ran)
    world.delete_task("a")
    assert (world.finish()["reason"], undoings(world)) == ("StepFailed", [])


@pytest.mark.parametrize(("script", "reason", "failed"), [("exit 1", "StepFailed", ["a"]), ("x", "", [])])
def test_finally_can_read_why_the_workflow_ended(world, script, reason, failed):
    given = {field: f"<% workflow.{field} %>" for field in ("reason", "message", "failedSteps")}
    status = world.finish(workflow(step("a", script), finally_=[step("tell", "x", input=given)]))
    told = world.node.runs[-1].input
    assert (told["reason"], told["message"]) == (reason, status.get("message", ""))
    assert [(one["name"], one["reason"]) for one in told["failedSteps"]] == [(name, "WorkerFailed") for name in failed]
    assert "known only in finally" in world.finish(workflow(step("a", "x", input=given), name="early"))["message"]
