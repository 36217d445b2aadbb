"""The runner as a process, against a local server that plays the API server: its final mark, and its wait."""

import json
import queue
import signal
import socket
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.local_server import new_certificate
from tests.support.manifests import ROOT

ABOUT = {"attempt": 1, "revision": 0, "feedback": [], "previousOutput": None, "idempotencyKey": "k", "checkpoint": None}
MODULES = "atexit, contextlib, os, signal, subprocess, sys, threading, time"
# Runs a module as `python3 -m` does, but with the test's folder in place of the ServiceAccount's.
LAUNCH = """
import runpy, sys
from reeve_worker.mailbox import Mailbox
Mailbox.__init__.__defaults__ = (sys.argv.pop(1),)
runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
"""


class Report(BaseHTTPRequestHandler):
    def do_PATCH(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.patches.put(body["status"] | ({"after": "effect"} if self.server.effect.exists() else {}))
        self.send_response(200)
        self.end_headers()

    def do_GET(self):
        assert self.path.startswith("/taskreports?watch=true&fieldSelector=metadata.name%3Dmine&")
        self.send_response(200)
        self.end_headers()
        while event := self.server.events.get():
            self.wfile.write(json.dumps(event).encode() + b"\n")

    def log_message(self, *_):
        pass


@pytest.fixture
def api(tmp_path):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*new_certificate(tmp_path))
    (tmp_path / "token").write_text("token")
    with ThreadingHTTPServer(("127.0.0.1", 0), Report) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.folder, server.effect = tmp_path, tmp_path / "effect"
        server.patches, server.events = queue.Queue(), queue.Queue()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.events.put(None)
        server.shutdown()


def start(api, *words, **variables):
    variables |= {f"REEVE_{name.upper()}": str(api.folder / name) for name in ("input", "task", "output")}
    variables |= {"REEVE_REPORT": f"https://127.0.0.1:{api.server_port}/taskreports/mine/status"}
    variables |= {"PYTHONPATH": str(ROOT / "worker-images/python")}
    command = [sys.executable, "-S", "-u", "-c", LAUNCH, api.folder, *words, api.folder / "script"]
    return subprocess.Popen(command, env=variables, cwd=api.folder, stdout=subprocess.PIPE)


def files(source):
    return {"script": source, "input": '{"名": 1}', "task": json.dumps(ABOUT)}


def run_cold(api, body, **variables):
    source = f"import {MODULES}\ndef run(input, task):\n    {body}\n    return 1"
    for name, text in files(source).items():
        (api.folder / name).write_text(text, encoding="utf-8")
    with start(api, "reeve_worker", **variables) as process:
        assert process.wait(60) == 0
    return list(api.patches.queue)


EFFECT = "lambda: (time.sleep(0.2), open('effect', 'w'))"
AT_ONCE, NEVER = [{"output": "1", "final": True}], [{"output": "1"}]
AFTERWARDS = [{"output": "1"}, {"final": True, "after": "effect"}]
WAIT_FOR_MAIN = "threading.main_thread().join()"
TRAP = "old = signal.signal(15, lambda *_: None); os.kill(os.getpid(), 15); signal.signal(15, old)"


@pytest.mark.parametrize(
    ("body", "patches"),
    [
        ("pass", AT_ONCE),
        ("subprocess.run([sys.executable, '-Sc', ''])", AT_ONCE),
        (f"threading.Thread(target=lambda: ({WAIT_FOR_MAIN}, ({EFFECT})())).start()", AFTERWARDS),
        (f"atexit.register({EFFECT})", AFTERWARDS),
        ("atexit.register(os._exit, 0)", NEVER),
        ("threading.Thread(target=time.sleep, args=[60], daemon=True).start()", NEVER),
        ("subprocess.Popen([sys.executable, '-Sc', 'input()'], stdin=os.pipe()[0], stdout=-3, stderr=-3)", NEVER),
        (TRAP, NEVER),
        ("with contextlib.suppress(SystemExit): os.kill(os.getpid(), 15); time.sleep(60)", NEVER),
        ("signal.signal(signal.SIGALRM, print)", AT_ONCE),
    ],
    ids=[
        "a plain function",
        "a child that has ended",
        "a thread",
        "an exit handler",
        "an exit handler that ends the process",
        "a daemon thread",
        "a child that runs on",
        "a SIGTERM that a handler caught",
        "a SIGTERM that was caught as an exception",
        "a handler of another signal",
    ],
)
def test_the_report_is_final_only_once_nothing_of_the_program_runs(api, body, patches):
    assert run_cold(api, body, REEVE_FINAL="true") == patches


def test_the_report_is_never_final_unless_the_operator_allows_it(api):
    assert run_cold(api, "pass") == NEVER


def report(pod=None, kind="MODIFIED"):
    source = "import os\ndef run(input, task): return [input, os.environ['INPUT_A'], __file__.endswith('/script')]"
    assignment = {"pod": pod, "files": files(source), "variables": {"INPUT_A": "$(a)", "REEVE_FINAL": "true"}}
    return {"type": kind, "object": {"spec": {"assignment": assignment} if pod else {}}}


def stand_by(api, seconds="60"):
    return start(api, "reeve_worker.standby", seconds, "reeve_worker")


def test_a_standby_pod_says_that_it_waits_outlasts_its_watch_and_runs_its_assignment(api):
    with stand_by(api) as process:
        api.events.put(report())
        assert api.patches.get(timeout=60) == {"waiting": socket.gethostname()}
        api.events.put(None)
        api.events.put(report(socket.gethostname(), "ADDED"))
        assert process.wait(60) == 0
    assert list(api.patches.queue) == [{"output": '[{"名":1},"$(a)",true]', "final": True}]


@pytest.mark.parametrize(
    ("events", "why"),
    [
        ([report(), report("another-pod")], "the assignment was meant for another process"),
        ([report(socket.gethostname())], "the assignment was meant for another process"),
        ([report(), report(kind="DELETED")], "its report was deleted"),
        ([report(), signal.SIGTERM], "it was stopped"),
        ([], "no assignment came"),
    ],
    ids=["another pod's", "started a second time", "deleted", "stopped", "out of time"],
)
def test_a_standby_pod_gives_up_without_running_anything(api, events, why):
    with stand_by(api, "60" if events else "0") as process:
        for event in events:
            api.events.put(event) if isinstance(event, dict) else (api.patches.get(timeout=60), process.terminate())
        assert process.wait(60) == 75
    assert ((api.folder / "output").read_text(), (api.folder / "script").exists()) == (f"Unassigned: {why}", False)
