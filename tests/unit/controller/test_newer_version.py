"""After a rollback, the operator meets objects that a newer version wrote."""

import copy

import pytest

from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow import Workflow
from reeve.client.status_rows import workflow_row
from reeve.client.workflow_tree import WorkflowTree
from tests.support.manifests import run, step, template, templated, worker, workflow

SAGA = workflow(
    step("book", "sleep 1", compensate={"run": run("sleep 1")}),
    step("pay", worker="payer", needs=["book"], idempotencyKey="order-1"),
)
RECORD = Kind.IDEMPOTENCY_RECORD


def nested(body):
    body["status"]["attempts"][0]["zone"] = "a"


def in_a_worker(body):
    body["status"]["workers"][0]["spec"]["run"] = {"agent": {}}


NEWER = {
    "a Task's stage": (Kind.TASK, lambda body: body["status"].update(stage="Sleep"), "status.stage"),
    "a Task's field": (Kind.TASK, lambda body: body["status"].update(files=[]), "status.files"),
    "a nested field": (Kind.TASK, nested, "status.attempts[0].zone"),
    "a Worker's copy": (Kind.TASK, in_a_worker, "status.workers[0].spec.run.agent"),
    "a Task's spec": (Kind.TASK, lambda body: body["spec"].update(pause="1h"), "spec.pause"),
    "a Workflow's field": (Kind.WORKFLOW, lambda body: body["status"].update(leases=[]), "status.leases"),
    "a Workflow's spec": (Kind.WORKFLOW, lambda body: body["spec"].update(mutex="a"), "spec.mutex"),
    "a record": (RECORD, lambda body: body["spec"].update(outcome="Later"), "spec.outcome"),
}


def rewrite(world, kind, change):
    """Change the newest object of the kind while the operator is stopped, and return a function that reverts that."""

    def store(body):
        world.stop_operator()
        world.api.objects[kind][body["metadata"]["name"]] = body
        world.start_operator()

    original = world.api.all(kind)[-1]
    change(changed := copy.deepcopy(original))
    store(changed)
    return lambda: store(original)


@pytest.mark.parametrize(("kind", "change", "place"), NEWER.values(), ids=NEWER)
def test_the_run_is_left_untouched_and_goes_on_after_the_upgrade(world, kind, change, place):
    world.apply(worker("payer", "sleep 60"), SAGA)
    world.wait(10)
    upgrade = rewrite(world, kind, change)
    world.wire.writes.clear()
    world.wait(600)
    assert world.wire.writes == []
    warnings = [event.message for _, event in world.events if event.reason == "NewerVersion"]
    assert warnings
    assert all(f"cannot read {place};" in message for message in warnings)
    assert len(warnings) <= 4, "each object says so once"
    upgrade()
    assert (world.finish()["phase"], world.ran) == ("Succeeded", ["book", "pay"])


def test_a_copy_of_a_template_with_an_unknown_field_is_left_untouched(world):
    world.apply(template("nap", step("a", "sleep 60")), templated("nap"))
    world.wait(10)
    rewrite(world, Kind.WORKFLOW, lambda body: body["status"]["template"]["spec"].update(mutex="a"))
    world.wire.writes.clear()
    world.wait(600)
    assert world.wire.writes == []
    assert any("cannot read status.template" in event.message for _, event in world.events)


def test_other_workflows_go_on(world):
    world.apply(worker("payer", "sleep 60"), SAGA)
    world.wait(10)
    rewrite(world, *NEWER["a Task's stage"][:2])
    assert world.finish(workflow(step("a", "sleep 1"), name="other"))["phase"] == "Succeeded"


def test_an_unknown_field_that_an_author_adds_is_an_invalid_spec(world):
    status = world.finish(workflow(step("a", "sleep 1"), mutex="a"))
    assert (status["reason"], status["message"]) == ("InvalidSpec", "spec.mutex: unknown field; remove it")


def test_status_says_that_a_newer_version_wrote_it(world):
    world.apply(worker("payer", "sleep 60"), SAGA)
    world.wait(10)
    rewrite(world, *NEWER["a Task's stage"][:2])
    tree = WorkflowTree(Workflow.parse(world.api.get(*world.subject)), list(map(Task.parse, world.tasks())), [])
    assert workflow_row(tree, world.api.now).message.startswith("a newer version of Reeve wrote Task flow-pay-")
