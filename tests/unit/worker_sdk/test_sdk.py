"""The worker SDK: as a process under the worker contract, and against a local server that plays the API server."""

import json
import os
import signal
import socket
import ssl
import subprocess
import sys
import threading
from datetime import date
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from reeve.api import limits
from reeve.api.data import Payload
from reeve_worker import PermanentError, Task, values
from reeve_worker.errors import AttemptFailed, ReportError
from reeve_worker.mailbox import Mailbox
from reeve_worker.testing import run_worker
from tests.support.local_server import new_certificate
from tests.support.manifests import ROOT

ABOUT = {"attempt": 2, "revision": 0, "feedback": [], "previousOutput": None, "idempotencyKey": "k", "checkpoint": 5}
SDK = {"PYTHONPATH": str(ROOT / "worker-images/python")}


def start(tmp_path, source):
    files = {"script": source, "INPUT": '{"名": 1}', "TASK": json.dumps(ABOUT), "OUTPUT": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    variables = {f"REEVE_{name}": str(tmp_path / name) for name in files}
    words = [sys.executable, "-S", "-u", "-m", "reeve_worker", tmp_path / "script"]
    return subprocess.Popen(words, env=SDK | variables, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


@pytest.mark.parametrize(
    ("source", "code", "written"),
    [
        ("def run(input, task): return [input, task.attempt, task.checkpoint]", 0, '[{"名":1},2,5]'),
        ("async def run(input, task): return 1", 0, "1"),
        (
            "import dataclasses as d\n@d.dataclass\nclass A: a: 'int'\ndef run(i, t): return d.asdict(A(1))",
            0,
            '{"a":1}',
        ),
        ("import json\ndef run(input, task):\n    json.loads('')", 1, "line 3: JSONDecodeError: Expecting value"),
        ("import reeve_worker as r\ndef run(i, t): raise r.PermanentError('no')", 65, "line 2: no"),
        ("def run(input, task): raise ValueError('é' * 9000)", 1, "line 1: ValueError: éé"),
        ("\ndef run(input task): pass", 65, "line 2: SyntaxError"),
        ("def main(): pass", 65, "the source must define run(input, task)"),
        ("def run(input, task): raise SystemExit('bye')", 1, "bye"),
        ("def run(input, task): return {1, 2}", 65, "InvalidOutput: the output is not JSON"),
        ("def run(input, task): return 'x' * 300_000", 65, "TooLarge: the output is 300,002 bytes"),
        ("import pathlib\ndef run(i, t): return [pathlib.Path()]", 1, "FilesUnavailable: the output[0] is a Path"),
        ("def run(input, task): task.save(1)", 65, "line 1: task.save() needs `reports: true`"),
    ],
)
def test_how_a_worker_ends(tmp_path, source, code, written):
    with start(tmp_path, source) as process:
        assert process.wait() == code
    message = (tmp_path / "OUTPUT").read_text(encoding="utf-8")
    assert (message[: len(written)], len(message.encode()) < 2000) == (written, True)


def test_sigterm_ends_a_worker_with_no_output(tmp_path):
    with start(tmp_path, "import time\ndef run(input, task):\n    print()\n    time.sleep(600)") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert (process.wait(), (tmp_path / "OUTPUT").read_text()) == (143, "")


def test_importing_it_loads_nothing_slow():
    slow = {"typing", "decimal", "ssl", "asyncio", "pathlib", "reeve_worker.files"}
    probe = f"import sys, reeve_worker; print(*{slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-S", "-c", probe], env=SDK).strip() == b""


def counter(given, task):
    for number in range(task.checkpoint or 0, given["to"]):
        task.spend(tokens=2, cost=0.1)
        task.progress(number + 1, given["to"])
        task.save(number + 1)
    return task.checkpoint


def test_a_worker_can_be_interrupted_and_resumed_in_a_unit_test():
    first = run_worker(counter, {"to": 5}, interrupt_after_saves=3)
    assert (first.interrupted, first.checkpoints, first.tokens, first.cost) == (True, [1, 2, 3], 6, Decimal("0.3"))
    second = run_worker(counter, {"to": 5}, checkpoint=first.checkpoints[-1], attempt=2)
    assert (second.output, second.progress, second.tokens) == (5, (5, 5), 4)


def test_a_revision_can_be_tried_in_a_unit_test():
    def revises(given, task):
        return [task.revision, task.previous_output, *task.feedback]

    assert run_worker(revises, revision=1, previous_output="a", feedback=["b"]).output == [1, "a", "b"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda task: task.save({1: 2}), "JSON keys are strings"),
        (lambda task: task.save({"a": [2**63]}), r"\['a'\]\[0\] is an integer outside int64"),
        (lambda task: task.save(float("nan")), "is not JSON"),
        (lambda task: task.save("x" * 32767), "over the limit of 32 KiB"),
        (lambda task: task.spend(cost="free"), "cost must be a decimal"),
        (lambda task: task.spend(tokens=-1), "tokens must be a whole number"),
        (lambda task: task.progress(0.5), "done must be a whole number"),
    ],
)
def test_what_could_not_be_stored_is_refused_at_the_call(call, message):
    assert run_worker(lambda _, task: task.save("x" * 32766)).checkpoints
    with pytest.raises(PermanentError, match=message):
        run_worker(lambda _, task: call(task))


@pytest.mark.parametrize(
    ("value", "says"),
    [
        (date(2026, 1, 1), "its type is date; convert it"),
        (Decimal(1), "its type is Decimal"),
        (b"", "its type is bytes"),
        (float("nan"), "it is nan; use None or a string"),
        (float("-inf"), "it is -inf"),
        ("\udc80", "it holds a lone surrogate"),
        ({"\udc80": 1}, "it holds a lone surrogate"),
    ],
)
def test_a_value_that_is_not_json_is_named_by_its_path(value, says):
    assert run_worker(lambda *_: {"rows": [1.5, {"at": ("é", None, True)}]}).output
    with pytest.raises(PermanentError) as refusal:
        run_worker(lambda *_: {"rows": [1.5, {"at": value}]})
    assert str(refusal.value).startswith(f"the output['rows'][1]['at'] is not JSON: {says}")


def test_it_measures_as_the_operator_does():
    value = {"text": "<é\u2028\n&"}
    assert values.encode(value, "it", Payload.of(value).size)
    with pytest.raises(PermanentError):
        values.encode(value, "it", Payload.of(value).size - 1)
    ours = (values.OUTPUT_BYTES, values.CHECKPOINT_BYTES, values.DEPTH)
    assert ours == (limits.OUTPUT_BYTES, limits.CHECKPOINT_BYTES, limits.JSON_DEPTH)


class Scripted(BaseHTTPRequestHandler):
    def do_PATCH(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.received.append((self.headers["Authorization"], body["status"]))
        code = server.answers.pop(0) if server.answers else 200
        if code == 401:
            (server.account / "token").write_text("rotated")
        if code != "drop":
            self.send_response(code)
            self.send_header("Retry-After", "7" if code == 429 else "")
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def api(tmp_path, monkeypatch):
    (tmp_path / "token").write_text("first\n")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*new_certificate(tmp_path))
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.account, server.received, server.answers, server.pauses = tmp_path, [], [], []
        monkeypatch.setattr("reeve_worker.mailbox.time.sleep", server.pauses.append)
        server.mailbox = Mailbox(f"https://127.0.0.1:{server.server_port}/status", os.fspath(tmp_path))
        server.task = Task(ABOUT, server.mailbox.send)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_save_returns_only_once_it_is_stored_with_the_usage_so_far(api):
    api.answers = [503, "drop", 500, 429, 401, 403]
    api.task.spend(tokens=3, cost="0.5")
    api.task.save({"page": 2})
    stored = {"checkpoint": '{"page":2}', "usage": {"tokens": 3, "cost": "0.5"}}
    assert (len(api.received), api.received[0][0], api.received[-1]) == (7, "Bearer first", ("Bearer rotated", stored))
    assert max(api.pauses) >= 7


def test_progress_and_spend_do_not_wait_for_a_server_that_is_down(api):
    api.answers = [503] * 9
    for done in range(100):
        api.task.progress(done)
        api.task.spend(tokens=1)
    assert (len(api.received), api.pauses) == (1, [])


@pytest.mark.parametrize("code", [403, 404, 422])
def test_a_refusal_that_will_not_pass_is_raised(api, code):
    api.answers, api.mailbox.denied_patience = [code], 0
    with pytest.raises(ReportError, match=str(code)):
        api.task.save(6)
    assert api.task.checkpoint == 5


@pytest.fixture
def network(api, monkeypatch):
    """A clock that only waiting moves, and `faults`: the errors of the next connections."""
    state = SimpleNamespace(now=0.0, faults=[])

    def wait(seconds):
        state.now += seconds

    def connect(address, timeout):
        if not state.faults:
            return socket.create_connection(address, timeout)
        wait(timeout if state.faults[0] is TimeoutError else 0)
        raise state.faults.pop(0)

    monkeypatch.setattr("reeve_worker.mailbox.time", SimpleNamespace(monotonic=lambda: state.now, sleep=wait))
    monkeypatch.setattr("reeve_worker.mailbox.socket", SimpleNamespace(**vars(socket) | {"create_connection": connect}))
    state.mailbox = Mailbox(f"https://127.0.0.1:{api.server_port}/namespaces/team/status", os.fspath(api.account))
    return state


def test_work_starts_unless_connections_to_the_api_server_time_out(network):
    network.faults = [ConnectionRefusedError, TimeoutError]
    network.mailbox.check_network()
    with pytest.raises(AttemptFailed, match=r"not started.*127\.0\.0\.1:\d+.*reeve-api-server.*reeve enable team "):
        network.mailbox.check_network()
    network.mailbox.check_network()


@pytest.mark.parametrize(("worked", "patience"), [(1, 120), (600, 600)])
def test_a_worker_that_was_let_through_only_while_its_pod_was_new_gives_up(api, network, worked, patience):
    network.mailbox.send({"checkpoint": "1"}, True)
    network.now, network.faults = worked, [TimeoutError] * 100
    with pytest.raises(ReportError, match=r"reeve-api-server.*--cilium"):
        network.mailbox.send({"output": "2"}, True)
    assert (patience <= network.now - worked < patience + 40, len(api.received)) == (True, 1)


@pytest.mark.parametrize(("last_report_at", "fault"), [(20, TimeoutError), (0, ConnectionRefusedError)])
def test_an_outage_is_waited_out_however_long_it_is(api, network, last_report_at, fault):
    network.now = last_report_at
    network.mailbox.send({"checkpoint": "1"}, True)
    network.faults = [fault] * 1000
    network.mailbox.send({"output": "2"}, True)
    assert (network.faults, api.received[-1][1]) == ([], {"output": "2"})
