"""From an empty cluster to a finished workflow, with Helm, or a reeve that is installed outside the checkout."""

import json
import shutil
import sys
import sysconfig
from base64 import b64decode

import pytest

from reeve.api.kubernetes.kinds import Kind
from tests.support.chart import CHART, helm
from tests.support.cluster import HOLD, OPERATOR, Space, command, eventually, kubectl
from tests.support.manifests import ROOT, run, step, workflow
from tests.support.outages import operator_pods, wait_for_operator


def installed(folder, source):
    """Reeve in an environment of its own. Its dependencies are those of this one, to spare a download."""
    checkout = folder / "checkout"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
    pip = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
    options = ("--no-deps", "--no-build-isolation")
    if source == "wheel":
        command(*pip, "wheel", *options, "--wheel-dir", folder, checkout)
        (package,) = folder.glob("*.whl")
    else:
        git = ("git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.com")
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
            command(*git, *words)
        package = f"git+{checkout.as_uri()}"
    command(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    (packages,) = folder.glob("venv/lib/*/site-packages")
    command(*pip, "install", *options, "--ignore-installed", "--target", packages, package)
    # A path in a .pth file brings no further .pth files with it, so the checkout stays out of reach.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(checkout)
    python = folder / "venv/bin/python"
    assert command(python, "-c", "import reeve; print(reeve.__file__)").stdout.startswith(str(packages))
    return lambda *words: command(python, packages / "bin/reeve", *words).stdout


@pytest.fixture(scope="module", autouse=True)
def _deployed_again():
    yield
    command(ROOT / "hack/deploy.sh")
    wait_for_operator()


def install_and_run(reeve, name):
    kubectl("apply", "--server-side", "-f", "-", stdin=reeve("manifests"))
    kubectl("apply", "--server-side", "-f", "-", stdin=reeve("enable", name))
    try:
        assert json.loads(reeve("run", "-n", name, ROOT / "examples/hello.yaml")) == "HELLO, WORLD"
    finally:
        kubectl("delete", "namespace", name, "--wait=false")


def remove_reeve(reeve=lambda *words: command("reeve", *words).stdout):
    everything = reeve("manifests", "--files", "--hooks")
    kubectl("delete", "--ignore-not-found", "--wait", "--timeout=3m", "-f", "-", stdin=everything)


def test_uninstalling_leaves_nothing_and_three_commands_install_it_again(tmp_path):
    reeve = installed(tmp_path, "wheel")
    with Space() as space:
        space.apply(workflow(step("a", "trap exit TERM; echo holding; sleep 999 & wait")))
        space.pod_saying("holding")
        remove_reeve(reeve)
        assert "reeve" not in kubectl("get", "crd,clusterroles,validatingadmissionpolicies,namespaces", "-o", "name")
        eventually(
            lambda: not space.kubectl("get", "jobs,pods,serviceaccounts", "-l", "reeve.dev/task", "-o", "name"),
            "its Jobs to go",
        )
    install_and_run(reeve, "fresh-wheel")


def test_a_shard_serves_its_own_namespaces_and_takes_one_over():
    def served_by(deployment):
        return kubectl(*OPERATOR, "logs", "-l", f"app.kubernetes.io/instance={deployment}", "--tail=-1")

    with Space(labels={"reeve.dev/shard": "big"}) as space:
        kubectl(
            "apply",
            "--server-side",
            "--force-conflicts",
            "-f",
            "-",
            stdin=command("reeve", "manifests", "--shard", "big").stdout,
        )
        try:
            space.apply(workflow(step("a", "true"), step("ask", approval={"users": ["u"]}, needs=["a"])))
            space.until(lambda status: status.get("phase") == "Waiting")
            assert (space.name in served_by("reeve-shard-big"), space.name in served_by("reeve")) == (True, False)
            kubectl("label", "namespace", space.name, "reeve.dev/shard-")
            eventually(lambda: f"no longer serving namespace {space.name}" in served_by("reeve-shard-big"), "the move")
            space.edit(cancel=True)
            assert (space.finish()["phase"], space.status["usage"]["attempts"]) == ("Cancelled", 1)
        finally:
            kubectl(*OPERATOR, "delete", "--cascade=foreground", "deployment,pdb,role,rolebinding", "reeve-shard-big")


@pytest.fixture
def empty_cluster():
    """No Reeve before the test, and nothing of Helm's after it. The tests that follow must install Reeve themselves."""
    remove_reeve()
    yield
    kubectl("delete", "namespace", "helm-a", "helm-b", "--ignore-not-found", "--wait=false")
    remove_reeve()


@pytest.mark.usefixtures("empty_cluster")
def test_helm_installs_upgrades_under_a_running_workflow_and_uninstalls(tmp_path):
    def listed(kinds, namespace="helm-a"):
        found = json.loads(kubectl("get", kinds, "--namespace", namespace, "-o", "json"))["items"]
        return {body["metadata"]["name"]: body["metadata"]["uid"] for body in found}

    def crd_is_older():
        return "Older" in kubectl("get", "crd", "workflows.reeve.dev", "-o", "json")

    older = shutil.copytree(CHART, tmp_path / "older")
    crds = older / "files/crds.yaml"
    crds.write_text(crds.read_text().replace("- name: Phase\n", "- name: Older\n"))
    values = {
        "namespaces": {"helm-a": {}, "helm-b": {}},
        "workers": [{"name": "hold", "spec": {"run": run(HOLD)}}],
        "imagePullSecrets": ["registry"],
    }
    helm("install", "reeve", values, *OPERATOR, "--create-namespace", chart=older)
    space = Space.existing("helm-a")
    space.apply(workflow(step("a", "true"), step("b", worker="hold", needs=["a"]), step("c", "true", needs=["b"])))
    holding = space.pod_saying("holding", step="b")
    jobs, workers, replicas = listed("jobs"), listed("workers"), operator_pods()
    assert (crd_is_older(), len(jobs), list(workers), list(listed("workers", "helm-b"))) == (
        True,
        2,
        ["hold"],
        ["hold"],
    )
    assert all(pod["spec"]["imagePullSecrets"] == [{"name": "registry"}] for pod in replicas.values())

    helm("upgrade", "reeve", values | {"imagePullSecrets": []}, *OPERATOR)
    eventually(lambda: replicas.keys().isdisjoint(operator_pods()), "every replica to be replaced")
    space.release(holding)
    assert (space.finish()["phase"], space.status["usage"]["attempts"], crd_is_older()) == ("Succeeded", 3, False)
    assert (jobs.items() < listed("jobs").items(), len(listed("pods")), listed("workers")) == (True, 3, workers)

    stored = kubectl(*OPERATOR, "get", "secret", "sh.helm.release.v1.reeve.v2", "-o", "jsonpath={.data.release}")
    assert len(b64decode(stored)) < 2**19, "the chart takes over half of the 1 MiB that a release may hold"

    command("helm", "uninstall", "reeve", *OPERATOR)
    assert (listed("deployments", "reeve-system"), listed("roles"), listed("workers")) == ({}, {}, {})
    assert (space.status["phase"], list(listed("networkpolicies"))) == ("Succeeded", ["reeve-deny-all"])
    assert kubectl("get", "namespace", "helm-b", "-o", "jsonpath={.status.phase}") == "Active"
    assert "reeve-approvals" in listed(Kind.POLICY.plural)


def test_a_reeve_that_was_installed_from_git_installs_the_operator(tmp_path):
    remove_reeve()  # after the test above, there is nothing to wait for
    install_and_run(installed(tmp_path, "git"), "fresh-git")
