"""Notes, and the advice about a Worker's field that is written elsewhere."""

import json

import pytest

from tests.support.commands import reeve
from tests.support.manifests import ROOT, run, step, task, template, worker, workflow

X = "<% input.x %>"
PEOPLE = {"users": ["dana"]}
DEFAULT = {"properties": {"size": {"type": "integer", "default": 3}}}


@pytest.fixture
def findings(saved):
    def lint(body):
        said = reeve("lint", "--strict", "-o", "json", saved(body))
        found = [(one["severity"], one["message"]) for one in json.loads(said.out)]
        assert said.code == any(severity != "note" for severity, _ in found)
        return found

    return lint


def scheduled(cron="@daily", **more):
    return template("t", step("a", "x"), schedules=[{"name": "s", "cron": cron} | more])


@pytest.mark.parametrize(
    ("body", "place", "advice"),
    [
        (workflow(step("a", f"echo {X}")), 'step "a": run.script', "run.args"),
        (workflow(step("a", run=run("x", env={"A": X}))), "run.env.A", "$REEVE_INPUT"),
        (workflow(step("a", run={"image": "i", "command": ["echo", X]})), "run.command[1]", "run.args"),
        (workflow(step("a", run={"python": f"def run(input, task): return '{X}'"})), "run.python", "argument of run()"),
        (workflow(step("a", run={"image": "i:<%input.x%>"})), "run.image", "the value itself"),
        (workflow(step("a", "x", compensate={"run": run(X)})), "compensate.run.script", "run.args"),
        (workflow(step("a", "x"), finally_=[step("b", X)]), 'step "b": run.script', "run.args"),
        (workflow(step("a", approval={"users": [X]})), "approval.users[0]", "the value itself"),
        (workflow(step("a", "x", approval=PEOPLE | {"excludeUsers": [X]})), "excludeUsers[0]", "the value itself"),
        (workflow(step("a", route={"rules": [], "default": X})), "route.default", "the value itself"),
        (workflow(step("a", "x", outputSchema={"const": X})), "outputSchema.const", "the value itself"),
        (workflow(step("a", "x", input={X: 1})), "input[", "a key takes no expression"),
        (workflow(step("a", "x"), input={"a": X}), "spec.input.a", "the input of a Workflow's step"),
        (scheduled(input={"a": X}), "schedules[0].input.a", "the value itself"),
        (task("x", input=X), "spec.input", "the value itself"),
        (task("x", idempotencyKey=X), "spec.idempotencyKey", "the value itself"),
        (
            worker("w", "x", access={"volumes": [{"claim": "c", "mountPath": "/d", "subPath": X}]}),
            "subPath",
            "pass the path in the input",
        ),
        (worker("w", "x", pod={"nodeSelector": {"a": X}}), "nodeSelector.a", "the value itself"),
        (workflow(step("a", "x"), inputSchema=DEFAULT), "inputSchema.properties.size.default", "in spec.input"),
        (worker("w", "x", inputSchema={"anyOf": [DEFAULT]}), "anyOf[0].properties.size.default", "the program"),
        (workflow(step("a", "x", outputSchema=DEFAULT)), "outputSchema.properties.size.default", "never filled in"),
        (worker("w", "#!/bin/sh\r\ntrue\r\n"), "spec.run.script", "end them in LF"),
        (workflow(step("a", "x", compensate={"run": run("true\r\n")})), "compensate.run.script", "CRLF"),
        (scheduled("0 0 */2 * 1"), "schedules[0].cron", '"0 0 1-31/2 * 1"'),
        (scheduled("0 0 1 ? ?/2"), "schedules[0].cron", '"0 0 1 * 0-6/2"'),
        (scheduled("0 0 1,* * 1"), "schedules[0].cron", "write the * alone"),
        (scheduled("0 0 * * mon/2"), "schedules[0].cron", "write 1-6/2"),
    ],
)
def test_a_silent_mistake_gets_one_note_that_strict_passes(findings, body, place, advice):
    ((severity, message),) = findings(body)
    assert (severity, place in message, advice in message) == ("note", True, True), message


def evaluated_everywhere(text):
    """Return a Workflow with the text in every field that takes an expression."""
    gate = PEOPLE | {"message": text}
    checks = {"rules": [{"check": text, "reason": text}], "approval": gate}
    http = {"url": f"https://a.test/{text}", "query": {"a": text}, "headers": {"A": text}, "body": {"a": [text]}}
    undo = {"run": run("x", args=[text]), "input": text}
    return workflow(
        step("a", run=run("x", args=[text]), input={"a": [text]}, when=text, forEach=text, idempotencyKey=text),
        step("b", run={"llm": {"model": text, "system": text, "prompt": text}}, approval=gate, escalate=gate),
        step("c", route={"rules": [{"label": "a", "when": text}], "default": "b"}),
        step("d", run={"http": http}, validate=checks, compensate=undo),
        finally_=[step("e", "x", input=text)],
        input={"x": 1},
        output={"a": text},
    )


@pytest.mark.parametrize(
    "body",
    [
        evaluated_everywhere(X),
        worker("w", run=run("x", args=[X]), approval=PEOPLE | {"message": X}, description=f"Pass {X}."),
        worker("w", "date +%s <%input", inputSchema={"properties": {"default": {"const": {"default": 1}}}}),
        worker("w", run={"python": "def run(input, task):\r\n  return 1\r\n"}),
        workflow(step("a", "x"), inputSchema=DEFAULT, input={"size": 3}),
        *map(scheduled, ("0 18 * * ?", "0 0 ? * 1", "0 0 */2 * *", "0 0 1-31/2 * 1", "0 0 * * 2/2", "0 0 */1 * 1")),
    ],
)
def test_what_works_as_written_gets_no_note(findings, body):
    assert findings(body) == []


def test_a_note_is_printed_by_lint_and_by_the_commands_that_go_on(saved):
    path = saved(workflow(step("a", X)))
    linted, drawn = reeve("lint", "--strict", path), reeve("graph", path)
    assert (linted.code, ": note: " in linted.out, linted.out.endswith("No problems in 1 object.\n")) == (0, True, True)
    assert (drawn.code, ": note: " in drawn.err) == (0, True)


def test_the_examples_have_no_notes():
    assert reeve("lint", "-o", "json", ROOT / "examples").out == "[]\n"


@pytest.mark.parametrize("fields", [{"worker": X}, {"run": {"image": X}}, {"worker": "w", "timeout": X}])
def test_a_field_that_refuses_an_expression_says_so(findings, fields):
    ((severity, message),) = findings(workflow(step("a", **fields)))
    assert (severity, "takes no expression" in message) == ("error", True)


@pytest.mark.parametrize(
    ("body", "says"),
    [
        *(
            (workflow(step("a", "x", **{field: value})), f"put it on a Worker as spec.{field},")
            for field, value in {
                "access": {},
                "pod": {},
                "atMostOnce": True,
                "concurrency": 1,
                "inputSchema": {},
            }.items()
        ),
        (workflow(step("a", "x", description="d")), "write a YAML comment"),
        (workflow(step("a", run=run("x", secrets=[]))), "as spec.access.secrets,"),
        (workflow(step("a", "x", nodeSelector={})), "as spec.pod.nodeSelector,"),
        (workflow(step("a", "x", compensate={"worker": "w", "approval": PEOPLE})), "as spec.approval,"),
        (workflow(step("a", "x"), access={}), "as spec.access,"),
        (task("x", access={}), "as spec.access,"),
        (worker("w", run=run("x", access={})), "this belongs at spec.access"),
        (workflow(step("a", run=run("x", approval=PEOPLE))), "unknown field"),
        (workflow(step("a", "x", retry={"access": 1})), "unknown field"),
    ],
)
def test_a_workers_field_elsewhere_is_sent_to_a_worker(findings, body, says):
    ((severity, message),) = findings(body)
    assert (severity, says in message) == ("error", True), message


def test_run_says_so_too(saved):
    said = reeve("run", saved(workflow(step("a", "x", access={}))), "--kubeconfig", "/absent")
    assert (said.code, "put it on a Worker" in said.err) == (2, True)


def test_an_editable_field_must_be_in_the_workers_schema(findings):
    def editing(field):
        return worker("w", "x", inputSchema={"properties": {"amount": {}}}, approval=PEOPLE | {"editable": [field]})

    ((severity, message),) = findings(editing("amuont"))
    assert (findings(editing("amount")), severity, 'did you mean "amount"?' in message) == ([], "warning", True)


def test_standby_is_refused_with_approval_and_noted_with_a_volume(findings):
    ready = {"run": {"python": "def run(input, task): pass"}, "standby": 2}
    assert findings(worker("w", **ready)) == []
    ((severity, message),) = findings(worker("w", **ready, approval=PEOPLE))
    assert (severity, "standby does not apply with approval" in message) == ("error", True)
    ((severity, message),) = findings(worker("w", **ready, access={"volumes": [{"claim": "a", "mountPath": "/a"}]}))
    assert (severity, "waiting pods keep access.volumes mounted" in message) == ("note", True)
