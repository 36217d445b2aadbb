"""A mock API server with all that the file service reads: tokens, objects, watches and logs. It runs in threads."""

import json
import re
import secrets
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from reeve.api.kubernetes.kinds import Kind
from reeve.api.schema.fields import time_text
from reeve.api.v1alpha1.file_ticket import TICKET_HEADER, Purpose, ticket_manifest

PATH = re.compile(r"/(?:api|apis/([^/]+))/[^/]+(?:/namespaces/([^/]+)(?=/))?/([a-z]+)(?:/([^/]+))?(/log)?")
NOON = "2030-01-01T12:00:00Z"


def _matches(body, query):
    meta = body["metadata"]
    key, _, value = query.get("labelSelector", "").partition("=")
    has_label = not key or (key in meta["labels"] and value in ("", meta["labels"][key]))
    return has_label and query.get("fieldSelector") in (None, f"metadata.name={meta['name']}")


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _reply(self, code, body):
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def _answer(self):
        api, url = self.server.api, urlsplit(self.path)
        query, body = dict(parse_qsl(url.query)), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        group, namespace, plural, name, log = PATH.fullmatch(url.path).groups()
        reading = "watch" if "watch" in query else "get" if name else "list"
        verb, objects = (
            {"GET": reading, "POST": "create", "DELETE": "delete"}[self.command],
            api.objects[namespace, plural],
        )
        api.calls.add((verb, group or "", plural + (log or "")))
        if code := api.failures.get((verb, namespace, plural)):
            self._reply(code, {"message": "as the test wished"})
        elif plural == "tokenreviews":
            self._reply(201, {"status": api.review(**json.loads(body)["spec"])})
        elif verb == "watch":
            self._watch((namespace, plural), query)
        elif verb == "list":
            version = str(len(api.events))
            items = [one for one in list(objects.values()) if _matches(one, query)]
            self._reply(200, {"items": items, "metadata": {"resourceVersion": version}})
        elif name not in objects:
            self._reply(404, {"message": "not found"})
        else:
            self._reply(200, api.logs[name] if log else objects.pop(name) if verb == "delete" else objects[name])

    do_GET = do_POST = do_DELETE = _answer  # noqa: N815

    def _watch(self, wanted, query):
        api, seen = self.server.api, int(query["resourceVersion"])
        self._reply(200, b"")
        with suppress(OSError):
            while not api.is_stopping:
                with api.changed:
                    api.changed.wait_for(lambda: api.is_stopping or api.events[seen:])  # noqa: B023
                for place, body, is_deleted in api.events[seen:]:
                    seen += 1
                    if place == wanted:
                        kind = "MODIFIED" if _matches(body, query) and not is_deleted else "DELETED"
                        self.wfile.write(json.dumps({"type": kind, "object": body}).encode() + b"\n")


class FilesApi:
    def __init__(self):
        self.objects, self.events, self.tokens, self.logs = defaultdict(dict), [], {}, {}
        # Each call as (verb, group, resource), and the status code for each (verb, namespace, plural) that fails.
        self.calls, self.failures = set(), {}
        self.is_stopping, self.changed = False, threading.Condition()
        self.put(Kind.NAMESPACE, None, "kube-system")

    @contextmanager
    def serving(self):
        with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
            server.api, self.url = self, f"http://127.0.0.1:{server.server_port}"
            server.socket.listen(128)
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield self
            finally:
                with self.changed:
                    self.is_stopping = True
                    self.changed.notify_all()
                server.shutdown()

    def put(self, kind, namespace, name, owner=None, metadata=None, **content):
        """Create the object, or replace it by one with a new UID."""
        meta = {"name": name, "namespace": namespace or "", "uid": f"uid-{secrets.token_hex(4)}", "labels": {}}
        meta |= {"creationTimestamp": time_text(datetime.now(UTC)), "annotations": {}}
        if owner:
            reference = {key: owner["metadata"][key] for key in ("name", "uid")}
            meta["ownerReferences"] = [reference | {"controller": True}]
        body = self.objects[namespace, kind.plural][name] = (
            kind.header() | content | {"metadata": meta | (metadata or {})}
        )
        return self.announce(body)

    def announce(self, body, is_deleted=False):
        """Tell the watches of an object that was changed in place."""
        body["metadata"]["resourceVersion"] = str(len(self.events) + 1)
        with self.changed:
            self.events.append((self._place(body), json.loads(json.dumps(body)), is_deleted))
            self.changed.notify_all()
        return body

    def delete(self, *bodies):
        for body in bodies:
            del self.objects[self._place(body)][body["metadata"]["name"]]
            self.announce(body, is_deleted=True)

    def _place(self, body):
        return body["metadata"]["namespace"] or None, next(kind.plural for kind in Kind if kind.title == body["kind"])

    def token(self, namespace, account, pod=None, audience="reeve-files"):
        """Return the header with a new token."""
        bound = {f"authentication.kubernetes.io/pod-{key}": [pod["metadata"][key]] for key in ("name", "uid") if pod}
        token = secrets.token_hex()
        self.tokens[token] = audience, {"username": f"system:serviceaccount:{namespace}:{account}", "extra": bound}
        return {"Authorization": f"Bearer {token}"}

    def review(self, token, audiences):
        audience, user = self.tokens.get(token, ("", None))
        if audience is None:  # as an authenticator that knows nothing of audiences
            return {"authenticated": True, "user": user}
        return {"authenticated": True, "user": user, "audiences": audiences} if audience in audiences else {}


class Namespace:
    """A namespace of the mock that has files."""

    def __init__(self, api, name=None, quota=None, keep_logs=False):
        self.api, self.name = api, name or f"test-{secrets.token_hex(4)}"
        labels = {"reeve.dev/files": "true"} | ({"reeve.dev/keep-logs": "true"} if keep_logs else {})
        annotations = {"reeve.dev/files-quota": quota} if quota else {}
        self.body = api.put(Kind.NAMESPACE, None, self.name, metadata={"labels": labels, "annotations": annotations})
        self.operator = api.token("reeve-system", "reeve")

    def put(self, kind, name=None, **more):
        return self.api.put(kind, self.name, name or f"o-{secrets.token_hex(4)}", **more)

    def ticket(self, purpose="Write", **metadata):
        """Return the header with a new ticket."""
        secret = secrets.token_hex()
        spec = ticket_manifest(self.name, Purpose(purpose), secret)["spec"]
        return {
            TICKET_HEADER: f"{self.put(Kind.FILE_TICKET, spec=spec, metadata=metadata)['metadata']['name']}:{secret}"
        }


class Attempt:
    """A running attempt: its Task, Job and pod, and the header with its token. `place` is more for the Task."""

    def __init__(self, namespace, *given, number=1, spec=None, **place):
        self.api, self.job = namespace.api, f"reeve-job-{secrets.token_hex(4)}-{number}"
        values = [{"reeve.dev/file": digest, "name": "a", "size": 1} for digest in given]
        self.status = {"number": number, "job": self.job, "createdAt": NOON}
        spec = spec or {"run": {"python": "x"}, "input": values}
        self.task = namespace.put(Kind.TASK, spec=spec, status={"attempts": [self.status]}, **place)
        self.job_body = namespace.put(Kind.JOB, self.job, owner=self.task)
        self.status["jobUID"] = self.job_body["metadata"]["uid"]
        own = {"reeve.dev/task-uid": self.task["metadata"]["uid"], "reeve.dev/job": self.job}
        running = {"containerStatuses": [{"name": "worker", "state": {"running": {"startedAt": NOON}}}]}
        labels = self.task["metadata"]["labels"] | own
        self.pod = namespace.put(Kind.POD, owner=self.job_body, metadata={"labels": labels}, status=running)
        self.header = self.api.token(namespace.name, self.job, self.pod)

    def end(self, log=b""):
        """End the worker's container. The Task does not know of it yet."""
        self.api.logs[self.pod["metadata"]["name"]] = log
        self.pod["status"]["containerStatuses"][0]["state"] = {"terminated": {"startedAt": NOON}}
        self.api.announce(self.pod)


class StandbyPod:
    """A pod that waits for an assignment, with its Job and report, and the header with its token."""

    def __init__(self, namespace, environment=None):
        self.namespace, self.job = namespace, f"reeve-job-standby-{secrets.token_hex(10)}"
        marks = {"labels": {"reeve.dev/standby": "shape", "reeve.dev/task-uid": "", "reeve.dev/job": self.job}}
        container = {"env": [{"name": "REEVE_ENVIRONMENT", "value": environment}]}
        job = namespace.put(
            Kind.JOB, self.job, metadata=marks, spec={"template": {"spec": {"containers": [container]}}}
        )
        namespace.put(Kind.TASK_REPORT, self.job, metadata=marks)
        self.header = namespace.api.token(namespace.name, self.job, namespace.put(Kind.POD, owner=job, metadata=marks))

    def assign(self, digest):
        """Have a Task take over the report, but not yet the Job."""
        spec = {"run": {"python": "x"}, "input": {"reeve.dev/file": digest, "name": "a", "size": 1}}
        task = self.namespace.put(
            Kind.TASK, spec=spec, status={"attempts": [{"number": 1, "job": self.job, "createdAt": NOON}]}
        )
        self.namespace.put(Kind.TASK_REPORT, self.job, owner=task)
