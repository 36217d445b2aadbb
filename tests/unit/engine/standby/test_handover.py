"""From the claim of a standby pod to its assignment, and from a final report to the pod's exit."""

from datetime import timedelta
from itertools import pairwise

import pytest

from reeve.api import names
from reeve.api.grants import Grantable
from reeve.api.kubernetes.kinds import Kind
from reeve.kube.cluster import ApiError
from tests.support.manifests import phases, plain, run, step, task, template, worker, workflow
from tests.support.operator import Crash
from tests.support.standby import attempts, chain, python, waiting, warm
from tests.support.troubles import Trouble
from tests.support.world import World

EXIT = 4


def crash_once_claimed(world, source="sleep 1", **fields):
    """Stop the operator when a Task has recorded its standby pod, and has done nothing else. Return the pod's name."""
    world.apply(worker("w", run={"python": source}, standby=1))
    world.wait(1)
    (pod,) = waiting(world)
    world.apply(task(worker="w", **fields))
    while not world.status.get("attempts"):
        for kind in world.operator.undelivered():
            world.operator.deliver(kind)
        world.step_operator(world.operator.runnable()[0])
    world.stop_operator()
    assert (warm(world), waiting(world), world.ran) == ([True], [pod], [])
    return pod


@pytest.mark.parametrize("fault", [Crash(), ApiError(0, "NoAnswer", "lost")], ids=["crash", "lost reply"])
def test_a_fault_at_any_one_write_gives_each_attempt_one_pod_and_each_pod_one_attempt(fault):
    def story(strike_at):
        world, moments = World(), iter(range(10**6))

        def strike(moment):
            if next(moments) == strike_at:
                raise fault

        world.wire.fault = strike
        status = world.finish(workflow(python("a", "sleep 2"), python("b", after="a"), python("c", after="a")))
        writes = len(world.wire.writes)
        world.wait(5)
        left = world.api.all(Kind.SERVICE_ACCOUNT) + waiting(world, Kind.JOB)
        logs = {pod["metadata"]["labels"][names.STEP] for pod in world.api.all(Kind.POD)}
        return writes, (status["phase"], status["usage"]["attempts"], sorted(world.ran), logs, left)

    writes, clean = story(None)
    assert clean == ("Succeeded", 3, ["a", "b", "c"], {"a", "b", "c"}, [])
    assert [moment for moment in range(2 * writes) if story(moment)[1] != clean] == []


def test_the_time_out_counts_from_an_assignment_that_a_crash_has_delayed(world):
    pod = crash_once_claimed(world, "sleep 20", timeout="30s")
    world.wait(100)
    world.start_operator()
    assert (world.finish()["phase"], [run.pod for run in world.node.runs]) == ("Succeeded", [pod])


def test_the_time_out_does_not_count_the_pods_wait(world):
    world.apply(worker("w", run={"python": "sleep 60"}, standby=1))
    world.wait(200)
    status = world.finish(task(worker="w", timeout="30s"))
    (ran,) = world.node.runs
    assert (status["reason"], warm(world), (ran.ended - ran.started).seconds) == ("TimedOut", [True], 32)


@pytest.mark.parametrize("blow", ["evict", "delete", "delete the Job", "delete the Worker"])
def test_a_pod_that_is_lost_between_claim_and_assignment_is_replaced_without_a_retry(world, blow):
    pod = crash_once_claimed(world)
    if blow == "evict":
        world.node.evict(pod)
    elif blow == "delete the Worker":
        world.api.delete(Kind.WORKER, "w")
    else:
        world.api.delete(*((Kind.POD, pod) if blow == "delete" else (Kind.JOB, pod.removesuffix("-pod"))), grace=0)
    world.wait(5)
    world.start_operator()
    assert world.finish()["phase"] == "Succeeded"
    assert ([attempt["reason"] for attempt in attempts(world)], len(world.ran)) == (["Disrupted", "Succeeded"], 1)
    # With its report gone, nothing shows that the pod did no work.
    assert world.status.get("uncertain", False) == (blow == "delete the Worker")


@pytest.mark.parametrize(("code", "reasons"), [(75, ["Disrupted"] * 6), (1, ["WorkerFailed"])])
def test_a_pod_that_ended_just_before_its_assignment_is_told_from_a_program_that_uses_its_words(world, code, reasons):
    world.apply(worker("w", run={"python": f"say Unassigned: no owner; exit {code}"}, standby=1))
    world.wait(1)
    world.finish(task(worker="w"))
    assert [attempt["reason"] for attempt in attempts(world)] == reasons


@pytest.mark.parametrize(("seconds", "keeps_log"), [(20, True), (200, False)])
def test_a_job_that_cannot_be_taken_over_keeps_the_attempts_rights_for_only_a_minute(world, seconds, keeps_log):
    pod = crash_once_claimed(world)
    world.wire.trouble = Trouble("patch", Kind.JOB, world.api.now + timedelta(seconds=seconds))
    world.start_operator()
    world.wait(90)
    assert (world.status["phase"], pod in world.api.objects[Kind.POD]) == ("Succeeded", keeps_log)
    assert pod.removesuffix("-pod") not in world.api.objects[Kind.SERVICE_ACCOUNT]


def test_a_cancel_between_claim_and_assignment_runs_nothing(world):
    pod = crash_once_claimed(world)
    world.edit(cancel=True)
    world.start_operator()
    assert (world.finish()["phase"], world.ran) == ("Cancelled", [])
    world.wait(30)
    assert pod not in world.api.objects[Kind.POD]


def test_an_assignment_that_is_refused_is_shown_and_given_up(world, monkeypatch):
    crash_once_claimed(world, startTimeout="1m")
    patch = world.api.patch

    def refusing(kind, name, body, *more):
        if "assignment" in body.get("spec", {}):
            raise ApiError(403, "Forbidden", "a webhook says no")
        return patch(kind, name, body, *more)

    monkeypatch.setattr(world.api, "patch", refusing)
    world.start_operator()
    world.wait(10)
    assert (world.status["phase"], "a webhook says no" in world.status["message"]) == ("Pending", True)
    assert (world.finish()["reason"], world.ran) == ("CannotStart", [])


def test_no_input_stands_in_for_a_variable_that_the_worker_sets(world):
    world.apply(worker("w", run={"python": "sleep 5", "env": {"INPUT_A": "mine"}}, standby=1))
    world.wait(1)
    world.apply(task(worker="w", input={"a": 1, "b": 2}))
    report = world.api.get(Kind.TASK_REPORT, world.run_until_running().labels[names.JOB])
    assert [name for name in report["spec"]["assignment"]["variables"] if name.startswith("INPUT_")] == ["INPUT_B"]


def gaps(world, *bodies):
    """Run them with pods that take EXIT seconds to stop. Return the seconds from each run's end to the next's start."""
    world.node.exit_delay = timedelta(seconds=EXIT)
    world.finish(*bodies)
    return [(later.started - earlier.ended).seconds for earlier, later in pairwise(world.node.runs)]


def test_the_next_step_starts_at_the_final_report_and_the_pod_is_left_to_exit(world):
    assert gaps(world, workflow(*chain(3))) == [0, 0]
    world.wait(20)
    assert [
        pod["status"]["phase"] for pod in world.api.all(Kind.POD) if "activeDeadlineSeconds" not in pod["spec"]
    ] == ["Succeeded"] * 3
    assert [attempt["exitCode"] for attempt in attempts(world)] == [0] * 3


def test_a_report_that_is_final_before_the_kubelet_shows_a_start_ends_the_step_but_not_the_workflow(world):
    world.node.down = True
    world.apply(workflow(python("a")))
    world.wait(1)
    (pod,) = world.api.all(Kind.POD)
    world.api.patch(Kind.POD, pod["metadata"]["name"], {"spec": {"nodeName": "node"}})
    world.api.patch(Kind.TASK_REPORT, pod["metadata"]["labels"][names.JOB], {"status": {"output": "1", "final": True}})
    world.wait(1)
    assert (phases(world.status), world.status["phase"], "startedAt" in attempts(world)[0]) == (
        {"a": "Succeeded"},
        "Running",
        True,
    )
    world.node.set_state(pod["metadata"]["name"], "Running", running={"startedAt": world.api.stamp()})
    world.wait(0)
    assert world.status["phase"] == "Succeeded"


@pytest.mark.parametrize(
    "bodies",
    [
        [worker("w", run={"python": "sleep 1"}, concurrency=1), workflow(step("a", worker="w", forEach=[1, 2]))],
        [workflow(python("a"), finally_=[python("last")])],
        [workflow(python("a", compensate={"run": run("sleep 1")}), output="<% 1 / 0 %>")],
        [template("t", python("inner")), workflow(step("a", template="t"), finally_=[python("last")])],
        [
            worker("w", run={"python": 'answers [{"done": 1}]'}),
            workflow(
                step("a", supervise={"planner": "w", "workers": ["w"], "maxRounds": 2}), finally_=[python("last")]
            ),
        ],
        [workflow(python("a"), name=name, concurrency={"key": "k"}) for name in ("first", "second")],
        [
            task(
                run={"python": "drafts"},
                validate={"rules": [{"check": "<% output.revision > 0 %>", "verdict": "Revise"}], "maxRevisions": 1},
            )
        ],
    ],
    ids=["concurrency", "finally", "compensation", "a child's step", "a planner", "a concurrency key", "a revision"],
)
def test_what_must_not_overlap_waits_for_the_pod_to_stop(world, bodies):
    assert gaps(world, *bodies) == [EXIT]


def test_a_pod_that_does_not_exit_is_stopped_and_waited_for_only_so_long(world):
    world.node.exit_delay = timedelta(days=9)
    began = world.api.now
    assert world.finish(workflow(python("a"), finally_=[step("last", "sleep 1")]))["phase"] == "Succeeded"
    assert world.api.all(Kind.POD, f"{names.STEP}=a")[0]["spec"]["activeDeadlineSeconds"] == 1
    assert 150 <= (world.api.now - began).seconds < 160


@pytest.mark.parametrize(
    ("spec", "counts"),
    [
        ({"run": {"python": "sleep 60"}}, True),
        ({"run": {"python": "sleep 60"}, "access": {"volumes": [{"claim": "data", "mountPath": "/data"}]}}, False),
        ({"run": run("sleep 60", reports=True)}, False),
    ],
    ids=["Python", "Python with a volume", "a script"],
)
def test_only_a_runner_with_no_volume_can_end_its_attempt_with_a_mark(world, spec, counts):
    world.apply(
        plain("Role", "reeve-grants", rules=[Grantable.CLAIM.rule(["data"])]), worker("w", **spec), task(worker="w")
    )
    running = world.run_until_running()
    world.node.report(running, output="1")
    world.wait(5)
    assert (world.status["phase"], running.may_be_final) == ("Running", counts)
    world.node.report(running, final=True)
    world.wait(5)
    assert world.status["phase"] == ("Succeeded" if counts else "Running")
