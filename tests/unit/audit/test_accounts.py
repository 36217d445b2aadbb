"""What the audit makes of shared ServiceAccounts, and of the bindings that a platform gives to every account."""

import pytest

from reeve.api.grants import Grant, Grantable, rules_for
from reeve.api.kubernetes.kinds import KINDS, Kind
from reeve.audit import inventory
from reeve.audit.report import audit
from reeve.cli.render.audit import print_report
from reeve.sandbox.identity import report_rule
from tests.support.manifests import binding, plain, role, worker

CLOUD = {"kind": "ServiceAccount", "name": "cloud", "namespace": "team"}
EVERYONE = {"kind": "Group", "name": "system:serviceaccounts:team"}
PULL = ("get", "image.openshift.io", "imagestreams/layers")


def report(*bodies):
    grants = [Grant(Grantable.SERVICE_ACCOUNT, "cloud"), Grant(Grantable.MUTATION, "label:team")]
    shared = worker("w", run={"python": "x"}, access={"serviceAccount": "cloud"})
    objects = {kind: [] for kind in inventory.KINDS}
    objects[Kind.NAMESPACE] = [{"metadata": {"name": "team", "labels": {"reeve.dev/enabled": "true"}}}]
    for body in (plain("Role", "reeve-grants", rules=rules_for(grants)), shared, *bodies):
        place = {} if body["kind"].startswith("Cluster") else {"namespace": "team"}
        objects[KINDS[body["kind"]]].append(body | {"metadata": place | body["metadata"]})
    return audit(inventory.Inventory(objects))


def checks(*bodies):
    """The findings, apart from those about the policies that this inventory leaves out."""
    return [one.check for one in report(*bodies).findings if not one.check.startswith(("Policy", "PodSecurity"))]


def test_a_shared_accounts_bindings_are_shown_without_those_for_reports():
    (reach,) = report(
        role("reader", ("get", "", "pods")),
        binding("reads", "Role", "reader", CLOUD),
        plain("Role", "reeve-job-a-1", rules=[report_rule("reeve-job-a-1")]),
        binding("reeve-job-a-1", "Role", "reeve-job-a-1", CLOUD),
    ).workers
    shown = [rights.binding for rights in reach.service_account_bindings]
    assert (reach.service_account, shown) == ("cloud", ["RoleBinding reads"])


@pytest.mark.parametrize(("resource", "found"), [("pods", []), ("secrets", ["DangerousAccount"])])
def test_a_granted_account_that_reads_secrets_anywhere_is_serious(resource, found):
    elsewhere = binding("reads", "ClusterRole", "reader", CLOUD) | {"metadata": {"name": "reads", "namespace": "other"}}
    assert checks(role("reader", ("get", "", resource)) | {"kind": "ClusterRole"}, elsewhere) == found


@pytest.mark.parametrize(
    ("kind", "rule", "found"),
    [
        ("ClusterRole", PULL, []),
        ("ClusterRole", ("get", "", "secrets"), ["BindingForEveryWorker"]),
        ("Role", PULL, ["BindingForEveryWorker"]),
    ],
)
def test_openshifts_image_pullers_pass_but_no_namesake_does(kind, rule, found):
    puller = role("system:image-puller", rule) | {"kind": kind}
    assert checks(puller, binding("system:image-pullers", kind, "system:image-puller", EVERYONE)) == found


def test_the_pods_that_hold_a_workers_access_while_nothing_runs_are_shown(capsys):
    found = report(worker("ready", run={"python": "x"}, standby=2))
    assert {one.name: one.standby for one in found.workers} == {"ready": 2, "w": 0}
    print_report(found)
    assert capsys.readouterr().out.count("2 standby pods") == 1
