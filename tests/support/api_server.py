"""An in-memory API server: versions, conflicts, watches and garbage collection, for one namespace."""

import itertools
import json
from collections import defaultdict, deque
from datetime import UTC, datetime, timedelta

from reeve.api.fields import time_text
from reeve.api.kinds import Kind
from reeve.controller.cluster import ApiError
from tests.support import invariants

NAMESPACE = "default"
KINDS = {kind.title: kind for kind in Kind}
NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)


def merged(base, patch):
    if not isinstance(patch, dict):
        return patch
    result = dict(base) if isinstance(base, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key), value)
    return result


class ApiServer:
    """Stored bodies are never changed in place, so they can be handed out without copying."""

    def __init__(self):
        self.now = NOON
        self.objects = {kind: {} for kind in Kind}
        self.events = defaultdict(deque)
        self.observers = []
        # Takes a kind and a body; gives the message of a 403, or None.
        self.admission = lambda kind, body: None
        self.version = 0
        self._uids = itertools.count(1)

    def stamp(self, seconds=0):
        return time_text(self.now.replace(microsecond=0) + timedelta(seconds=seconds))

    def all(self, kind):
        return list(self.objects[kind].values())

    def get(self, kind, name, uid=None, version=None):
        if name not in self.objects[kind]:
            raise ApiError(404, "NotFound", name)
        if uid not in (None, self.objects[kind][name]["metadata"]["uid"]):
            raise ApiError(409, "Conflict", "another UID")
        if version and int(version) != int(self.objects[kind][name]["metadata"]["resourceVersion"]):
            raise ApiError(409, "Conflict", "the object has been modified")
        return self.objects[kind][name]

    def create(self, kind, body):
        if refusal := self.admission(kind, body):
            raise ApiError(403, "Forbidden", refusal)
        if body["metadata"]["name"] in self.objects[kind]:
            raise ApiError(409, "AlreadyExists", body["metadata"]["name"])
        own = {"namespace": NAMESPACE, "uid": f"uid-{next(self._uids)}", "generation": 1}
        body = json.loads(json.dumps(body)) | kind.header()
        return self._store(
            kind, None, body | {"metadata": body["metadata"] | own | {"creationTimestamp": self.stamp()}}
        )

    def apply(self, body):
        kind = KINDS[body["kind"]]
        if (old := self.objects[kind].get(body["metadata"]["name"])) is None:
            return self.create(kind, body)
        return self._store(
            kind, old, old | json.loads(json.dumps({key: body[key] for key in body if key != "metadata"}))
        )

    def restore(self, bodies):
        for body in bodies:
            self.objects[KINDS[body["kind"]]][body["metadata"]["name"]] = body
        self.version = max(int(body["metadata"]["resourceVersion"]) for body in bodies)
        self._uids = itertools.count(self.version + 1)

    def patch(self, kind, name, patch, uid=None):
        old = self.get(kind, name, uid)
        return self._store(kind, old, merged(old, patch))

    def update(self, kind, body):
        old = self.get(kind, *(body["metadata"][key] for key in ("name", "uid", "resourceVersion")))
        return self._store(kind, old, old | {"spec": json.loads(json.dumps(body["spec"]))})

    def replace_status(self, kind, target, status):
        old = self.get(kind, target.name, target.uid, target.version)
        assert status != old.get("status"), "a write that changes nothing"
        if kind is not Kind.WORKER:
            invariants.check_status(status)
            invariants.check_change(old.get("status", {}), status)
        return self._store(kind, old, old | {"status": status})

    def delete(self, kind, name, uid=None, grace=30, version=None):
        old = self.get(kind, name, uid, version)
        if kind is not Kind.POD:
            return self.remove(kind, name)
        graceful = old["spec"].get("nodeName") and old["status"]["phase"] in ("Pending", "Running")
        grace = grace if graceful else 0
        if grace and "deletionTimestamp" in old["metadata"]:
            return old
        marks = {"deletionTimestamp": self.stamp(grace), "deletionGracePeriodSeconds": grace}
        marked = self.patch(kind, name, {"metadata": marks})
        return marked if grace else self.remove(kind, name)

    def remove(self, kind, name):
        old = self.objects[kind].pop(name)
        self.version += 1
        self._announce(kind, "DELETED", old, merged(old, {"metadata": {"resourceVersion": str(self.version)}}))
        return {"kind": "Status"}

    def collect_garbage(self):
        alive = {body["metadata"]["uid"] for table in self.objects.values() for body in table.values()}
        for kind, table in self.objects.items():
            for name, body in list(table.items()):
                if any(owner["uid"] not in alive for owner in body["metadata"].get("ownerReferences", ())):
                    self.delete(kind, name)

    def _store(self, kind, old, new):
        if old is not None and json.dumps(new, sort_keys=True) == json.dumps(old, sort_keys=True):
            return old
        self.version += 1
        edited = old is not None and json.dumps(new.get("spec")) != json.dumps(old.get("spec"))
        counters = {"resourceVersion": str(self.version), "generation": new["metadata"]["generation"] + edited}
        new = self.objects[kind][new["metadata"]["name"]] = new | {"metadata": new["metadata"] | counters}
        self._announce(kind, "MODIFIED", old, new)
        return new

    def _announce(self, kind, event, old, new):
        self.events[kind].append((event, new))
        for observer in self.observers:
            observer(kind, event, old, new)
