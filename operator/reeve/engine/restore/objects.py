"""Turns the objects in a backup into the objects to create. It works on raw JSON, so that it drops no field."""

from collections.abc import Mapping
from datetime import datetime

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.schema.fields import time_text
from reeve.api.v1alpha1.status import Reason, Restored
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import Stage, Stop
from reeve.api.v1alpha1.workflow import Workflow
from reeve.engine.restore.hold import is_unfinished

UID_LABELS = (names.WORKFLOW_UID, names.PARENT_UID, names.ROOT_UID)
# A Task that had claimed its key in one of these stages claims it again, since the key's record may be newer.
AFTER_CLAIM = (Stage.RESOLVE, Stage.CLAIM_WORKER_KEY, Stage.INSTALL, Stage.REVIEW, Stage.ADMIT)


def original_uid(body: Object) -> str:
    """Return the UID that the object first had, however often it has been restored."""
    uid: str = body.get("status", {}).get("restored", {}).get("originalUID") or body["metadata"]["uid"]
    return uid


def manifest(saved: Object, namespace: str, new_uids: Mapping[str, str]) -> Object:
    """Return the object to create, with its references to other objects changed to their new UIDs.

    It is labelled as being restored, which keeps the operator away from it. Owners that are not Reeve's are dropped.
    """
    meta, spec = saved["metadata"], saved["spec"]
    labels = {key: value for key, value in meta.get("labels", {}).items() if key != names.VELERO_RESTORE}
    labels |= {key: new_uids[labels[key]] for key in UID_LABELS if labels.get(key) in new_uids}
    owners = [
        owner | {"uid": new_uids[owner["uid"]]} for owner in meta.get("ownerReferences", ()) if owner["uid"] in new_uids
    ]
    if saved["kind"] == Kind.IDEMPOTENCY_RECORD.title and spec.get("holder", {}).get("uid") in new_uids:
        spec = spec | {"holder": spec["holder"] | {"uid": new_uids[spec["holder"]["uid"]]}}
    metadata = {
        "name": meta["name"],
        "namespace": namespace,
        "labels": labels | {names.RESTORING: original_uid(saved)},
        "annotations": {key: value for key, value in meta.get("annotations", {}).items() if key != names.RELEASED},
        "ownerReferences": owners,
    }
    return {"apiVersion": saved["apiVersion"], "kind": saved["kind"], "metadata": metadata, "spec": spec}


def status(saved: Object, created: Meta, backed_up_at: datetime, *, resume: bool) -> Object:
    """Return the status to give a restored Workflow or Task. An unfinished one is held, unless `resume` is set."""
    parsed = (Workflow if saved["kind"] == Kind.WORKFLOW.title else Task).parse(saved)
    unfinished = is_unfinished(parsed)
    # What was already held at the time of the backup has been idle since the backup before it.
    idle_since = (parsed.status.restored and parsed.status.restored.backed_up_at) or backed_up_at
    restored = Restored(
        original_uid=original_uid(saved),
        backed_up_at=idle_since if unfinished else None,
        released_as=created.uid if resume or not unfinished else None,
    )
    written = _with_generation(saved.get("status", {}), parsed.metadata.generation, created.generation)
    written |= {"firstVersion": created.version} if "firstVersion" in written else {}
    if isinstance(parsed, Task):
        written = _without_running_attempt(written, backed_up_at)
    return written | {"restored": restored.to_json()}


def _with_generation(written: Object, saved: int, new: int) -> Object:
    """Renumber the generations that a status refers to. The saved one becomes the new one, and any earlier one 0."""

    def renumbered(part: Object, *fields: str) -> Object:
        return part | {field: new if part[field] == saved else min(part[field], 0) for field in fields if field in part}

    written = renumbered(written, "observedGeneration", "acceptedGeneration")
    written["conditions"] = [renumbered(one, "observedGeneration") for one in written.get("conditions", ())]
    return written | ({"ending": renumbered(written["ending"], "generation")} if "ending" in written else {})


def _without_running_attempt(written: Object, backed_up_at: datetime) -> Object:
    """Count a running attempt as disrupted, because its pod is not restored and nobody knows how it ended."""
    if written.get("stage") in AFTER_CLAIM and written.keys() & {"key", "workerKey"}:
        return written | {"stage": Stage.CLAIM.value}
    if written.get("stage") != Stage.RUN:
        return written
    message = f"it was running when the backup of {time_text(backed_up_at)} was taken"
    stop = Stop(reason=Reason.DISRUPTED, message=message, at=backed_up_at, may_have_started=True, gone_at=backed_up_at)
    *earlier, running = written["attempts"]
    return written | {"stage": Stage.STOPPING.value, "attempts": [*earlier, running | {"stop": stop.to_json()}]}
