"""run.llm and run.http: from the manifest, through the operator, to the real program and a server on loopback."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jsonschema_rs
import pytest

from reeve.api.kinds import Kind
from reeve_worker.calls import llm, schemas
from reeve_worker.calls.transport import Response, Transport
from reeve_worker.errors import AttemptFailed
from reeve_worker.testing import run_worker
from tests.support.manifests import ROOT, step, task, worker, workflow
from tests.support.world import World

KEY = "sk-very/secret"
TOPIC = {"required": ["topic"], "properties": {"topic": {"type": "string", "maxLength": 9}}}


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

    def calling():
        return [job for job in world.api.all(Kind.JOB) if "reeve_worker.calls" in json.dumps(job["spec"])]

    world.apply(*bodies)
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
        words = [sys.executable, "-S", *pod["spec"]["containers"][0]["command"][1:-1], tmp_path / "script"]
        variables["PYTHONPATH"] = ROOT / "worker-images/python"
        done = subprocess.run(words, env=variables, capture_output=True, text=True, timeout=60, check=False)
        return Ending(done.returncode, (tmp_path / "output").read_text(encoding="utf-8"), done.stdout + done.stderr)

    return run


def http(server, path="/", given=None, **fields):
    return task(run={"http": {"url": f"http://{server.host}{path}"} | fields}, input=given or {})


def model(server, given="hi", fields=None, **more):
    return task(
        run={"llm": {"baseURL": f"http://{server.host}/v1", "model": "m"} | more}, input=given, **(fields or {})
    )


def completion(content, ending="stop", **message):
    choice = {"message": {"content": content} | message, "finish_reason": ending}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 30}}


def message(text, ending="end_turn"):
    usage = {
        "input_tokens": 900,
        "cache_read_input_tokens": 100,
        "cache_creation_input_tokens": None,
        "output_tokens": 30,
    }
    content = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": text}]
    return 200, {"content": content, "stop_reason": ending, "usage": usage}


def dripping(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\n")
    for _ in range(600):
        request.wfile.write(b"A")
        time.sleep(0.05)


def test_data_is_encoded_for_its_place(server, attempt):
    given = {"a": "@evil.example/../x?y=1#z é", "n": [1, True], "none": None, "quote": '"},{"'}
    fields = {
        "query": {"q": "<% input.a %>", "n": "<% input.n %>", "absent": "<% input.none %>"},
        "headers": {"X-Note": "n=<% input.n %>", "X-Absent": "<% input.none %>"},
        "body": {"said": "he said <% input.quote %>"},
    }
    server.replies = [(201, {"id": 7}, {"Set-Cookie": "session=1", "ETag": "x"})]
    output = attempt(http(server, "/a b/<% input.a %>?k=<% input.quote %>", given, **fields)).output
    (sent,), encoded = server.requests, "%40evil.example%2F..%2Fx%3Fy%3D1%23z%20%C3%A9"
    assert (sent.command, sent.path) == ("POST", f"/a%20b/{encoded}?k=%22%7D%2C%7B%22&n=1&n=true&q={encoded}")
    assert (sent.headers["X-Note"], sent.headers["X-Absent"], sent.headers["Idempotency-Key"]) == (
        "n=[1,true]",
        None,
        "uid-1",
    )
    assert (sent.headers["Content-Type"], json.loads(sent.body)) == ("application/json", {"said": 'he said "},{"'})
    assert (output["status"], output["body"], output["headers"]["etag"]) == (201, {"id": 7}, "x")
    assert "set-cookie" not in output["headers"]


@pytest.mark.parametrize(
    ("media_type", "body", "sent"),
    [
        ("application/x-www-form-urlencoded", {"a": "<% input.a %>"}, "a=%3Cx%3E%26b%3D"),
        ("text/plain; charset=utf-8", "a: <% input.a %>", "a: <x>&b="),
        ("application/xml", "<% input.a %>", "<x>&b="),
        ("application/merge-patch+json", "<% input.a %>", '"<x>&b="'),
    ],
)
def test_a_body_is_encoded_by_its_content_type(server, media_type, body, sent):
    pod = handed(http(server, given={"a": "<x>&b="}, headers={"Content-Type": media_type}, body=body))
    assert (call_in(pod)["body"], call_in(pod)["headers"]) == (sent, {"content-type": media_type})


@pytest.mark.parametrize(
    ("fields", "reason", "says"),
    [
        ({"url": "<% input.a %>"}, "InvalidSpec", "fixed scheme and host"),
        ({"url": "http://a.test<% input.a %>"}, "InvalidSpec", "fixed scheme and host"),
        ({"url": "http://a.test:<% input.a %>/"}, "InvalidSpec", "fixed scheme and host"),
        ({"url": "http://user@a.test/"}, "InvalidSpec", "fixed scheme and host"),
        ({"url": "file:///etc/passwd"}, "InvalidSpec", "fixed scheme and host"),
        ({"url": "http://a.test/#a"}, "InvalidSpec", "fragment"),
        ({"url": "http://a.test/<% steps.a.output %>"}, "InvalidSpec", "this field can read input"),
        ({"url": "http://a.test/a/<% input.dots %>/b"}, "InvalidInput", 'path segment ".."'),
        ({"url": "http://a.test/a/.<% input.dot %>"}, "InvalidInput", 'path segment ".."'),
        ({"url": "http://a.test/a/<% input.empty %>"}, "InvalidInput", 'path segment ""'),
        ({"url": "http://a.test/a/<% input.none %>"}, "InvalidInput", "gives null"),
        ({"headers": {"Host": "b.test"}}, "InvalidSpec", "set for you"),
        ({"headers": {"A": "1", "a": "2"}}, "InvalidSpec", "twice"),
        ({"headers": {"A": "<% input.lines %>"}}, "InvalidInput", "run.http.headers.a would hold a line break"),
        ({"headers": {"Content-Type": "<% input.a %>"}}, "InvalidSpec", "cannot hold an expression"),
        ({"headers": {"Content-Type": "text/xml"}, "body": "<a><% input.a %></a>"}, "InvalidSpec", "cannot be encoded"),
        ({"secretHeaders": [{"name": "A", "env": "HOME"}]}, "InvalidSpec", 'no variable "HOME"'),
        ({"method": "GET", "body": 1}, "InvalidSpec", "does not apply with GET"),
    ],
)
def test_a_request_that_data_could_bend_is_refused(fields, reason, says):
    given = {"a": ".b.test", "dots": "..", "dot": ".", "empty": "", "none": None, "lines": "1\r\nHost: b.test"}
    status = handed(task(run={"http": {"url": "http://a.test/"} | fields}, input=given))
    assert (status["reason"], says in status["message"]) == (reason, True), status["message"]


def test_a_secret_header_is_sent_follows_no_redirect_and_is_never_shown(server, attempt):
    fields = {"secretHeaders": [{"name": "Authorization", "env": "TOKEN", "prefix": "Bearer "}]}
    body = http(server, **fields)
    body["spec"]["run"]["env"] = {"TOKEN": "replaced below"}
    server.replies = [(200, {"you": f"Bearer {KEY}"}), (302, "", {"Location": f"/elsewhere?{KEY}"}), (403, KEY)]
    echoed, redirected, refused = (attempt(body, TOKEN=f"{KEY}\n") for _ in range(3))
    assert [(sent.path, sent.headers["Authorization"]) for sent in server.requests] == [("/", f"Bearer {KEY}")] * 3
    assert echoed.output["body"] == {"you": "Bearer [redacted]"}
    assert (redirected.code, "/elsewhere?[redacted], which is not followed" in redirected.written) == (65, True)
    broken = attempt(body, TOKEN=f"{KEY}\nmore")
    assert (broken.code, "$TOKEN holds a line break" in broken.written) == (65, True)
    assert "secret" not in repr((echoed, redirected, refused, broken))


@pytest.mark.parametrize(
    ("fields", "reply", "code", "says"),
    [
        ({}, (404, {"error": "gone"}), 65, 'GET to HOST answered 404: {"error": "gone"}'),
        ({}, (408,), 1, "GET to HOST answered 408"),
        ({}, (429,), 1, "GET to HOST answered 429"),
        ({}, (500,), 1, "GET to HOST answered 500"),
        ({"body": 1}, (503,), 1, "POST to HOST answered 503"),
        ({"body": 1}, (500,), 1, "OutcomeUnknown: POST to HOST answered 500"),
        ({"expectStatus": [404]}, (404, b"", {}), 0, '{"status":404,'),
        ({"expectStatus": [201]}, (200,), 65, "GET to HOST answered 200"),
        ({"timeout": "300ms"}, dripping, 1, "TimedOut: HOST did not answer in full within 0.3 s"),
        ({}, (200, b"{}", {"Content-Length": 9}), 1, "OutcomeUnknown: the connection to HOST broke: IncompleteRead"),
        ({}, lambda request: None, 1, "OutcomeUnknown: the connection to HOST broke"),
        ({}, (200, b"<html>"), 1, "InvalidOutput: the answer of HOST is not JSON: <html>"),
        ({}, (200, b"\xff", {"Content-Type": "image/png"}), 1, "InvalidOutput: the answer of HOST is not text"),
        ({}, (200, b"\xe9", {"Content-Type": "text/plain; charset=latin-1"}), 0, '"body":"é"}'),
        ({}, (200, "x" * 300_000), 1, "TooLarge: HOST answered with more than 200 KiB"),
    ],
)
def test_how_a_request_ends(server, attempt, fields, reply, code, says):
    server.replies = [reply]
    ending = attempt(http(server, **fields))
    assert (ending.code, says.replace("HOST", server.host) in ending.written) == (code, True), ending.written
    assert len(server.requests) == 1


def test_a_host_that_cannot_be_reached_is_named(attempt):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unheard.getsockname()[1]}"
        ending = attempt(task(run={"http": {"url": f"https://{host}/"}}))
    assert (ending.code, ending.written.startswith(f"cannot reach {host} (")) == (1, True)


def test_a_model_is_asked_for_the_schema_with_the_key(server, attempt):
    server.replies = [completion('```json\n{"topic": "billing"}\n```')]
    asked = model(
        server, {"text": "<% 1 %>"}, {"outputSchema": TOPIC}, system="Be brief.", prompt="Q: <% input.text %>"
    )
    assert attempt(asked, LLM_API_KEY=KEY).output == {"topic": "billing"}
    (sent,) = server.requests
    request = json.loads(sent.body)
    assert (sent.path, sent.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert request["messages"][0]["content"].startswith("Be brief.\n\nAnswer with only a JSON object")
    assert request["messages"][1] == {"role": "user", "content": "Q: <% 1 %>"}
    assert request["response_format"]["json_schema"]["schema"] == TOPIC | {
        "type": "object",
        "additionalProperties": False,
    }
    assert (request["max_tokens"], "temperature" in request) == (4096, False)


def test_anthropic_is_asked_in_its_own_form(server, attempt):
    server.replies = [message('{"topic": "billing"}')]
    asked = model(
        server, fields={"outputSchema": TOPIC}, api="Anthropic", baseURL=f"http://{server.host}", temperature=0
    )
    assert attempt(asked, LLM_API_KEY=KEY).output == {"topic": "billing"}
    (sent,) = server.requests
    request = json.loads(sent.body)
    assert (sent.path, sent.headers["X-Api-Key"], sent.headers["Anthropic-Version"]) == (
        "/v1/messages",
        KEY,
        "2023-06-01",
    )
    assert (request["messages"], request["temperature"]) == ([{"role": "user", "content": "hi"}], 0)
    topic = request["output_config"]["format"]["schema"]["properties"]["topic"]
    assert topic == {"type": "string", "description": '{"maxLength": 9}'}


@pytest.mark.parametrize(
    ("replies", "code", "says", "asked"),
    [
        ([(429, "", {"Retry-After": "0"}), (529,), completion("<think>hm</think> ok")], 0, '{"text":"ok"}', 3),
        ([(500, {"error": f"no {KEY}"})], 1, 'HOST answered 500: {"error": "no [redacted]"}', 3),
        ([(500, "", {"X-Should-Retry": "false"})], 65, "HOST answered 500", 1),
        ([(429, "", {"Retry-After": "3600"})], 1, "waiting 3600 s to try again would pass llm.timeout", 1),
        ([(429, {"error": {"code": "insufficient_quota"}})], 65, "insufficient_quota", 1),
        ([(401, {"error": f"wrong key {KEY[:-2]}"})], 65, "HOST answered 401: check $LLM_API_KEY", 1),
        ([(400, {"error": "use max_completion_tokens"}), completion("ok")], 0, "ok", 2),
        ([(400, {"error": "use max_completion_tokens"})], 65, "HOST answered 400", 2),
        ([(307, "", {"Location": "/elsewhere"})], 65, "HOST answered 307", 1),
        ([(200, b"<html>")], 1, "the reply of HOST is not a model's; check llm.api and llm.baseURL: <html>", 1),
        ([(200, {"choices": []})], 1, "is not a model's", 1),
        ([completion("x" * 5_000_000)], 1, "TooLarge: HOST answered with more than 4096 KiB", 1),
        ([completion("x" * 300_000)], 65, "TooLarge: the output is 300,011 bytes", 1),
        ([completion(f"it is {KEY}")], 0, '{"text":"it is [redacted]"}', 1),
    ],
)
def test_how_a_model_call_ends(server, attempt, replies, code, says, asked):
    server.replies = replies
    ending = attempt(model(server), LLM_API_KEY=KEY)
    assert (ending.code, says.replace("HOST", server.host) in ending.written) == (code, True), ending.written
    assert (len(server.requests), "very" in repr(ending)) == (asked, False)


def test_a_model_that_does_not_answer_times_out(server, attempt):
    server.replies = [dripping]
    assert attempt(model(server, timeout="300ms")).written.startswith(f"TimedOut: {server.host} did not answer")


@pytest.mark.parametrize(
    ("api", "reply", "says", "permanent"),
    [
        ("OpenAI", completion('{"topic": "a"}', "length"), "cut off (length); raise llm.maxTokens", False),
        ("OpenAI", completion(None, refusal="No."), "the model refused: No.", True),
        ("OpenAI", completion("", "content_filter"), "the model refused: content_filter", True),
        ("OpenAI", completion("It is billing."), "the model's answer is not JSON: It is billing.", False),
        ("OpenAI", completion(" "), "the model's answer is empty", False),
        ("Anthropic", message("{", "max_tokens"), "cut off (max_tokens)", False),
        ("Anthropic", message("", "refusal"), "the model refused", True),
    ],
)
def test_what_a_refused_answer_cost_is_reported(server, api, reply, says, permanent):
    server.replies = [reply]
    call = call_in(
        handed(model(server, fields={"outputSchema": TOPIC}, api=api, price={"input": "0.15", "output": "2"}))
    )

    def run(_, task):
        with pytest.raises(AttemptFailed) as failure:
            llm.run(call, task)
        return [says in str(failure.value), failure.value.permanent]

    result = run_worker(run)
    assert (result.output, result.tokens, str(result.cost)) == ([True, permanent], 1030, "0.00021")


def test_it_waits_as_long_as_the_server_asks(server, monkeypatch):
    server.replies = [(429, "", {"Retry-After": "7"}), (503, "", {"Retry-After-Ms": "9000"}), completion("ok")]
    call, waits = call_in(handed(model(server))), []
    monkeypatch.setattr(llm.time, "sleep", waits.append)
    assert (run_worker(lambda _, task: llm.run(call, task)).output, waits) == ({"text": "ok"}, [7, 9])
    monkeypatch.setattr(time, "time", lambda: 1e9)
    waits = [Response(429, {"retry-after": text}, b"").retry_after for text in (formatdate(1e9 + 30), "soon", "inf")]
    assert waits == [30, None, None]


def test_a_revision_shows_the_model_its_last_answer_and_the_feedback(server):
    server.replies = [completion('{"value": [2]}')]
    call = call_in(handed(model(server, fields={"outputSchema": {"type": "array"}})))
    result = run_worker(lambda _, task: llm.run(call, task), revision=1, previous_output=[1], feedback=["Even."])
    *_, last, feedback = json.loads(server.requests[0].body)["messages"]
    assert (result.output, last["content"], "\n- Even.\n" in feedback["content"]) == ([2], '{"value": [1]}', True)


def test_a_validator_and_a_planner_are_handed_the_form_of_their_answer():
    judge = worker("judge", run={"llm": {"model": "m"}})
    call = call_in(handed(judge, workflow(step("a", "say 1", validate={"worker": "judge"}))))
    assert (call["prompt"], schemas.is_strict(schemas.closed(call["schema"]))) == ('{"input":{},"output":1}', True)
    assert call["schema"]["properties"]["verdict"]["enum"] == ["Allow", "Block", "Revise"]

    def plans(rounds):
        loop = {"planner": "judge", "workers": ["tool"], "maxRounds": rounds}
        pod = handed(judge, worker("tool", "x", inputSchema=TOPIC), workflow(step("a", supervise=loop)))
        calls = [
            {"worker": name, "input": given} for name, given in [("tool", {"topic": "a"}), ("tool", {}), ("x", {})]
        ]
        answers = [{"done": [1]}, {"escalate": "why"}, *({"notes": "", "calls": [call]} for call in calls)]
        return [jsonschema_rs.is_valid(call_in(pod)["schema"], answer) for answer in answers]

    assert plans(2) == [True, True, True, False, False]
    assert plans(1) == [True, True, False, False, False]


def test_the_workers_schema_and_the_steps_are_both_asked_for():
    own = worker("w", run={"llm": {"model": "m"}}, outputSchema=TOPIC)
    more = {"required": ["why"], "properties": {"topic": {"enum": ["a"]}}}
    schema = schemas.closed(call_in(handed(own, task(worker="w", outputSchema=more)))["schema"])
    assert schema["properties"] == {"topic": {"type": "string", "maxLength": 9, "enum": ["a"]}, "why": {}}
    assert (schemas.is_strict(schema), schemas.for_anthropic(schema)) == (False, None)


def test_wrapping_keeps_references_whole():
    tree = {
        "type": "array",
        "items": {"anyOf": [{"$ref": "#"}, {"$ref": "#/$defs/leaf"}]},
        "$defs": {"leaf": {"const": 1}},
    }
    assert [jsonschema_rs.is_valid(schemas.wrapped(tree), {"value": one}) for one in ([1, [1]], [[2]])] == [True, False]


def test_a_price_is_no_part_of_a_steps_identity_but_a_prompt_is():
    def work(**fields):
        pod = handed(workflow(step("a", run={"llm": {"model": "m"} | fields})))
        return pod["metadata"]["labels"]["reeve.dev/task"]

    assert work() == work(price={"input": "1", "output": "1"}, timeout="1m") != work(prompt="other")


def test_the_plain_python_worker_loads_none_of_this():
    probe = "import sys, reeve_worker.runner; print([m for m in sys.modules if 'calls' in m or 'urllib' in m])"
    environment = os.environ | {"PYTHONPATH": str(ROOT / "worker-images/python")}
    assert subprocess.check_output([sys.executable, "-S", "-c", probe], env=environment, text=True) == "[]\n"


@pytest.mark.parametrize("echo", ["a/b+c123=", r"a\/b+c123\u003D", "a/b%2bc123%3D", "a&#x2F;b&#43;c123="])
def test_a_secret_is_hidden_however_it_is_escaped(monkeypatch, echo):
    monkeypatch.setenv("TOKEN", "a/b+c123=")
    transport = Transport("http://127.0.0.1", 1, 1)
    transport.secret("TOKEN")
    assert transport.excerpt(f"no: {echo}.") == "no: [redacted]."


@pytest.mark.parametrize("joint", ["allOf", "oneOf"])
def test_a_schema_in_pieces_still_admits_its_answers(joint):
    pieces = [{"properties": {"a": {"const": 1}}}, {"properties": {"b": {"const": 2 if joint == "allOf" else 3}}}]
    schema = {"properties": {"a": {}, "b": {}}, joint: pieces}
    assert jsonschema_rs.is_valid(schemas.closed(schemas.wrapped(schema)), {"value": {"a": 1, "b": 2}})
