import json
import re

import pytest

from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.workflow import Workflow
from reeve.client.errors import InvalidArgument
from reeve.client.workflow_tree import WorkflowTree
from reeve.web.rendering import visible
from reeve.web.views import forms
from reeve.web.views.causes import FIXES, cause_of
from reeve.web.views.timeline import timeline
from tests.support.manifests import ROOT, run, step, template, workflow

FILE = {"type": "object", "required": ["reeve.dev/file"]}


def tree_of(world):
    flows = list(map(Workflow.parse, world.api.all(Kind.WORKFLOW)))
    return WorkflowTree(flows[0], list(map(Task.parse, world.tasks())), flows[1:])


def test_the_fixes_are_those_of_the_manual():
    table = (ROOT / "docs/reference/status.md").read_text().split("## Why it ")[1]
    assert dict(re.findall(r"^\| `(\w+)` \| .* \| (.*) \|$", table, re.MULTILINE)) == FIXES


@pytest.mark.parametrize(
    ("flow", "cause"),
    [
        (workflow(step("a", "sleep 1")), None),
        (workflow(step("a", "flaky 9", optional=True), step("b", "flaky 9")), ("b", "WorkerFailed", True)),
        (workflow(step("a", "sleep 1"), finally_=[step("last", "flaky 9")]), ("last", "WorkerFailed", True)),
        (workflow(step("each", "flaky 9", forEach=[1, 2])), ("each", "WorkerFailed", True)),
        (workflow(step("outer", template="failing")), ("inner", "WorkerFailed", True)),
        (workflow(step("a", "sleep 1", input="<% 1 / 0 %>")), ("a", "ExpressionError", False)),
        (workflow(step("a", "sleep 900"), timeout="1m"), ("a", "TimedOut", True)),
        (
            workflow(step("a", "sleep 1", compensate={"run": run("flaky 9")}), step("b", "flaky 9", needs=["a"])),
            ("a", "CompensationFailed", True),
        ),
    ],
)
def test_the_cause_is_the_innermost_failure_that_ended_the_run(world, flow, cause):
    world.finish(template("failing", step("inner", "flaky 9")), flow)
    found = cause_of(tree := tree_of(world), tree.workflow)
    assert (found and (found.step, found.reason, found.task is not None)) == cause


def test_the_timeline_tells_waiting_from_working_and_counts_parallel_work_once(world):
    gated = step("gated", "sleep 10", approval={"users": ["dana"]})
    world.apply(workflow(gated, step("each", "sleep 20", forEach=[1, 2, 3], needs=["gated"])))
    world.wait(70)
    world.decide()
    world.finish()
    chart = timeline(tree_of(world), world.api.now)
    seconds = [(lane.step, round(lane.waiting_seconds, -1), round(lane.working_seconds, -1)) for lane in chart.lanes]
    assert (seconds, round(chart.seconds, -1)) == ([("gated", 70, 10), ("each", 0, 20)], 100)
    assert [round(left, -1) for lane in chart.lanes for left, _ in lane.working] == [70, 80]


@pytest.mark.parametrize(
    ("schema", "given", "expected"),
    [
        ({"type": "string"}, {"a": "x"}, ("text:a", "line", "x")),
        ({"type": "string"}, {"a": "x\ny"}, ("text:a", "text", "x\ny")),
        ({"type": "string"}, {"a": "x\r\n\u202e"}, ("json:a", "json", '"x\\r\\n\u202e"')),
        ({"type": ["integer", "null"]}, {}, ("json:a", "number", "")),
        ({"anyOf": [{"$ref": "#/$defs/size"}, {"type": "null"}]}, {}, ("json:a", "choice", "")),
        ({"type": "boolean", "default": False}, {}, ("json:a", "choice", "false")),
        (True, {"a": 2**62 + 1}, ("json:a", "number", "4611686018427387905")),
        ({"type": ["string", "number"]}, {"a": "5"}, ("json:a", "json", '"5"')),
        (FILE, {}, ("json:a", "file", "")),
        ({"type": "array", "items": FILE}, {}, ("json:a", "files", "")),
        ({"type": 5, "enum": "x", "title": [], "anyOf": 1, "$ref": {}}, {}, ("json:a", "json", "")),
    ],
)
def test_a_schema_gives_a_fitting_field(schema, given, expected):
    (field,) = forms.fields_for({"properties": {"a": schema}, "$defs": {"size": {"enum": ["S", 1]}}}, given)
    assert (field.name, field.widget, field.text) == expected


def test_a_correction_offers_only_its_fields_and_no_upload_or_default():
    schema = {"properties": {"photo": FILE, "count": {"default": 1}, "other": {}}}
    found = forms.fields_for(schema, {"other": 1}, only=["photo", "count"], may_upload=False)
    assert [(field.widget, field.text) for field in found] == [("json", ""), ("json", "")]


def test_a_required_field_that_holds_empty_text_is_set():
    fields = forms.fields_for({"required": ["note", "other"]}, {"note": ""})
    assert [(field.is_required, field.is_unset) for field in fields] == [(True, False), (True, True)]


def test_a_value_without_fields_is_entered_whole():
    (field,) = forms.fields_for({"type": "array"}, [1])
    assert forms.entered({field.name: field.text}) == [1]


def test_what_is_entered_keeps_its_type_and_every_digit():
    controls = {"text:a:b": "007", "json:n": " 9007199254740993 ", "json:x": "null", "text:empty": ""}
    assert forms.entered(controls) == {"a:b": "007", "n": 2**53 + 1, "x": None, "empty": ""}


@pytest.mark.parametrize(
    ("text", "said"), [("", '"amount" is empty'), ("1,5", "amount is not JSON"), ("NaN", "not a finite number")]
)
def test_a_bad_entry_is_refused_with_its_name(text, said):
    with pytest.raises(InvalidArgument, match=said):
        forms.entered({"json:amount": text})


def test_characters_that_hide_or_reorder_text_are_spelled_out_as_in_json():
    hidden = "a\u202eb\u200b\x1b\r\U000e0041\U000e0100\u3164c\u200d.\u200c\u200d\ufe0f"
    assert (visible(hidden).isascii(), json.loads(f'"{visible(hidden)}"')) == (True, hidden)
    assert visible(plain := "می\u200cروم ❤\ufe0f\u200d🔥\tà\u00a0b\n") == plain
