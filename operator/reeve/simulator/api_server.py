"""This is an in-memory API server for one namespace, with resource versions, watches and garbage collection."""

import itertools
import json
from collections import defaultdict, deque
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from reeve.api.data import Object
from reeve.api.kubernetes.kinds import KINDS, Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.schema.fields import time_text
from reeve.kube.cluster import ApiError
from reeve.simulator.selectors import selector


def merged(base: Any, patch: Any) -> Any:
    """Return `base` with a JSON merge patch applied."""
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
    """Holds the objects, the undelivered watch events and the simulated time.

    Stored bodies are never changed in place, so they can be handed out without copying.
    """

    def __init__(self, now: datetime, namespace: str = "default") -> None:
        self.now, self.namespace = now, namespace
        self.objects: dict[Kind, dict[str, Object]] = {kind: {} for kind in Kind}
        self.events: dict[Kind, deque[tuple[str, Object]]] = defaultdict(deque)
        # Each observer is called on every write, with the kind, the event type, and the body before and after.
        self.observers: list[Callable[[Kind, str, Object | None, Object], None]] = []
        self.version = 0
        self._uids = itertools.count(1)

    def stamp(self, seconds: int = 0) -> str:
        """Return the timestamp for `seconds` from now, in whole seconds as the API server writes it."""
        return time_text(self.now.replace(microsecond=0) + timedelta(seconds=seconds))

    def all(self, kind: Kind, labels: str = "", fields: str = "") -> list[Object]:
        """Return the objects of the kind that match the label and field selectors."""
        found = self.objects[kind].values()
        return list(filter(selector(kind, labels, fields), found) if labels or fields else found)

    def get(self, kind: Kind, name: str, uid: str | None = None, version: int | str | None = None) -> Object:
        """Return the object, or raise a 404. Raise a 409 if a given UID or resource version does not match."""
        if (body := self.objects[kind].get(name)) is None:
            raise ApiError(404, "NotFound", name)
        if uid not in (None, body["metadata"]["uid"]):
            raise ApiError(409, "Conflict", "another UID")
        if version and int(version) != int(body["metadata"]["resourceVersion"]):
            raise ApiError(409, "Conflict", "the object has been modified")
        return body

    def create(self, kind: Kind, body: Object) -> Object:
        if "name" not in body["metadata"]:
            body = body | {"metadata": body["metadata"] | {"name": f"{body['metadata']['generateName']}{self.version}"}}
        if body["metadata"]["name"] in self.objects[kind]:
            raise ApiError(409, "AlreadyExists", body["metadata"]["name"])
        own = {"namespace": self.namespace, "uid": f"uid-{next(self._uids)}", "generation": 1}
        body = json.loads(json.dumps(body)) | kind.header()
        metadata = body["metadata"] | own | {"creationTimestamp": self.stamp()}
        return self._store(kind, None, body | {"metadata": metadata})

    def apply(self, body: Object) -> Object:
        """Create the object, or replace the given top-level fields other than metadata."""
        kind = KINDS[body["kind"]]
        if (old := self.objects[kind].get(body["metadata"]["name"])) is None:
            return self.create(kind, body)
        content = {key: value for key, value in body.items() if key != "metadata"}
        return self._store(kind, old, old | json.loads(json.dumps(content)))

    def patch(self, kind: Kind, name: str, patch: Object, uid: str | None = None) -> Object:
        old = self.get(kind, name, uid, patch.get("metadata", {}).get("resourceVersion"))
        return self._store(kind, old, merged(old, patch))

    def update(self, kind: Kind, body: Object) -> Object:
        """Replace the object's spec, provided that its UID and resource version match."""
        old = self.get(kind, *(body["metadata"][key] for key in ("name", "uid", "resourceVersion")))
        return self._store(kind, old, old | {"spec": json.loads(json.dumps(body["spec"]))})

    def replace_status(self, kind: Kind, target: Meta, status: Object) -> Object:
        old = self.get(kind, target.name, target.uid, target.version)
        return self._store(kind, old, old | {"status": status})

    def delete(
        self, kind: Kind, name: str, uid: str | None = None, grace: int = 30, version: int | None = None
    ) -> Object:
        """Delete the object. A pod that is live on a node is only marked for deletion, unless `grace` is 0."""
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

    def remove(self, kind: Kind, name: str) -> Object:
        """Remove the object at once, with no grace period."""
        old = self.objects[kind].pop(name)
        self.version += 1
        self._announce(kind, "DELETED", old, merged(old, {"metadata": {"resourceVersion": str(self.version)}}))
        return {"kind": "Status"}

    def collect_garbage(self) -> None:
        alive = {body["metadata"]["uid"] for table in self.objects.values() for body in table.values()}
        for kind, table in self.objects.items():
            for name, body in list(table.items()):
                if any(owner["uid"] not in alive for owner in body["metadata"].get("ownerReferences", ())):
                    self.delete(kind, name)

    def _store(self, kind: Kind, old: Object | None, new: Object) -> Object:
        # Compare as JSON too, because in Python True == 1.
        if old is not None and new == old and json.dumps(new, sort_keys=True) == json.dumps(old, sort_keys=True):
            return old
        self.version += 1
        spec = new.get("spec")
        edited = old is not None and spec is not old.get("spec") and json.dumps(spec) != json.dumps(old.get("spec"))
        counters = {"resourceVersion": str(self.version), "generation": new["metadata"]["generation"] + edited}
        new = self.objects[kind][new["metadata"]["name"]] = new | {"metadata": new["metadata"] | counters}
        self._announce(kind, "MODIFIED", old, new)
        return new

    def _announce(self, kind: Kind, event: str, old: Object | None, new: Object) -> None:
        self.events[kind].append((event, new))
        for observer in self.observers:
            observer(kind, event, old, new)
