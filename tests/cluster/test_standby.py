"""Standby pods on the real cluster: what they can reach, what they are given, and what the policies allow."""

import json

import pytest

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from tests.support.cluster import OPERATOR_USER, Refused, eventually
from tests.support.manifests import changed, manifest, plain, step, task, worker, workflow
from tests.support.standby import python

PROGRAM = """
import json, os, sys, time
print("the source has been loaded")

def run(input, task):
    while input.get("hold"):
        time.sleep(1)
    variables = {name: os.environ[name] for name in ("INPUT_WORD", "KEY", "REEVE_ATTEMPT")}
    files = [json.load(open(os.environ[name])) for name in ("REEVE_INPUT", "REEVE_TASK")]
    has_key = task.idempotency_key == os.environ["REEVE_IDEMPOTENCY_KEY"]
    return [variables, files[0], sorted(files[1]), sys.argv[1:], os.getcwd(), has_key]
"""
# Run inside a waiting pod, with its token. It prints the status code for each request, and whether DNS is reachable.
PROBE = """
import http.client, json, os, socket, ssl, sys
account = "/var/run/secrets/kubernetes.io/serviceaccount/"
def code(method, path):
    trust, token = ssl.create_default_context(cafile=account + "ca.crt"), open(account + "token").read()
    connection = http.client.HTTPSConnection(os.environ["KUBERNETES_SERVICE_HOST"], timeout=30, context=trust)
    headers = {"Authorization": "Bearer " + token, "Content-Type": "application/merge-patch+json"}
    connection.request(method, path, "{}" if method == "PATCH" else None, headers)
    return connection.getresponse().status
print(json.dumps([code(*request) for request in json.loads(sys.argv[1])]))
server = open("/etc/resolv.conf").read().split("nameserver")[1].split()[0]
with socket.socket() as probe:
    probe.settimeout(1)
    print(probe.connect_ex((server, 53)) == 0)
"""
ACCESS = {"secrets": [{"name": "key", "key": "k", "env": "KEY"}], "networks": ["nowhere"]}
WORKER = worker("w", run={"python": PROGRAM}, access=ACCESS, standby=1)
TASK_LABELS = {names.WORKFLOW: "flow", names.WORKFLOW_UID: "1", names.STEP: "a", names.TASK: "t", names.TASK_UID: "2"}


def ready_pod(space):
    def found():
        reports = space.all(Kind.TASK_REPORT, **{"task-uid": ""})
        waiting = {report.get("status", {}).get("waiting") for report in reports}
        running = (pod for pod in space.all(Kind.POD, **{"task-uid": ""}) if pod["status"]["phase"] == "Running")
        return next((pod["metadata"] for pod in running if pod["metadata"]["name"] in waiting), None)

    return eventually(found, "a standby pod")


def refused(call, *arguments, user=OPERATOR_USER, by="ValidatingAdmissionPolicy"):
    with pytest.raises(Refused, match=by) as refusal:
        call(*arguments, user=user, dryRun="All")
    return "resulted in error" not in refusal.value.message


def test_a_standby_pod_gets_what_a_cold_one_does_and_is_refused_anothers_assignment(files_space):
    pool = files_space
    pool.grant(secret=["key"], network=["nowhere"])
    pool.apply(plain("Secret", "key", stringData={"k": "only-for-this-test"}), WORKER)
    first = ready_pod(pool)
    assert (pool.kubectl("logs", first["name"]), names.WORKFLOW in first["labels"]) == ("", False)
    cold = changed(changed(WORKER, "spec.standby", None), "metadata.name", "cold")
    given = {"word": "$(HOME) 名", "none": None}
    steps = (step(name, worker=name, input=given) for name in ("w", "cold"))
    output = pool.finish(cold, workflow(*steps, output=["<% steps.w.output %>", "<% steps.cold.output %>"]))["output"]
    assert output[0] == output[1]
    assert output[0][:2] == [{"INPUT_WORD": given["word"], "KEY": "only-for-this-test", "REEVE_ATTEMPT": "1"}, given]
    assert pool.all(Kind.TASK, step="w")[0]["status"]["attempts"][0]["job"] == first["labels"][names.JOB]
    assert pool.kubectl("logs", "-l", f"{names.WORKFLOW}=flow") == "the source has been loaded\n" * 2

    theirs = ready_pod(pool)["labels"][names.JOB]
    pool.apply(task(worker="w", input={"hold": True}))
    eventually(lambda: "assignment" in pool.get(Kind.TASK_REPORT, theirs)["spec"], "the assignment")
    waiting = eventually(lambda: (found := ready_pod(pool))["labels"][names.JOB] != theirs and found)
    own, reports = waiting["labels"][names.JOB], Kind.TASK_REPORT.path(pool.name)
    requests = {
        ("GET", f"{reports}?watch=true&fieldSelector=metadata.name%3D{own}"): 200,
        ("PATCH", f"{reports}/{own}/status"): 200,
        ("GET", f"{reports}?watch=true&fieldSelector=metadata.name%3D{theirs}"): 403,
        ("GET", f"{reports}/{theirs}"): 403,
        ("GET", f"{reports}?watch=true"): 403,
        ("GET", reports): 403,
        ("PATCH", f"{reports}/{theirs}/status"): 403,
        ("PATCH", f"{reports}/{own}"): 403,
    }
    said = pool.kubectl("exec", waiting["name"], "--", "python3", "-c", PROBE, json.dumps(list(requests)))
    assert said.splitlines() == [json.dumps(list(requests.values())), "False"]
    check_policies(pool, waiting, theirs)

    pool.delete(Kind.TASK, "job")
    pool.grant(network=["nowhere"])
    eventually(lambda: [one["metadata"]["name"] for one in pool.all(Kind.SERVICE_ACCOUNT)] == ["default"], "no account")
    eventually(lambda: not pool.all(Kind.POD, **{"task-uid": ""}), "no standby pod")


def check_policies(space, waiting, assigned_job):
    """The operator may hand a pod over once, and change nothing else. Nobody else may assign one."""
    pod, job = waiting["name"], waiting["labels"][names.JOB]
    assert space.patch(Kind.POD, pod, {"metadata": {"labels": TASK_LABELS}}, user=OPERATOR_USER, dryRun="All")
    for beyond in (
        {"network.reeve.dev/nowhere": None},
        {"network.reeve.dev/other": "true"},
        {names.WORKER: "other"},
        {names.TASK_UID: None},
        {names.TASK: None},
        {names.STANDBY: None},
        {names.TASK_UID: ""},
    ):
        assert refused(space.patch, Kind.POD, pod, {"metadata": {"labels": TASK_LABELS | beyond}}), beyond
    (assigned,) = space.all(Kind.POD, job=assigned_job)
    for again in ({names.STEP: "a"}, {names.TASK: "other"}, {names.TASK_UID: "2"}, {names.TASK_UID: ""}):
        assert refused(space.patch, Kind.POD, assigned["metadata"]["name"], {"metadata": {"labels": again}}), again

    owner = {"apiVersion": names.API_VERSION, "kind": "Task", "name": "t", "uid": "2", "controller": True}
    marks = {"metadata": {"labels": TASK_LABELS, "ownerReferences": [owner]}}
    handover = marks | {"spec": space.get(Kind.TASK_REPORT, assigned_job)["spec"]}
    for kind, patch in ((Kind.JOB, marks), (Kind.TASK_REPORT, handover)):
        assert space.patch(kind, job, patch, user=OPERATOR_USER, dryRun="All")
        assert refused(space.patch, kind, job, changed(patch, "metadata.ownerReferences.0.uid", "3"))
    assert refused(space.patch, Kind.TASK_REPORT, assigned_job, {"spec": {"assignment": {"files": {"script": "x"}}}})
    assert refused(space.patch, Kind.TASK_REPORT, job, {"spec": handover["spec"]}, user=None, by="only the operator")
    forged = manifest("TaskReport", f"{names.JOB_PREFIX}standby-{'0' * 20}", handover["spec"])
    assert refused(space.create, forged, user=None, by="only the operator")
    invalid = changed(changed(WORKER, "spec.atMostOnce", True), "metadata.name", "once")
    assert refused(space.create, invalid, user=None, by="standby does not apply with approval, atMostOnce")


def test_a_workflow_starts_the_next_pod_ahead_and_hands_it_a_file(files_space):
    write = """
import os, pathlib, time
def run(input, task):
    print("holding")
    while not os.path.exists("/tmp/go"):
        time.sleep(0.1)
    (path := pathlib.Path("word.txt")).write_text("kept")
    return path
"""
    read = python("read", "def run(input, task): return input.read_text()", input="<% steps.write.output %>")
    files_space.apply(workflow(python("write", write), read, output="<% steps.read.output %>"))
    ahead = ready_pod(files_space)["labels"][names.JOB]
    files_space.release(files_space.pod_saying("holding", step="write"))
    assert files_space.finish()["output"] == "kept"
    (attempt,) = files_space.all(Kind.TASK, step="read")[0]["status"]["attempts"]
    assert (attempt["job"], attempt["standby"], len(files_space.all(Kind.JOB))) == (ahead, True, 2)


def test_with_the_role_of_an_earlier_release_no_standby_pod_is_started(space):
    rules = space.get(Kind.ROLE, "reeve-operator")["rules"]
    at = next(index for index, rule in enumerate(rules) if rule["resources"] == ["taskreports"])
    earlier = {"op": "replace", "path": f"/rules/{at}/verbs", "value": ["get", "list", "watch", "create"]}
    space.patch(Kind.ROLE, "reeve-operator", [earlier])
    eventually(lambda: not space.may(OPERATOR_USER, "patch", names.GROUP, "taskreports"))
    space.apply(worker("w", run={"python": PROGRAM}, standby=1))
    message = space.until(lambda status: "message" in status.get("standby", {}))["standby"]["message"]
    assert ("reeve enable --add" in message, space.all(Kind.JOB)) == (True, [])
