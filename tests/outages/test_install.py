"""From an empty cluster to a finished workflow, with a reeve that is installed outside the checkout."""

import json
import shutil
import sys
import sysconfig

import pytest

from tests.support.cluster import OPERATOR, Space, command, eventually, kubectl
from tests.support.manifests import ROOT, step, workflow
from tests.support.outages import wait_for_operator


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


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_uninstalling_leaves_nothing_and_three_commands_install_it_again(tmp_path, source):
    reeve = installed(tmp_path, source)
    with Space() as space:
        space.apply(workflow(step("a", "trap exit TERM; echo holding; sleep 999 & wait")))
        space.pod_saying("holding")
        kubectl("delete", "--wait", "--timeout=3m", "-f", "-", stdin=reeve("manifests"))
        assert "reeve" not in kubectl("get", "crd,clusterroles,validatingadmissionpolicies,namespaces", "-o", "name")
        eventually(
            lambda: not space.kubectl("get", "jobs,pods,serviceaccounts", "-l", "reeve.dev/task", "-o", "name"),
            "its Jobs to go",
        )

    name = f"fresh-{source}"
    kubectl("apply", "--server-side", "-f", "-", stdin=reeve("manifests"))
    kubectl("apply", "--server-side", "-f", "-", stdin=reeve("enable", name))
    try:
        assert json.loads(reeve("run", "-n", name, ROOT / "examples/hello.yaml")) == "HELLO, WORLD"
    finally:
        kubectl("delete", "namespace", name, "--wait=false")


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
            kubectl(*OPERATOR, "delete", "--cascade=foreground", "deployment,role,rolebinding", "reeve-shard-big")
