"""stored/*.json hold every object of a run that was under way. They are never regenerated: a new format adds a file."""

import json

import pytest

from reeve.api.kinds import KINDS, Kind
from tests.support.manifests import ROOT


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/unit/stored/*.json")), ids=lambda path: path.stem)
@pytest.mark.parametrize("edited", [False, True], ids=["as stored", "evaluated again"])
def test_a_stored_run_goes_on_and_repeats_nothing(world, path, edited):
    stored = json.loads(path.read_text())
    world.stop_operator()
    world.api.restore(stored["objects"])
    world.subject = Kind.WORKFLOW, "flow"
    if edited:
        world.edit(input={"unread": 1})
    world.start_operator()
    status = world.finish()
    assert (status["phase"], status["output"]) == ("Succeeded", stored["output"])
    assert sorted([run.step, run.key] for run in world.node.runs) == stored["still to run"]
    assert {KINDS[body["kind"]] for body in stored["objects"]} >= {Kind.WORKFLOW, Kind.TASK, Kind.JOB}
