"""`standby` on a Worker: how many pods wait, when they are replaced, and when they give way."""

import pytest
from pydantic import ValidationError

from reeve.api import names
from reeve.api.grants import Grantable
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.worker import WorkerSpec
from reeve.controller.limits.crowding import CALM, Crowding, Nodes
from tests.support.manifests import changed, plain, run, step, task, worker, workflow
from tests.support.refusals import over_quota, refuse_pods
from tests.support.standby import waiting, warm

SECRET = {"secrets": [{"name": "key", "key": "k", "env": "KEY"}]}
WORKER = worker("w", run={"python": "sleep 1"}, access=SECRET, standby=2)
NO_NODE = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "1 Insufficient cpu."}


def grant(world, *secrets):
    world.api.apply(plain("Role", "reeve-grants", rules=[Grantable.SECRET.rule(secrets)] if secrets else []))


def state(world):
    return world.api.get(Kind.WORKER, "w")["status"].get("standby")


@pytest.fixture
def ready(world):
    grant(world, "key")
    world.apply(WORKER)
    world.wait(5)
    assert state(world) == {"ready": 2}
    return set(waiting(world))


@pytest.mark.parametrize(
    ("path", "allowed", "refused", "said"),
    [
        ("approval", None, {"users": ["dana"]}, "does not apply with approval"),
        ("atMostOnce", False, True, "does not apply with approval, atMostOnce"),
        ("access.serviceAccount", None, "cloud", "or access.serviceAccount"),
        ("run.reports", True, False, "remove standby or run.reports"),
        ("run", {"http": {"url": "http://a/"}}, run("true"), "applies only with run.python"),
    ],
)
def test_standby_is_refused_with_what_it_cannot_keep(path, allowed, refused, said):
    assert WorkerSpec.model_validate(WORKER["spec"] if allowed is None else changed(WORKER["spec"], path, allowed))
    assert WorkerSpec.model_validate(changed(WORKER["spec"], path, refused) | {"standby": 0})
    with pytest.raises(ValidationError, match=said):
        WorkerSpec.model_validate(changed(WORKER["spec"], path, refused))


def test_calls_take_the_waiting_pods_and_the_rest_start_cold(world, ready):
    world.finish(workflow(step("a", worker="w", forEach=[1, 2, 3]), lookahead=False))
    assert sorted(warm(world)) == [False, True, True]
    assert ready < {run.pod for run in world.node.runs}
    assert (len(waiting(world)), ready & set(waiting(world))) == (2, set())


def test_another_program_never_gets_a_workers_pod(world, ready):
    twin = changed(changed(WORKER, "metadata.name", "twin"), "spec.standby", None)
    world.finish(twin, workflow(step("a", worker="twin", fallback=["w"]), step("b", run=WORKER["spec"]["run"])))
    assert (warm(world), set(waiting(world))) == ([False, False], ready)


@pytest.mark.parametrize(
    ("change", "kept", "count"), [({"run": {"python": "say 2"}}, 0, 2), ({"standby": 3}, 2, 3), ({"standby": 1}, 1, 1)]
)
def test_an_edit_replaces_the_pods_unless_it_only_changes_their_number(world, ready, change, kept, count):
    world.edit(**change)
    world.wait(5)
    assert (len(ready & set(waiting(world))), len(waiting(world)), state(world)) == (kept, count, {"ready": count})


def test_a_revoked_grant_removes_them(world, ready):
    grant(world)
    world.wait(5)
    assert (waiting(world), world.api.all(Kind.SERVICE_ACCOUNT), state(world)["ready"]) == ([], [], 0)
    assert "asks for more than is granted" in state(world)["message"]
    grant(world, "key")
    world.wait(5)
    assert state(world) == {"ready": 2}


def test_they_are_renewed_within_ten_minutes_with_no_gap(world, ready):
    for _ in range(60):
        world.wait(10)
        assert sum("waiting" in report.get("status", {}) for report in world.api.all(Kind.TASK_REPORT)) >= 2
    assert (len(waiting(world)), ready & set(waiting(world))) == (2, set())


def test_they_outlast_a_restart_and_a_running_attempt_outlasts_its_worker(world, ready):
    world.start_operator()
    world.wait(5)
    assert set(waiting(world)) == ready
    world.apply(task(worker="w"))
    world.run_until_running()
    world.api.delete(Kind.WORKER, "w")
    assert (world.finish()["phase"], warm(world), waiting(world)) == ("Succeeded", [True], [])


def test_a_pod_that_keeps_failing_is_explained_and_tried_twice_a_minute(world, monkeypatch):
    ended = {"exitCode": 1, "reason": "Error", "startedAt": world.api.stamp(), "finishedAt": world.api.stamp()}
    monkeypatch.setattr(
        world.node, "start", lambda pod: world.node.set_state(pod["metadata"]["name"], "Failed", terminated=ended)
    )
    world.apply(worker("w", run={"python": "sleep 1", "image": "old"}, standby=1))
    world.wait(100)
    assert "check that the image has the current worker SDK" in state(world)["message"]
    assert world.wire.writes.count(("create", Kind.JOB)) == 4


def test_a_refusal_is_shown_and_leaves_nothing_behind(world):
    world.api.admission = lambda kind, body: kind is Kind.JOB and "a webhook says no"
    world.apply(worker("w", run={"python": "sleep 1"}, standby=2))
    world.wait(65)
    assert state(world) == {"ready": 0, "message": "cannot create a Job: a webhook says no"}
    assert (world.api.all(Kind.SERVICE_ACCOUNT), world.wire.writes.count(("create", Kind.JOB)) < 15) == ([], True)


def test_its_requirements_are_installed_with_no_step_asking(world):
    world.enable_files()
    world.apply(worker("w", run={"python": "sleep 1", "requirements": ["pandas"]}, standby=1))
    world.wait(10)
    assert state(world) == {"ready": 1}
    assert world.finish(task(worker="w"))["attempts"][0]["standby"]


def test_they_give_way_to_a_quota_and_come_back_later(world, ready):
    def admission(kind, body):
        used = len(world.api.all(kind))
        return over_quota(kind, body, used=used, limit=2) if kind is Kind.SERVICE_ACCOUNT and used >= 2 else None

    world.api.admission = admission
    assert world.finish(task("sleep 5"))["phase"] == "Succeeded"
    assert (waiting(world), state(world)["message"]) == (
        [],
        "other pods wait for a quota or a node, so none is kept ready",
    )
    world.wait(CALM.total_seconds())
    assert state(world) == {"ready": 2}


@pytest.mark.parametrize(("cpu", "is_cluster_full"), [("100m", True), ("64", False)])
def test_they_give_way_to_a_pod_with_no_node_and_elsewhere_only_to_an_ordinary_one(world, ready, cpu, is_cluster_full):
    nodes, told = Nodes(), []
    world.operator.space.crowding = Crowding("default", world.operator.space.cache, nodes, lambda: None)
    neighbour = Crowding("other", type(world)().operator.space.cache, nodes, lambda: told.append(True))
    world.node.down = True
    world.apply(task(run=run("sleep 1", resources={"requests": {"cpu": cpu}})))
    world.wait(1)
    (pod,) = world.api.all(Kind.POD, f"{names.TASK}=job")
    world.api.patch(Kind.POD, pod["metadata"]["name"], {"status": {"conditions": [NO_NODE]}})
    world.wait(1)
    assert waiting(world, Kind.JOB) == []
    assert (neighbour.gives_way(world.api.now), bool(told)) == (is_cluster_full, is_cluster_full)


def test_a_job_that_gets_no_pod_is_pointed_out(world):
    refuse_pods(world, lambda pod: over_quota(Kind.POD, pod))
    world.apply(worker("w", run={"python": "sleep 1"}, standby=1))
    world.wait(15)
    assert state(world)["message"].endswith(f"see kubectl describe job {waiting(world, Kind.JOB)[0]}")
