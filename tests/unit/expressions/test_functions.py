"""The functions that Reeve adds to CEL."""

import pytest

from reeve.api.fault import Fault
from reeve.client.evaluator import evaluator
from reeve.expressions.operations import InProcess
from reeve.expressions.template import Template

SCOPE = {"input": {"numbers": [3, 1.5, 2], "none": [], "n": 3, "range": 9, "text": '{"a": [1, null]}'}}


def value(source):
    template = Template.parse(f"<% {source} %>", "field")
    template.check(("input",), InProcess())
    return template.render(SCOPE, InProcess())


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("range(input.n)", [0, 1, 2]),
        ("range(-1)", []),
        ("range(2, 4).map(n, n * 2)", [4, 6]),
        ("range(10, 0, -4)", [10, 6, 2]),
        ("sum(input.numbers)", 6.5),
        ("sum(input.none)", 0),
        ("sum(range(4)) + 1", 7),
        ("[min(input.numbers), max(input.numbers)]", [1.5, 3]),
        ("[min(2, input.n), max(2, 2.5), max(['a', 'b'])]", [2, 2.5, "b"]),
        ("fromJSON(input.text).a", [1, None]),
        ("[fromJSON('null'), fromJSON('true'), fromJSON('1.5')]", [None, True, 1.5]),
        ("toJSON({'b': [1, 2.0], 'a': 'é'})", '{"a":"é","b":[1,2]}'),
        ("toJSON(fromJSON(input.text)) + toJSON(null) + toJSON(duration('1m'))", '{"a":[1,null]}null"60s"'),
        ("input.range + input.numbers.map(sum, sum)[0] + input.numbers.map(callback, callback)[2]", 14),
    ],
)
def test_a_function_gives_its_value(source, expected):
    assert value(source) == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("range(9223372036854775807)", "range() would give more than 1,000,000 numbers"),
        ("range(1, 2, 0)", "range() cannot go in steps of 0"),
        ("sum([1, true])", "sum() takes a list of numbers, but item 1 is a boolean"),
        ("sum([9223372036854775807, 1])", "the sum is an integer outside int64"),
        ("min(input.none)", "min() of an empty list has no value"),
        ("max([1, 'a'])", "max() compares numbers with numbers"),
        ("fromJSON('{')", "the argument of fromJSON() is not JSON"),
        ("""fromJSON(r'"a\\u0000b"')""", "holds a NUL character"),
        ("toJSON({1: 2})", "JSON keys are strings"),
        ("max(1, 2, 3)", "max() is not called like this"),
        ("fromJson(input.text)", 'there is no function "fromJson"; did you mean "fromJSON"?'),
        ("input.text.frobnicate()", 'there is no function "frobnicate"; the reference'),
        ("size(inptu)", '"inptu" is not known here; did you mean "input"?'),
    ],
)
def test_a_misuse_is_explained(source, message):
    with pytest.raises(Fault) as caught:
        value(source)
    assert message in caught.value.message


@pytest.mark.parametrize(("source", "expected"), [("toJSON(input.?n{})", "3"), ("sum([input.?n{}])", 3)])
def test_an_optional_that_crashes_the_library_fails_only_its_expression(source, expected):
    with pytest.raises(Fault, match=r"end the optional with \.orValue"):
        Template.parse(f"<% {source.format('')} %>", "field").render(SCOPE, evaluator())
    assert Template.parse(f"<% {source.format('.orValue(0)')} %>", "field").render(SCOPE, evaluator()) == expected
