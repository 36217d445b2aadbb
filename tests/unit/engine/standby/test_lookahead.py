"""Which pods a Workflow starts ahead, and for how long."""

import pytest

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.engine.standby_pool import MOST_AHEAD
from reeve.engine.workflow.lookahead import MOST_PODS
from tests.support.manifests import step, template, worker, workflow
from tests.support.standby import chain, python, waiting, warm
from tests.support.world import World

PEOPLE = {"users": ["dana"]}


def test_every_step_but_the_first_gets_a_pod_that_was_started_ahead_and_none_is_wasted(world):
    assert world.finish(workflow(*chain(7)))["usage"]["attempts"] == 7
    assert (warm(world), world.wire.writes.count(("create", Kind.JOB))) == ([False] + [True] * 6, 7)
    for kind in (Kind.JOB, Kind.POD):
        assert sorted(one["metadata"]["labels"][names.STEP] for one in world.api.all(kind)) == world.ran
    assert {job["metadata"]["ownerReferences"][0]["kind"] for job in world.api.all(Kind.JOB)} == {"Task"}
    world.wait(1)
    assert [world.api.all(kind) for kind in (Kind.TASK_REPORT, Kind.SERVICE_ACCOUNT, Kind.ROLE_BINDING)] == [[]] * 3


def test_a_standby_step_costs_thirteen_writes_beside_its_event():
    def writes(length):
        (world := World()).finish(workflow(*chain(length)))
        return len(world.wire.writes)

    assert writes(8) - writes(3) == 5 * 13


@pytest.mark.parametrize("inner", [False, True])
def test_lookahead_false_turns_it_off_for_child_workflows_too(world, inner):
    work = [step("child", template="t")] if inner else chain(3)
    world.finish(template("t", *chain(3)), workflow(*work, lookahead=False))
    assert (warm(world), world.wire.writes.count(("create", Kind.JOB))) == ([False] * 3, 3)


@pytest.mark.parametrize(
    ("spec", "is_started"),
    [
        ({}, True),
        ({"run": {"resources": {"requests": {"cpu": "1000m"}, "limits": {"memory": "1Gi"}}}}, True),
        ({"run": {"resources": {"requests": {"cpu": "1001m"}}}}, False),
        ({"run": {"resources": {"limits": {"nvidia.com/gpu": 1}}}}, False),
        ({"run": {"scratch": [{"path": "/big", "size": "9Gi"}]}}, False),
        ({"run": {"image": "mine"}}, False),
        ({"run": {"reports": False}}, False),
        ({"access": {}}, False),
        ({"pod": {"nodeSelector": {"pool": "dear"}}}, False),
        ({"atMostOnce": True}, False),
        ({"approval": PEOPLE}, False),
    ],
    ids=str,
)
def test_only_a_harmless_program_is_started_ahead(world, spec, is_started):
    program = worker("w", **spec | {"run": {"python": "sleep 1"} | spec.get("run", {})})
    world.apply(program, workflow(step("a", "sleep 9"), step("b", worker="w", needs=["a"])))
    world.wait(5)
    assert len(waiting(world)) == is_started


@pytest.mark.parametrize("pause", [{"wait": {"for": "1h"}}, {"approval": PEOPLE}, {"wait": {"signal": {}}}], ids=str)
def test_no_pod_is_kept_through_a_wait(world, pause):
    world.apply(workflow(python("a"), step("pause", needs=["a"], **pause), python("b", after="pause")))
    world.wait(5)
    assert (world.ran, world.wire.writes.count(("create", Kind.JOB))) == (["a"], 1)


def test_a_pod_waits_two_minutes_for_a_slow_step_and_is_not_replaced(world):
    world.apply(workflow(python("slow", "sleep 3000"), python("next", after="slow")))
    world.wait(115)
    assert len(waiting(world)) == 1
    world.wait(10)
    assert waiting(world) == []
    assert world.finish()["phase"] == "Succeeded"
    assert (warm(world), world.wire.writes.count(("create", Kind.JOB))) == ([False, False], 3)


@pytest.mark.parametrize("change", [{"cancel": True}, {"suspend": True}, {"lookahead": False}, None], ids=str)
def test_the_pods_go_when_the_workflow_stops_looking_ahead(world, change):
    world.apply(workflow(*chain(9, "sleep 20")))
    world.wait(5)
    assert len(waiting(world)) == MOST_PODS
    world.edit(**change) if change else world.api.delete(*world.subject)
    world.wait(3)
    assert [waiting(world, kind) for kind in (Kind.POD, Kind.JOB, Kind.TASK_REPORT, Kind.SERVICE_ACCOUNT)] == [[]] * 4


def test_a_resumed_workflow_looks_ahead_again_and_an_edit_reaches_the_waiting_pod(world):
    world.apply(workflow(*chain(3, "sleep 5")))
    world.wait(2)
    world.edit(cancel=True)
    world.finish()
    world.edit(cancel=None, resumes=1)
    world.wait(2)
    world.edit(steps=[*chain(2, "sleep 5"), python("s2", 'say "edited"', "s1")], output="<% steps.s2.output %>")
    assert (world.finish()["output"], warm(world, "s2")) == ("edited", [True])


def test_a_namespace_has_a_bounded_number(world):
    world.apply(*(workflow(*chain(6, "sleep 30"), name=f"flow-{n}") for n in range(6)))
    world.wait(5)
    assert len(waiting(world)) == MOST_AHEAD


def test_turns_items_validators_and_rounds_get_pods_too(world):
    plans = '[{"calls": [{"worker": "tool", "input": {}}]}, {"done": 1}]'
    programs = {"planner": f"answers {plans}", "tool": "sleep 1", "critic": 'say {"verdict": "Allow"}'}
    world.finish(
        *(worker(name, run={"python": source}) for name, source in programs.items()),
        workflow(
            python("loop", repeat={"until": "<% iteration >= 2 %>", "limit": 9}, compensate={"worker": "tool"}),
            python("items", after="loop", forEach=[1, 2, 3], parallelism=1),
            python("checked", after="items", validate={"worker": "critic"}),
            step("agent", needs=["checked"], supervise={"planner": "planner", "workers": ["tool"], "maxRounds": 3}),
        ),
    )
    assert warm(world) == [False] + [True] * 10


def test_a_step_with_stored_requirements_gets_a_pod_that_has_them(world):
    world.enable_files()
    needing = {"run": {"requirements": ["pandas"]}}
    world.finish(workflow(python("a", **needing), python("b", after="a", **needing), python("c", after="b")))
    assert warm(world, "b") + warm(world, "c") == [True, True]
    pods = (world.api.all(Kind.POD, f"{names.STEP}={name}")[0] for name in "bc")
    assert ["REEVE_ENVIRONMENT" in str(pod["spec"]) for pod in pods] == [True, False]


def test_a_step_starts_cold_if_its_pod_cannot_be_made_or_its_input_does_not_fit_a_report(world):
    world.finish(workflow(python("a"), python("b", "say 1", "a", input=['"' * 90_000]), name="large"))
    world.api.admission = lambda kind, body: names.STANDBY in body["metadata"].get("labels", {}) and "not here"
    status = world.finish(workflow(*chain(3)))
    assert (status["phase"], warm(world)) == ("Succeeded", [False] * 5)


def test_a_last_pod_that_is_refused_backs_off(world):
    world.api.admission = lambda kind, body: kind is Kind.JOB and len(world.api.all(kind)) >= MOST_PODS and "full"
    world.apply(workflow(*chain(9, "sleep 100")))
    world.wait(60)
    assert (len(waiting(world)), world.wire.writes.count(("create", Kind.JOB)) < 20) == (MOST_PODS - 1, True)
