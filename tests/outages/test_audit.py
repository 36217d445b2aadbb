"""These change the cluster's own policies, so nothing may run beside them."""

import json

import pytest

from tests.support.cluster import command, kubectl
from tests.support.manifests import ROOT


def audit():
    done = command("reeve", "audit", "-n", "default", "-o", "json", check=False)
    return done.returncode, [
        one["check"] for one in json.loads(done.stdout)["findings"] if one["severity"] == "serious"
    ]


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        ("delete validatingadmissionpolicybinding reeve-records", "PolicyMissing"),
        (
            'patch validatingadmissionpolicy reeve-records --type=merge -p={"spec":{"failurePolicy":"Ignore"}}',
            "PolicyAltered",
        ),
        (
            "patch validatingadmissionpolicybinding reeve-records --type=merge "
            '-p={"spec":{"validationActions":["Warn"]}}',
            "PolicyAltered",
        ),
    ],
)
def test_a_fresh_install_has_no_serious_finding_and_a_weakened_policy_is_one(fault, check):
    assert audit() == (0, [])
    try:
        kubectl(*fault.split())
        assert audit() == (1, [check])
    finally:
        # Applying alone would merge the planted action with the shipped one.
        kubectl("delete", "--ignore-not-found", "validatingadmissionpolicybinding", "reeve-records")
        kubectl("apply", "--server-side", "--force-conflicts", "-k", ROOT / "manifests/policies")
