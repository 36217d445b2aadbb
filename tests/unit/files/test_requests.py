"""Who may ask the file service for what, and its limits. It is a real process, with a mock API server."""

import json
import re
from itertools import product

import pytest

from reeve.api.environments import Build
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.file_ticket import TICKET_HEADER
from reeve.files.needed import References
from reeve.files.routes import ROUTES
from reeve.install import shipped
from tests.support.cluster import eventually
from tests.support.commands import reeve
from tests.support.files_api import NOON, Attempt, FilesApi, Namespace, StandbyPod
from tests.support.files_process import MIB, FilesProcess, answer_of, digest_of

ABSENT = digest_of(b"absent")


@pytest.fixture(scope="module")
def api():
    with FilesApi().serving() as served:
        yield served


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("store")


@pytest.fixture(scope="module")
def service(api, folder):
    patch = "settings.FILES_OF_AN_ATTEMPT = 3; settings.LOG_BYTES = 10"
    with FilesProcess(api, folder, folder, "--max-file-size=2Mi", patch=patch) as running:
        yield running


@pytest.fixture
def here(api):
    return Namespace(api)


def test_each_route_is_only_for_its_own_callers(service, here):
    digest = service.upload(here, here.ticket(), b"a")
    attempt = Attempt(here, digest)
    tickets = {purpose: here.ticket(purpose) for purpose in ("Read", "Write", "Logs")}
    callers = {"attempt": attempt.header, "operator": here.operator, "nobody": {}} | tickets
    expected = {
        ("GET", f"files/{digest}"): ["attempt", "Read", "Write"],
        ("POST", "files"): ["attempt", "Write"],
        ("PUT", f"attempts/{attempt.job}/outputs"): ["attempt"],
        ("GET", f"attempts/{attempt.job}"): ["operator"],
        ("PUT", f"kept/{digest}"): ["Write"],
        ("GET", "kept"): ["Read", "Write"],
        ("GET", f"kept/{digest}"): ["Read", "Write"],
        ("DELETE", f"kept/{digest}"): ["Write"],
        ("GET", "logs?workflow=a"): ["Logs"],
    }
    for (request, allowed), (name, header) in product(expected.items(), callers.items()):
        code = service.ask(here, header, *request, b"{}" if request[0] in ("PUT", "POST") else None).code
        assert code == (200 if name in allowed else 403), (request, name)
    codes = {name: service.ask(here, header, "GET", "logs/a/b").code for name, header in callers.items()}
    assert codes == dict.fromkeys(callers, 403) | {"Logs": 404}
    assert all(route.roles for route in ROUTES)


def test_only_a_builder_stores_an_environment_and_only_its_users_read_it(service, here):
    made = Build(index="https://a.test/", requirements=("a",)).manifest(here.name)
    builder = Attempt(
        here, spec=made["spec"], metadata={"labels": made["metadata"]["labels"]}, name=made["metadata"]["name"]
    )
    lookalike, digest = Attempt(here, spec=made["spec"]), digest_of(b"packages")
    user, other = Attempt(here, digest), Attempt(here, digest)
    for attempt, used in ((user, digest), (other, ABSENT)):
        installed = {"digest": used, "python": "3.11", "architecture": "amd64", "packages": []}
        attempt.task["status"]["environment"] = {"builder": "b", "index": "i", "installed": installed}
    headers = (lookalike.header, user.header, here.ticket(), builder.header)
    assert [service.ask(here, one, "POST", "environments", b"packages").code for one in headers] == [403, 403, 403, 200]
    headers = (other.header, here.ticket("Read"), user.header)
    assert [service.ask(here, one, "GET", f"environments/{digest}").code for one in headers] == [403, 403, 200]
    assert service.ask(here, user.header, "GET", f"files/{digest}").code == 404

    # Clean-up keeps it for a Task that may still read it.
    for status, is_kept in (({}, True), ({"finishedAt": NOON}, False)):
        (references := References()).add(Kind.TASK, user.task | {"spec": {}, "status": user.task["status"] | status})
        assert (digest in references.digests) == is_kept


def test_an_attempt_reads_only_what_it_was_given_or_has_stored(api, service, here):
    given = service.upload(here, here.ticket(), b"given")
    attempt, other = Attempt(here, given), Attempt(here)
    own, foreign = service.upload(here, attempt.header, b"own"), service.upload(here, other.header, b"foreign")
    found = [service.download(here, attempt.header, digest) for digest in (given, own, foreign, ABSENT)]
    assert found == [b"given", b"own", 403, 403]
    assert service.ask(here, attempt.header, "PUT", f"attempts/{other.job}/outputs", b"{}").code == 403
    receipt = service.ask(here, here.operator, "GET", f"attempts/{other.job}").json
    assert receipt == {"stored": {foreign: 7}, "outputs": None}
    elsewhere = Namespace(api)
    service.upload(elsewhere, elsewhere.ticket(), b"given")
    assert [service.download(elsewhere, header, given) for header in (attempt.header, here.ticket())] == [403, 403]


def replace(body):
    body["metadata"]["uid"] += "-later"


ENDINGS = {
    "its container ended": lambda attempt: attempt.end(),
    "its pod failed": lambda attempt: attempt.pod["status"].update(phase="Failed"),
    "its Task recorded the end": lambda attempt: attempt.status.update(finishedAt=NOON),
    "a retry began": lambda attempt: attempt.task["status"]["attempts"].append(attempt.status | {"job": "next"}),
    "its Task records another Job": lambda attempt: attempt.status.update(jobUID="other"),
    "its pod has a namesake": lambda attempt: replace(attempt.pod),
    "its Job has a namesake": lambda attempt: replace(attempt.job_body),
    "its Task has a namesake": lambda attempt: replace(attempt.task),
    "its Task is gone": lambda attempt: attempt.api.delete(attempt.task),
    "its pod has no owner": lambda attempt: attempt.pod["metadata"].pop("ownerReferences"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_token_that_is_still_valid_gives_nothing_once(service, here, ending):
    attempt = Attempt(here)
    attempt.pod["metadata"]["deletionTimestamp"] = NOON  # a worker may still save while it is told to stop
    digest = service.upload(here, attempt.header, b"a")
    assert service.download(here, attempt.header, digest) == b"a"
    ENDINGS[ending](attempt)
    codes = (
        service.download(here, attempt.header, digest),
        service.ask(here, attempt.header, "POST", "files", b"b").code,
    )
    assert codes == (403, 403)


def test_an_upload_that_outlasts_its_attempt_is_not_in_the_receipt(service, folder, here):
    attempt, sent = Attempt(here), bytes(2 * MIB)
    announced = attempt.header | {"Content-Length": str(len(sent))}
    connection = service.start(here, announced, "POST", "files")
    connection.send(sent[:-1])
    eventually(lambda: list(folder.glob(f"*/{here.name}_*/content/*")), "the upload to begin")
    attempt.end()
    connection.send(sent[-1:])
    assert answer_of(connection).code == 403
    assert service.ask(here, here.operator, "GET", f"attempts/{attempt.job}").json["stored"] == {}


def test_tokens_and_tickets_that_prove_nothing_are_refused(api, service, here):
    attempt = Attempt(here)
    name, _, secret = here.ticket()[TICKET_HEADER].partition(":")
    headers = [
        (200, api.token(here.name, attempt.job, attempt.pod)),
        (401, api.token(here.name, attempt.job, attempt.pod, audience="https://kubernetes.default.svc")),
        (401, api.token(here.name, attempt.job, attempt.pod, audience=None)),
        (401, {"Authorization": "Basic é"}),
        (403, api.token(here.name, attempt.job)),
        (403, api.token(here.name, "reeve")),
        (200, {TICKET_HEADER: f"{name}:{secret}"}),
        (403, {TICKET_HEADER: f"{name}:{secret}é"}),
        (403, {TICKET_HEADER: name}),
        (403, {TICKET_HEADER: f"../filetickets/{name}:{secret}"}),
        (403, here.ticket(creationTimestamp="2020-01-01T00:00:00Z")),
    ]
    assert [service.ask(here, header, "POST", "files", b"a").code for _, header in headers] == [
        one[0] for one in headers
    ]
    assert secret not in service.log.read_text()


def test_a_namespace_is_served_only_while_it_has_the_label_and_the_role(api, service, here):
    reader = here.ticket("Read")
    api.failures["get", here.name, "filetickets"] = 403
    answer = service.ask(here, reader, "GET", "kept")
    assert (answer.code, answer.headers["Retry-After"], "reeve enable" in answer.json["message"]) == (503, "1", True)
    del api.failures["get", here.name, "filetickets"]
    assert service.ask(here, reader, "GET", "kept").code == 200
    here.body["metadata"]["labels"] = {}
    api.announce(here.body)
    eventually(lambda: service.ask(here, reader, "GET", "kept").refusal == (403, "NotEnabled"), "the watch")
    assert f"reeve enable {here.name} --add --files" in service.ask(here, {}, "GET", "kept").json["message"]


def test_a_size_past_a_limit_is_refused_before_the_body_is_sent(api, service):
    def announce(size):
        header = writer | {"Content-Length": str(size), "Expect": "100-continue"}
        return service.start(here, header, "POST", "files")

    here = Namespace(api, quota="3Mi")
    writer = here.ticket()
    assert answer_of(announce(2 * MIB + 1)).refusal == (413, "TooLarge")
    assert service.ask(here, writer, "POST", "files", iter([bytes(2 * MIB), b"x"])).refusal == (413, "TooLarge")
    allowed = announce(2 * MIB)
    assert allowed.sock.recv(100).startswith(b"HTTP/1.1 100 Continue")
    # An upload that is under way holds its share of the quota.
    refused = answer_of(announce(2 * MIB))
    assert (refused.refusal, "reeve.dev/files-quota" in refused.json["message"]) == ((507, "QuotaExceeded"), True)
    allowed.send(bytes(2 * MIB))
    assert answer_of(allowed).code == 200
    here.body["metadata"]["annotations"]["reeve.dev/files-quota"] = "not a size, so the default holds"
    api.announce(here.body)
    eventually(lambda: service.ask(here, writer, "POST", "files", b"1" * 2 * MIB).code == 200, "the watch")


def test_empty_files_count_against_the_quota_and_an_attempt_stores_only_so_many(api, service):
    here = Namespace(api, quota="32Ki")
    assert [service.ask(here, here.ticket(), "POST", "files", b"%d" % n).code for n in range(5)] == [200] * 4 + [507]
    here = Namespace(api)
    attempt = Attempt(here)
    assert [service.ask(here, attempt.header, "POST", "files", b"%d" % n).code for n in range(4)] == [200] * 3 + [413]


@pytest.mark.parametrize(
    ("method", "route", "body", "code"),
    [
        ("GET", "files/sha256:abc", None, 404),
        ("GET", f"files/..%2Fkept%2F{ABSENT}", None, 404),
        ("POST", "files?digest=md5:1", b"a", 400),
        ("DELETE", f"files/{ABSENT}", None, 405),
        ("PUT", "attempts/JOB/outputs", b"[]", 400),
        ("PUT", "attempts/JOB/outputs", b"\xff", 400),
        ("PUT", "attempts/JOB/outputs", b"[" * 100_000, 400),
        ("PUT", "attempts/JOB/outputs", b" " * 300_000, 413),
        ("GET", "logs?workflow=../content", None, 400),
        ("GET", "logs?workflow=a&step=..", None, 400),
        ("GET", "logs/..%2Fcontent/a", None, 404),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_malformed_request_gets_an_error_as_json(service, here, method, route, body, code):
    attempt = Attempt(here)
    header = here.ticket("Logs") if route.startswith("logs") else attempt.header
    answer = service.ask(here, header, method, route.replace("JOB", attempt.job), body)
    assert (answer.code, list(answer.json)) == (code, ["reason", "message"])


def test_only_a_fresh_upload_can_be_kept_and_a_damaged_one_is_missing_until_it_is_sent_again(service, folder, here):
    writer = here.ticket()
    digest = service.upload(here, writer, b"content")
    (entry,), (stored,) = (folder.glob(f"*/{here.name}_*/{pattern}") for pattern in ("files/*/*", "content/*"))
    entry.rename(entry.with_name(re.sub(r"^\d+", "1", entry.name)))
    assert (service.download(here, writer, digest), service.ask(here, writer, "PUT", f"kept/{digest}").code) == (
        b"content",
        404,
    )
    stored.write_bytes(b"con")
    assert service.download(here, writer, digest) == 404
    service.upload(here, writer, b"content")
    assert (service.download(here, writer, digest), stored.exists()) == (b"content", False)
    assert service.ask(here, writer, "PUT", f"kept/{digest}").code == 200


def test_a_log_is_listed_under_each_workflow_above_it_and_cut_to_its_end(api, service):
    def below(owner, step, **annotations):
        labels = {"reeve.dev/workflow-uid": owner["metadata"]["uid"], "reeve.dev/step": step}
        marks = {f"reeve.dev/{key}": value for key, value in annotations.items()}
        return {"owner": owner, "metadata": {"labels": labels, "annotations": marks}}

    def listed(body, step=""):
        route = f"logs?workflow={body['metadata']['uid']}{step and f'&step={step}'}"
        entries = service.ask(here, reader, "GET", route).json["logs"]
        return {one["label"]: service.ask(here, reader, "GET", f"logs/{one['path']}").body for one in entries}

    here, without = Namespace(api, keep_logs=True), Namespace(api)
    reader, root = (
        here.ticket("Logs"),
        here.put(Kind.WORKFLOW, status={"steps": [{"name": "each", "items": {"total": 4}}]}),
    )
    child = here.put(Kind.WORKFLOW, **below(root, "each", item="3"))
    judged = here.put(Kind.TASK, spec={"worker": "w"}, **below(child, "draft", item="0"))
    marks = {
        "labels": {"reeve.dev/parent-uid": judged["metadata"]["uid"]},
        "annotations": {"reeve.dev/role": "validator"},
    }
    Attempt(without).end(b"not asked for")
    Attempt(here, **below(root, "running"))
    Attempt(here, number=2, spec={"worker": "judge"}, owner=judged, metadata=marks).end(b"fine")
    Attempt(here, **below(root, "book", compensates="true")).end(b"start, 0123456789")
    orphan = Attempt(here, **below(root, "gone"))
    api.delete(orphan.task)
    orphan.end(b"")
    eventually(lambda: len(listed(root)) == 3, service.last_words)
    assert listed(root) == {
        "each/3/draft/judge #2": b"fine",
        "undo book": b"[reeve: the start of this log was not kept]\n0123456789",
        "gone": b"",
    }
    assert (listed(child), list(listed(root, "book"))) == ({"draft/judge #2": b"fine"}, ["undo book"])
    assert f'{without.name}"' not in service.probe("/metrics").body.decode()


def test_a_standby_pod_gets_only_its_environment_until_the_moment_that_it_is_assigned(service, here):
    digest, pod = service.upload(here, here.ticket(), b"a"), StandbyPod(here, ABSENT)
    asked = (
        ("GET", f"environments/{ABSENT}"),
        ("GET", f"environments/{digest}"),
        ("GET", f"files/{digest}"),
        ("POST", "files"),
    )
    assert [service.ask(here, pod.header, *request).code for request in asked] == [404, 403, 403, 403]
    pod.assign(digest)
    assert [service.ask(here, pod.header, *request).code for request in asked[1:3]] == [403, 200]


def test_from_start_to_sigterm_it_makes_every_call_that_it_may_and_no_other(tmp_path):
    roles = [shipped.objects("files", Kind.CLUSTER_ROLE)["reeve-files"]]
    roles += [
        role
        for base in ("namespace-files", "namespace-keep-logs")
        for role in shipped.objects(base, Kind.ROLE).values()
    ]
    rules = [rule for role in roles for rule in role["rules"]]
    allowed = {right for rule in rules for right in product(rule["verbs"], rule["apiGroups"], rule["resources"])}
    patch = "settings.SILENCE_SECONDS = 0.2"
    with FilesApi().serving() as api:
        api.failures["list", None, "namespaces"] = 500
        here, service = (
            Namespace(api, keep_logs=True),
            FilesProcess(api, tmp_path, tmp_path, "--grace-period=1s", patch=patch),
        )
        try:
            service.logs("cannot start yet")
            assert (service.probe("/healthz").code, service.probe("/readyz").code) == (200, 503)
            api.failures.clear()
            service.logs("serving files")
            assert service.probe("/readyz").code == 200
            owner = here.put(Kind.WORKFLOW)
            attempt = Attempt(
                here, owner=owner, metadata={"labels": {"reeve.dev/workflow-uid": owner["metadata"]["uid"]}}
            )
            held = service.upload(here, attempt.header, b"held")
            assert service.ask(here, StandbyPod(here).header, "GET", f"files/{held}").code == 403
            service.upload(here, here.ticket(), b"loose")
            stalled = service.start(here, here.ticket() | {"Content-Length": "1"}, "POST", "files")
            assert answer_of(stalled).refusal == (408, "TimedOut")
            attempt.end()
            here.ticket(creationTimestamp="2020-01-01T00:00:00Z")
            service.logs("clean-up removed 2 objects")
            eventually(lambda: api.calls >= allowed, lambda: allowed - api.calls)
            metrics = service.probe("/metrics").body.decode()
            service.process.terminate()
            assert (service.process.wait(), api.calls) == (0, allowed)
        finally:
            service.kill()
    for line in ('requests_total{code="200",route="upload"} 2', "received_bytes_total 9", "removed_bytes_total 5"):
        assert f"reeve_files_{line}.0\n" in metrics
    callers = [line["caller"] for line in map(json.loads, service.log.read_text().splitlines()) if "caller" in line]
    assert callers[0] == f"an attempt: {attempt.job}"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--store=files"], "give an absolute path"),
        (["--store=/no/such/folder"], "cannot open the store /no/such/folder"),
        (["--store=/", "--quota=10 GB"], "write it like 500Mi"),
        (["--store=/", "--max-file-size=1Ti"], "at most 78.12 GiB"),
        (["--store=/", "--grace-period=0s"], "at least 1s"),
    ],
)
def test_a_bad_option_ends_the_command_with_one_line(flags, message, tmp_path):
    said = reeve("files", *flags, "--kubeconfig", tmp_path / "none")
    assert (said.code, message in said.err, said.err.count("\n")) == (2, True, 1), said.err
