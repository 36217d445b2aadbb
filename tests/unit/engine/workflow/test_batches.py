"""`batchSize`."""

import pytest

from tests.support.manifests import run, step, steps_of, template, workflow


def batches(items, script="echo rows", size=2, *others, **fields):
    each = step(
        "each", script, forEach=items, batchSize=size, input={"rows": "<% item %>", "n": "<% index %>"}, **fields
    )
    return workflow(each, *others, output=f"<% steps.{others[0]['name'] if others else 'each'}.output %>")


@pytest.mark.parametrize("count", [0, 1, 4, 5])
def test_batches_are_joined_in_order(world, count):
    status = world.finish(batches(f"<% range({count}) %>"))
    assert status["output"] == [*range(count)]
    assert sorted((run.input for run in world.node.runs), key=lambda given: given["n"]) == [
        {"rows": [*range(count)][start : start + 2], "n": start // 2} for start in range(0, count, 2)
    ]


def test_the_limits_count_batches(world):
    assert "raise batchSize" in world.finish(batches("<% range(20001) %>"))["message"]
    world.apply(batches("<% range(20001) %>", "echo rows", 5000, parallelism=2))
    world.run_until_running(2)
    assert (len(world.node.running), world.status["progress"]) == (2, "0/1 (0/5 batches)")


@pytest.mark.parametrize(("said", "got"), [("[1]", "a list of 1"), ("{}", "an object"), ("null", "null")])
def test_a_batch_of_another_length_is_an_invalid_output_that_is_retried(world, said, got):
    record = steps_of(world.finish(batches([1, 2], f"say {said}", retry={"limit": 1})))["each"]
    assert (record["reason"], len(world.ran)) == ("InvalidOutput", 2)
    assert f"batch 0: output is {got}; return a list of 2" in record["message"]


@pytest.mark.parametrize(("output", "phase"), [("<% input.rows %>", "Succeeded"), ([1], "Failed")])
def test_a_child_workflow_is_held_to_the_length_too(world, output, phase):
    status = world.finish(template("child", step("a", "x"), output=output), batches([1, 2], None, template="child"))
    assert (status["phase"], "return a list of 2" in status.get("message", "")) == (phase, phase == "Failed")


def test_an_optional_batch_that_fails_gives_a_null_for_each_item(world):
    assert world.finish(batches([1, 2, 3, 4, 5], "echo rows; fail-on 1", optional=True))["output"] == [
        1,
        2,
        None,
        None,
        5,
    ]


def test_an_aggregate_counts_items_and_not_batches(world):
    merge = step("all", aggregate={"from": ["each"], "mode": "BestEffort"})
    output = world.finish(batches([1, 2, 3], "echo rows; fail-on 0", 2, merge, optional=True))["output"]
    assert (output["result"], len(output["missing"])) == ([3], 2)


def test_an_edit_reruns_only_the_batches_that_change(world):
    world.finish(batches([1, 2, 3]))
    assert world.finish(batches([1, 2, 3, 4, 5]))["output"] == [1, 2, 3, 4, 5]
    assert [run.input["rows"] for run in world.node.runs] == [[1, 2], [3], [3, 4], [5]]


def test_compensation_gets_each_batch_and_its_output(world):
    undo = {"run": run("x"), "input": {"undo": "<% [item, output] %>"}}
    world.finish(batches([1, 2, 3], "echo rows", 2, step("last", "exit 1", needs=["each"]), compensate=undo))
    assert [run.input["undo"] for run in world.node.runs[3:]] == [[[1, 2], [1, 2]], [[3], [3]]]
