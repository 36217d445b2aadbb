"""`run.requirements` against an index inside the cluster, and the example that takes a CSV file to a chart."""

import copy
import csv
import json
import sys

import pytest

from reeve.api.environments import Build
from reeve.api.kubernetes.kinds import Kind
from tests.support.cluster import OPERATOR_USER, Refused, command
from tests.support.manifests import ROOT, plain, step, steps_of, task, worker, workflow
from tests.support.wheels import INDEX, serve_in

DATEUTIL = ["python-dateutil==4.*"]
WRITE = """
import pathlib
def run(input, task):
    (path := pathlib.Path("day.txt")).write_text("26th of March 2031")
    return path
"""
PARSE = """
from dateutil import parser
def run(input, task):
    return parser.parse(input["file"].read_text()).day + input["n"]
"""
# It tries what only a builder may do: reach the test's index, and store an environment.
TRY = """
import os, socket
from reeve_worker.files.service import FileService
def outcome(action):
    try:
        action()
    except Exception as error:
        return f"{type(error).__name__}: {error}"
def run(input, task):
    service, own = FileService.from_environment(), {"reeve.dev/directory": os.environ["REEVE_ENVIRONMENT"], "name": "a"}
    return {
        "index": outcome(lambda: socket.create_connection((input["index"], 8080), 1)),
        "store": outcome(lambda: service.store(".", route="environments")),
        "as a file": outcome(lambda: service.fetch(own, "a")),
    }
"""


def builder_jobs(space):
    return [job for job in space.all(Kind.JOB) if job["metadata"]["name"].startswith("reeve-job-reeve-environment-")]


def test_one_builder_serves_every_step_and_only_it_reaches_the_index(files_space, monkeypatch):
    space = files_space
    space.apply(plain("Secret", "login", stringData={"username": "dana", "password": "only-for-this-test"}))
    serve_in(space, "python-dateutil", "tzdata", python_secret=["login"])
    index = space.get(Kind.POD, "wheels")["status"]["podIP"]
    each = {"forEach": [0, 1, 2], "input": {"n": "<% item %>", "file": "<% steps.write.output %>"}}
    # A standby pod has the environment built, and unpacks it before it says that it is ready.
    space.apply(worker("try", run={"python": TRY, "requirements": DATEUTIL}, standby=1))
    space.until(lambda status: status.get("standby", {}).get("ready"))
    status = space.finish(
        workflow(
            step("write", run={"python": WRITE}),
            step("parse", run={"python": PARSE, "requirements": DATEUTIL}, **each),
            step("try", worker="try", input={"index": index}),
            step("typo", run={"python": PARSE, "requirements": ["python-datutil"]}, optional=True),
            output={"days": "<% steps.parse.output %>", "tried": "<% steps['try'].output %>"},
        )
    )
    assert status["output"]["days"] == [26, 27, 28], status
    tried, typo = status["output"]["tried"], steps_of(status)["typo"]
    assert tried["index"].startswith(("TimeoutError", "ConnectionRefusedError"))
    assert "only the Task that Reeve creates" in tried["store"]
    assert "was not given" in tried["as a file"]
    assert space.all(Kind.TASK, step="try")[0]["status"]["attempts"][0]["standby"]
    assert (typo["reason"], "python-datutil was not found" in typo["message"]) == ("RequirementsFailed", True)
    environment = space.all(Kind.TASK, step="parse")[0]["status"]["environment"]
    assert environment["installed"]["packages"] == ["python-dateutil==4.0.0", "tzdata==2026.6"]
    assert len(builder_jobs(space)) == 2
    check_admission(space, builder_jobs(space)[0])

    for name, value in {"UV_OFFLINE": "1", "UV_FIND_LINKS": ",".join(map(str, ROOT.glob(".local/wheels/*")))}.items():
        monkeypatch.setenv(name, value)
    replayed = command("reeve", "replay", "flow", "parse/2", "-n", space.name, "--yes")
    assert (replayed.stdout, "the same as the recorded output" in replayed.stderr) == ("28\n", True)

    # As if the store had lost the environment.
    lost = {"status": {"output": {"digest": "sha256:" + "0" * 64}}}
    space.patch(Kind.TASK, environment["builder"], lost, "status")
    status = space.finish(task(run={"python": "import dateutil\ndef run(*_): pass", "requirements": DATEUTIL}))
    assert [attempt["reason"] for attempt in status["attempts"]] == ["EnvironmentMissing", "Succeeded"]


def check_admission(space, job):
    """A builder's real Job is allowed again, and each twin that differs in one way is refused."""
    name, template = job["metadata"]["name"] + "0", job["spec"]["template"]
    own = {key: value for key, value in template["metadata"]["labels"].items() if "reeve.dev/" in key}
    template = template | {"metadata": template["metadata"] | {"labels": own}}
    template["spec"] |= {"serviceAccountName": name, "serviceAccount": name}
    labels = {"reeve.dev/task-uid": own["reeve.dev/task-uid"]}
    metadata = {"name": name, "labels": labels, "ownerReferences": job["metadata"]["ownerReferences"]}
    allowed = Kind.JOB.header() | {"metadata": metadata, "spec": {"backoffLimit": 0, "template": template}}
    assert space.create(allowed, user=OPERATOR_USER, dryRun="All")

    def refused(policy, *replacements):
        text = json.dumps(allowed)
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        with pytest.raises(Refused, match=f"^403.*'{policy}'") as refusal:
            space.create(json.loads(text), user=OPERATOR_USER, dryRun="All")
        assert "resulted in error" not in refusal.value.message

    as_a_step = (f'"reeve.dev/environment": "{own["reeve.dev/environment"]}"', '"reeve.dev/step": "a"')
    refused("reeve-grants", as_a_step, ('"network.reeve.dev/wheels"', '"reeve.dev/workflow"'))
    refused("reeve-grants", as_a_step, ('"secret": {"secretName": "login", "defaultMode": 420}', '"emptyDir": {}'))
    refused("reeve-grants", (INDEX, "http://wheels:8080/other/"))
    refused("reeve-grants", ('"secretName": "login"', '"secretName": "other"'))
    refused("reeve-builders", ("environments.build import run", "environments.build import run; print(1)"))
    refused("reeve-builders", ('"/reeve/script"]', '"/reeve/input.json"]'))
    refused("reeve-builders", ('"INPUT_SECRET"', '"UV_INDEX"'))
    refused("reeve-builders", ('"name": "reeve-environment-', '"name": "mine-'))

    author = space.person("author", "reeve-author")
    forged = Build(index=INDEX, network="wheels", requirements=("six",)).manifest(space.name)
    unlabelled, renamed = copy.deepcopy(forged), copy.deepcopy(forged)
    del unlabelled["metadata"]["labels"]
    renamed["metadata"]["name"] = "mine"
    assert space.create(forged | {"metadata": {"name": "mine"}}, user=author, dryRun="All")
    for body in (forged, unlabelled, renamed):
        with pytest.raises(Refused, match="only the operator makes"):
            space.create(body, user=author, dryRun="All")
    with pytest.raises(Refused, match=r"requirements\[0\]"):
        space.create(task(run={"python": "x", "requirements": [f"a @ {INDEX}a.whl"]}), user=author, dryRun="All")


def test_the_sales_example_takes_a_csv_file_to_a_chart_and_follows_a_change_of_one_row(files_space, tmp_path):
    space, sales = files_space, tmp_path / "sales.csv"
    serve_in(space)
    sales.write_text(command(sys.executable, ROOT / "examples/sales/make_sales.py").stdout)
    assert sales.stat().st_size > 20_000_000
    with sales.open() as table:
        cents = sum(int(row["units"]) * int(row["cents"]) for row in csv.DictReader(table) if row["cents"])

    def run(added):
        """Add a row, and run the example. Return its output, and how many attempts there have been."""
        with sales.open("a") as table:
            table.write(added)
        printed = command("reeve", "run", ROOT / "examples/sales/sales.yaml", f"--file=sales={sales}", "-n", space.name)
        return json.loads(printed.stdout), space.get(Kind.WORKFLOW, "sales")["status"]["usage"]["attempts"]

    def chart(folder):
        command("reeve", "output", "sales", "--save", tmp_path / folder, "-n", space.name)
        (path,) = (tmp_path / folder).rglob("*.png")
        return path.read_bytes()

    output, attempts = run("")
    assert (output["cents"], attempts) == (cents, 11)
    assert (first := chart("first")).startswith(b"\x89PNG\r\n")
    # Only the shard that gets the new row is added up again.
    changed, attempts = run("1,2025-01-01,shop,yacht,1,9000000000\n")
    assert (changed["cents"], attempts) == (cents + 9_000_000_000, 11 + 4)
    assert chart("second") != first
    # This row is dropped, so `clean` writes the same bytes, and nothing after it runs.
    assert run("2,2025-01-01,shop,yacht,1,\n") == (changed, 11 + 4 + 1)
    assert (len(builder_jobs(space)), space.all(Kind.WORKER)) == (1, [])
