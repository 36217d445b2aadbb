"""The real cluster, as tests use it: each test gets a namespace of its own, enabled as a user would."""

import json
import secrets
import ssl
import subprocess
import time
import urllib.parse
from base64 import b64decode
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import urllib3
import yaml

from reeve.api.grants import Grant, Grantable
from reeve.api.kubernetes.kinds import KINDS, Kind
from reeve.install import enable
from tests.support import invariants
from tests.support.manifests import ROOT, binding, plain

PATIENCE_SECONDS = 180
OPERATOR_USER = "system:serviceaccount:reeve-system:reeve"
OPERATOR = ("--namespace", "reeve-system")


def command(*words, stdin=None, check=True):
    done = subprocess.run(words, input=stdin, text=True, capture_output=True, timeout=600, check=False)
    assert not check or done.returncode == 0, f"{' '.join(map(str, words))}: {done.stderr}"
    return done


def kubectl(*words, stdin=None):
    return command("kubectl", *words, stdin=stdin).stdout


def cluster_script(*words):
    return command(ROOT / "hack/cluster.sh", *words).stdout


def eventually(probe, what="", patience=PATIENCE_SECONDS, pause=0.2):
    """The probe's first true answer. `what` may be a function that describes the state on failure."""
    deadline = time.monotonic() + patience
    while not (answer := probe()):
        assert time.monotonic() < deadline, f"gave up waiting: {what() if callable(what) else what}"
        time.sleep(pause)
    return answer


class Refused(Exception):
    def __init__(self, code, message):
        super().__init__(f"{code}: {message}")
        self.code, self.message = code, message


@cache
def _access():
    config = json.loads(kubectl("config", "view", "--raw", "--minify", "--flatten", "-o", "json"))
    cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
    assert urllib.parse.urlsplit(cluster["server"]).hostname == "127.0.0.1", 'run eval "$(make -s env)" first'
    context = ssl.create_default_context(cadata=b64decode(cluster["certificate-authority-data"]).decode())
    if "token" not in user:
        with TemporaryDirectory() as folder:
            pair = Path(folder, "pair")
            pair.write_bytes(b64decode(user["client-certificate-data"]) + b64decode(user["client-key-data"]))
            context.load_cert_chain(pair)
    return cluster["server"], context, {"Authorization": f"Bearer {user['token']}"} if "token" in user else {}


@cache
def _connections():
    """Kept open, since a handshake costs the tests and the API server several times what a request does."""
    return urllib3.PoolManager(maxsize=16, ssl_context=_access()[1], retries=False, timeout=60)


def request(
    method, path, body=None, *, user=None, group=None, content_type="application/json", more_headers=None, **query
):
    """Far cheaper than kubectl, which matters to tests that poll."""
    server, _, headers = _access()
    headers = headers | {"Content-Type": content_type} | ({"Impersonate-User": user} if user else {})
    headers |= ({"Impersonate-Group": group} if group else {}) | (more_headers or {})
    data = body.encode() if isinstance(body, str) else None if body is None else json.dumps(body).encode()
    try:
        response = _connections().request(
            method, f"{server}{path}?{urllib.parse.urlencode(query)}", data, None, headers
        )
    except urllib3.exceptions.HTTPError as error:
        raise ConnectionError(error) from error
    if response.status >= 400:
        raise Refused(response.status, response.json()["message"])
    return response.json()


class Space:
    def __init__(self, prefix="test", labels=None, **parts):
        """`parts` are files=True, keep_logs=True and hooks=TriggerGrants(…), as for `reeve enable`."""
        self.name, self.parts = f"{prefix}-{secrets.token_hex(4)}", parts
        namespace, *others = self._enabling()
        namespace["metadata"]["labels"] |= labels or {}
        request("POST", Kind.NAMESPACE.path(None), namespace)
        self.apply(*others)

    @classmethod
    def existing(cls, name):
        """A namespace that something else has enabled."""
        space = cls.__new__(cls)
        space.name, space.parts = name, {}
        return space

    def _enabling(self, *grants):
        return yaml.safe_load_all(enable.manifests(self.name, grants, **self.parts))

    def grant(self, **names):
        """Replaces the namespace's grants: grant(secret=["a"]). Returns once the API server acts on them."""
        grants = [Grant(Grantable[kind.upper()], name) for kind, some in names.items() for name in some]
        self.apply(*(body for body in self._enabling(*grants) if body["metadata"]["name"] == "reeve-grants"))
        for kind, name in grants[-1:]:
            eventually(lambda kind=kind, name=name: self.may(OPERATOR_USER, *kind.value, name), "the grant")

    def may(self, user, verb, group, resource, name=""):
        resource, _, subresource = resource.partition("/")
        what = {"verb": verb, "group": group, "resource": resource, "subresource": subresource, "name": name}
        review = {"spec": {"user": user, "resourceAttributes": what | {"namespace": self.name}}}
        return request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)["status"]["allowed"]

    def person(self, name, role):
        """A user with one of the ClusterRoles here."""
        self.apply(binding(f"{role}-{secrets.token_hex(4)}", "ClusterRole", role, {"kind": "User", "name": name}))
        eventually(lambda: self.may(name, "get", "reeve.dev", "workers"), "the binding")
        return name

    def __enter__(self):
        return self

    def __exit__(self, *_):
        request("DELETE", Kind.NAMESPACE.path(None, self.name))

    def kubectl(self, *words, stdin=None):
        return kubectl("--namespace", self.name, *words, stdin=stdin)

    def path(self, body, *more):
        prefix = "/api" if body["apiVersion"] == "v1" else "/apis"
        plural = body["kind"].lower().removesuffix("y") + ("ies" if body["kind"].endswith("y") else "s")
        return "/".join([prefix, body["apiVersion"], "namespaces", self.name, plural, *more])

    def create(self, body, **options):
        return request("POST", self.path(body), body, fieldValidation="Strict", **options)

    def apply(self, *bodies):
        for body in bodies:
            path = self.path(body, body["metadata"]["name"])
            options = {"fieldManager": "test", "force": "true", "content_type": "application/apply-patch+yaml"}
            request("PATCH", path, json.dumps(body, ensure_ascii=False), **options)
        self.subject = KINDS.get(bodies[-1]["kind"]), bodies[-1]["metadata"]["name"]

    def patch(self, kind, name, body, *subresource, **options):
        form = "json" if isinstance(body, list) else "merge"
        path = kind.path(self.name, name, *subresource)
        return request("PATCH", path, body, content_type=f"application/{form}-patch+json", **options)

    def edit(self, **spec):
        self.patch(*self.subject, {"spec": spec})

    def get(self, kind, name):
        return request("GET", kind.path(self.name, name))

    def all(self, kind, **labels):
        selector = ",".join(f"reeve.dev/{key}={value}" for key, value in labels.items())
        return request("GET", kind.path(self.name), labelSelector=selector)["items"]

    def delete(self, kind, name, **options):
        request("DELETE", kind.path(self.name, name), {"propagationPolicy": "Background"} | options)

    @contextmanager
    def claim(self, name):
        """A claim on a folder of the node, since there may be no provisioner."""
        folder, size = f"/var/lib/{self.name}", {"storage": "1Gi"}
        shared = {"accessModes": ["ReadWriteOnce"], "storageClassName": ""}
        cluster_script("enter", "mkdir", "-m", "777", folder)
        volume = plain("PersistentVolume", self.name, spec=shared | {"capacity": size, "hostPath": {"path": folder}})
        request("POST", "/api/v1/persistentvolumes", volume)
        self.apply(
            plain(
                "PersistentVolumeClaim", name, spec=shared | {"volumeName": self.name, "resources": {"requests": size}}
            )
        )
        try:
            yield
        finally:
            request("DELETE", f"/api/v1/persistentvolumes/{self.name}")
            cluster_script("enter", "rm", "-r", folder)

    def evict(self, pod):
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
        request("POST", Kind.POD.path(self.name, pod, "eviction"), eviction)

    @property
    def status(self):
        """Of the object applied last."""
        return self.get(*self.subject)["status"]

    def until(self, holds):
        """Its status, once that satisfies `holds`."""
        return eventually(lambda: holds(status := self.status) and status, lambda: self.status)

    def finish(self, *bodies, name=None):
        if bodies:
            self.apply(*bodies)
        subject = (self.subject[0], name or self.subject[1])
        # A finished status stays, so slower polling cannot miss it, and leaves more CPU to the cluster.
        body = eventually(
            lambda: invariants.has_finished(found := self.get(*subject)) and found,
            lambda: self.get(*subject)["status"],
            pause=0.6,
        )
        invariants.check_status(body["status"])
        return body["status"]

    def pod(self, state, **labels):
        """The name of a pod whose worker is waiting, running or terminated, once there is one."""

        def found():
            for pod in self.all(Kind.POD, **labels):
                workers = [one for one in pod["status"].get("containerStatuses", []) if one["name"] == "worker"]
                if workers and state in workers[0]["state"] and "deletionTimestamp" not in pod["metadata"]:
                    return pod["metadata"]["name"]
            return None

        return eventually(found, f"a {state} pod")

    def pod_saying(self, text, **labels):
        def found():
            pod = self.pod("running", **labels)
            return pod if text in self.kubectl("logs", pod, "-c", "worker") else None

        return eventually(found, text)

    def release(self, pod):
        """Lets a worker that runs HOLD go on. It may exit before the command does."""
        command("kubectl", "--namespace", self.name, "exec", pod, "-c", "worker", "--", "touch", "/tmp/go", check=False)


HOLD = "trap 'exit 143' TERM; echo holding; until [ -e /tmp/go ]; do sleep 0.1; done"
ECHO = 'cat "$REEVE_INPUT" >"$REEVE_OUTPUT"'


def say(text):
    return f"echo '{text}' >\"$REEVE_OUTPUT\""
