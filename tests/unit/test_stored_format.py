"""Each file in tests/stored holds every object of a run that was under way, and what its release went on to do.

The files are never regenerated. A release that stores something new adds files with tests.support.stored_runs.
"""

import json

import pytest

from tests.support.stored_runs import FOLDER, RUNS, resume

FILES = sorted(FOLDER.glob("*.json"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
@pytest.mark.parametrize("edited", [False, True], ids=["as stored", "evaluated again"])
def test_a_stored_run_goes_on_and_repeats_nothing(path, edited):
    expected = {"phase": "Succeeded"} | json.loads(path.read_text())
    found = resume(expected.pop("objects"), edited=edited)
    assert {fact: found[fact] for fact in expected} == expected


def test_a_stored_run_goes_on_with_standby_pods():
    stored = json.loads((FOLDER / "0.1.0-templates.json").read_text())
    found = resume(stored["objects"], standby=True)
    assert (found["phase"], found["output"]) == ("Succeeded", stored["output"])
    assert [step for step, _ in found["still to run"]] == [step for step, _ in stored["still to run"]]


def test_every_recorded_kind_of_run_has_a_file():
    stems = [path.stem.partition("-")[2] for path in FILES]
    assert [begin.__name__ for begin in RUNS if begin.__name__.replace("_", "-") not in stems] == []
