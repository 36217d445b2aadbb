"""For run.llm and run.http: from the manifest, through the operator, to the real program and a server on loopback."""

import contextlib
import json
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from reeve.api.kubernetes.kinds import Kind
from tests.support.manifests import ROOT, changed
from tests.support.world import World

KEY = "sk-very/secret"


@pytest.fixture
def server():
    """Gives `replies` in turn: (status, body, headers), or a function that is handed the request."""

    class Handler(BaseHTTPRequestHandler):
        def handle_one(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            served.requests.append(self)
            reply = served.replies[min(len(served.requests), len(served.replies)) - 1]
            with contextlib.suppress(ConnectionError):
                reply(self) if callable(reply) else self.send(*reply)

        def send(self, status, body="", headers=None):
            text = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in (
                {"Content-Type": "application/json", "Content-Length": len(text)} | (headers or {})
            ).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text)

        do_GET = do_POST = do_DELETE = handle_one  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.requests, served.replies, served.host = [], [(200, {})], f"127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()


def handed(*bodies):
    """The last Job that the operator makes before it needs a call's result, or the status if it makes none."""
    world = World()
    world.enable_files()

    def calling():
        return [job for job in world.api.all(Kind.JOB) if "reeve_worker.calls" in json.dumps(job["spec"])]

    # A cold pod's manifest holds all that it is handed.
    world.apply(*(changed(body, "spec.lookahead", False) if body["kind"] == "Workflow" else body for body in bodies))
    world.run_until(lambda: calling() or "finishedAt" in world.status)
    return calling()[0]["spec"]["template"] if calling() else world.status


def call_in(pod):
    return json.loads(pod["metadata"]["annotations"]["reeve.dev/script"])


@dataclass
class Ending:
    code: int
    written: str
    log: str

    @property
    def output(self):
        assert self.code == 0, self.written
        return json.loads(self.written)


@pytest.fixture
def attempt(tmp_path):
    def run(*bodies, **variables):
        pod = handed(*bodies)
        for name, text in pod["metadata"]["annotations"].items():
            (tmp_path / name.partition("/")[2]).write_text(text, encoding="utf-8")
        files = {"REEVE_INPUT": "input.json", "REEVE_TASK": "task.json", "REEVE_OUTPUT": "output"}
        variables |= {name: tmp_path / file for name, file in files.items()}
        words = [sys.executable, *pod["spec"]["containers"][0]["command"][1:-1], tmp_path / "script"]
        variables["PYTHONPATH"] = ROOT / "worker-images/python"
        done = subprocess.run(words, env=variables, capture_output=True, text=True, timeout=60, check=False)
        return Ending(done.returncode, (tmp_path / "output").read_text(encoding="utf-8"), done.stdout + done.stderr)

    return run


def dripping(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\n")
    for _ in range(600):
        request.wfile.write(b"A")
        time.sleep(0.05)


def silent(request):
    """Says nothing until the client hangs up."""
    request.rfile.read(1)


def stalling(request):
    request.send(200, b"{", {"Content-Length": 2})
    silent(request)
