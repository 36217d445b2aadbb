import pytest

from reeve.api.kubernetes.kinds import Kind
from tests.support.manifests import run, step, task, worker, workflow

GOOD = step("good", "sleep 1")


def bad(**fields):
    return step("bad", "sleep 1", **fields)


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (bad(needs=["god"]), 'needs: there is no step "god"; did you mean "good"?'),
        (bad(input={"a": "<% steps.nope.output %>"}), 'input.a: there is no step "nope"'),
        (bad(input="<% steps.fetch-docs.output %>"), 'input: there is no step "fetch"; for step "fetch-docs" write'),
        (bad(input="<% steps.good.outptu %>"), 'input: a step has no "outptu"; did you mean "output"?'),
        (bad(input="<% steps[input.which] %>"), "input: name the step"),
        (bad(input="<% steps.last.phase %>"), 'input: step "last" is in finally'),
        (bad(input="<% workflow.phase %>"), "input: workflow.phase is known only in finally"),
        (bad(input="<% workflow.id %>"), 'input: workflow has no "id"'),
        (bad(input="<% item %>"), 'input: <% item %>: "item" is not known here'),
        (bad(when="<% item %>", forEach=[1]), 'when: <% item %>: "item" is not known here'),
        (bad(when="<% 1 + %>"), "when: <% 1 + %>: Syntax error"),
        (bad(when="input.ready"), "when is a string; write a boolean, or one <% expression %>"),
        (bad(forEach=3), "forEach is a number; write a list"),
        (bad(needs=["bad"]), "needs: makes a cycle, bad → bad"),
        (bad(when="<% steps.bad.phase == '' %>"), "when: makes a cycle"),
        (bad(outputSchema={"type": "strin"}), "outputSchema: not a valid JSON Schema at type"),
        (bad(outputSchema={"pattern": "(?=a)"}), "outputSchema: not a valid JSON Schema at pattern"),
        (bad(timeout="0s"), "timeout is zero"),
        (bad(timeout="5 minutes"), 'timeout: "5 minutes" is not valid: write a duration like 90s'),
        (
            bad(worker="w"),
            "set exactly one of worker, run, route, aggregate, supervise, template and wait, or approval alone",
        ),
        (bad(parallelism=2), "parallelism applies only with forEach"),
        (bad(retries=2), "retries: unknown field"),
        (bad(compensate={"worker": "w", "input": "<% outptu %>"}), "compensate: input: <% outptu %>"),
        (step("bad", run=run("x", args=["--id=<% input.id %>"])), "run.args[0] mixes text and expressions"),
        (step("bad", run=run("x", args=["<% steps.good.output %>"])), "run.args[0]: <% steps.good.output %>"),
        (step("bad", run=run("x", env={"REEVE_INPUT": ""})), 'run.env: "REEVE_INPUT" starts with REEVE_'),
        (step("bad", run=run("a\0b")), "run.script: holds a NUL character"),
        (step("bad", run=run("x", python="y")), "run: script does not apply with python"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_bad_step_fails_the_workflow_before_any_task(world, faulty, message):
    status = world.finish(workflow(GOOD, step("fetch-docs", "sleep 1"), faulty, finally_=[step("last", "sleep 1")]))
    assert (status["phase"], status["reason"]) == ("Failed", "InvalidSpec")
    assert status["message"].startswith(f'step "bad": {message}')
    assert not world.tasks()


@pytest.mark.parametrize(
    ("spec", "reason", "message"),
    [
        ({"output": {"a": "<% steps.nope.output %>"}}, "InvalidSpec", 'spec.output.a: there is no step "nope"'),
        ({"inputSchema": {"required": "a"}}, "InvalidSpec", "spec.inputSchema: not a valid JSON Schema"),
        ({"inputSchema": {"required": ["a"]}}, "InvalidInput", 'input fails inputSchema: "a" is a required'),
        ({"input": {"id": 2**64}}, "InvalidInput", "spec.input.id is an integer outside int64"),
        ({"finally_": [GOOD]}, "InvalidSpec", 'step "good": name: it is in both steps and finally'),
        ({"finally_": [bad(compensate={"worker": "w"})]}, "InvalidSpec", 'step "bad": compensate: a step in finally'),
        ({"finally_": [step(f"s{n}", "x") for n in range(500)]}, "TooLarge", "501 steps are over the limit of 500"),
    ],
)
def test_a_bad_workflow_fails_before_any_task(world, spec, reason, message):
    status = world.finish(workflow(GOOD, **spec))
    assert (status["reason"], status["message"][: len(message)]) == (reason, message)
    assert not world.tasks()


def test_mending_the_spec_runs_it(world):
    world.finish(workflow(GOOD, bad(needs=["god"]), timeout="1m"))
    world.wait(3600)
    assert world.finish(workflow(GOOD, bad(needs=["good"]), timeout="1m"))["phase"] == "Succeeded"


def test_a_bad_worker_says_so_and_fails_its_callers(world):
    world.apply(worker("fine", "sleep 1"), worker("broken", "sleep 1", inputSchema={"type": 1}))
    status = world.finish(task(worker="broken"))
    assert status["reason"] == "InvalidSpec"
    assert status["message"].startswith('Worker "broken": inputSchema: not a valid JSON Schema')
    ready = {name: body["status"]["conditions"][0]["status"] for name, body in world.api.objects[Kind.WORKER].items()}
    assert ready == {"fine": "True", "broken": "False"}


def test_a_malformed_task_fails_itself(world):
    status = world.finish(task("sleep 1", retry={"limit": "many"}))
    assert (status["reason"], status["message"][:18]) == ("InvalidSpec", "spec.retry.limit: ")
