"""What the audit finds of the receiver's rights."""

import pytest
import yaml

from reeve.api.grants import Grant, Grantable
from reeve.api.kubernetes.kinds import KINDS
from reeve.audit import inventory
from reeve.audit.report import audit
from reeve.install import enable
from reeve.install.receiver import SECRETS_RULE, TriggerGrants


@pytest.mark.parametrize(
    ("for_workers", "more_rules", "found"),
    [
        ("smtp", [], []),
        ("shop", [], ["TriggerSecretShared"]),
        ("smtp", [SECRETS_RULE], ["ServiceOverprivileged"]),
        ("smtp", [SECRETS_RULE | {"verbs": ["update"], "resourceNames": ["shop"]}], ["ServiceOverprivileged"]),
    ],
)
def test_the_receiver_may_only_read_secrets_of_its_own_by_name(for_workers, more_rules, found):
    objects = {kind: [] for kind in inventory.KINDS}
    printed = enable.manifests("team", [Grant(Grantable.SECRET, for_workers)], hooks=TriggerGrants(["shop"], ["ship"]))
    for body in yaml.safe_load_all(printed):
        is_triggers_role = (body["kind"], body["metadata"]["name"]) == ("Role", "reeve-triggers")
        objects[KINDS[body["kind"]]].append(body | {"rules": body["rules"] + more_rules} if is_triggers_role else body)
    report = audit(inventory.Inventory(objects))
    assert [one.check for one in report.findings if one.check.startswith(("Service", "Trigger"))] == found
    assert [one.binding for one in report.services["reeve-hooks"]] == [
        "RoleBinding reeve-hooks",
        "RoleBinding reeve-triggers",
    ]
