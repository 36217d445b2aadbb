"""Brings a backup's objects back into a namespace.

Each object is created with the label reeve.dev/restoring, which keeps the operator away from it, and is then given its
status. The labels are removed at the end, from the bottom of each tree upwards. A restore that is cut short therefore
starts nothing, and running it again completes it.
"""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import KINDS, Kind
from reeve.api.kubernetes.meta import Meta
from reeve.client.backup import OPTIONAL_KINDS, REQUIRED_KINDS, SAVED_KINDS, Backup
from reeve.client.errors import NotPossible
from reeve.engine.restore import objects
from reeve.kube.cluster import Cluster

RUN_KINDS = (Kind.WORKFLOW.title, Kind.TASK.title)
# What an object refers to by UID comes before it.
ORDER = (
    Kind.WORKER.title,
    Kind.TEMPLATE.title,
    *RUN_KINDS,
    Kind.IDEMPOTENCY_RECORD.title,
    *(kind.title for kind in OPTIONAL_KINDS),
)


@dataclass
class RestoreResult:
    """What a restore did. Objects are given as KIND/NAME."""

    created: list[str] = field(default_factory=list)
    # Those that the namespace already had, and that were left as they are.
    kept: list[str] = field(default_factory=list)
    # The unfinished Workflows and standalone Tasks that wait to be released.
    held: list[str] = field(default_factory=list)
    files: int = 0


async def restore(
    client: Cluster,
    namespace: str,
    backup: Backup,
    *,
    resume: bool = False,
    restore_files: Callable[[], Awaitable[int]] | None = None,
) -> RestoreResult:
    """Create the backup's objects that the namespace lacks. With `resume`, unfinished runs go on without a hold.

    Raises `NotPossible`, before anything is written, if another Workflow or Task has the name of a saved one.
    `restore_files` runs once the objects exist, so that clean-up spares its files, and before any object is released.
    """
    kinds = {*REQUIRED_KINDS, *(KINDS[saved["kind"]] for saved in backup.objects)}
    present = {
        _name(body): body for kind in SAVED_KINDS if kind in kinds async for body in client.list(kind, namespace)
    }
    to_restore, kept = _plan(backup, present)
    result = RestoreResult(kept=list(map(_name, kept)))
    new_uids = {saved["metadata"]["uid"]: present[_name(saved)]["metadata"]["uid"] for saved in kept}
    incomplete: list[tuple[Object, Meta]] = []
    for saved in to_restore:
        kind, name = KINDS[saved["kind"]], _name(saved)
        created = Meta.parse(
            present.get(name) or await client.create(kind, objects.manifest(saved, namespace, new_uids))
        )
        new_uids[saved["metadata"]["uid"]] = created.uid
        if names.RESTORING not in created.labels:  # an earlier try completed this part of the tree
            continue
        if saved["kind"] in RUN_KINDS:
            status = objects.status(saved, created, backup.taken_at, resume=resume)
            await client.replace_status(kind, created, status)
            result.held += [] if created.reeve_owner_uid or "releasedAs" in status["restored"] else [name]
        result.created.append(name)
        incomplete.append((saved, created))
    result.files = await restore_files() if restore_files else 0
    # Workers and templates have their specs already, so the runs that use them need not wait for their labels.
    # Signals of one second are ordered by their last writes, so theirs are made in the order of the backup.
    signals = [one for one in incomplete if one[0]["kind"] == Kind.SIGNAL.title]
    for saved, created in (*signals, *(one for one in reversed(incomplete) if one[0]["kind"] != Kind.SIGNAL.title)):
        # With the saved field managers, the next server-side apply of the same manifest meets no conflict.
        managers = {"managedFields": saved["metadata"]["managedFields"]} if "managedFields" in saved["metadata"] else {}
        await client.patch(KINDS[saved["kind"]], created, {"metadata": {"labels": {names.RESTORING: None}} | managers})
    return result


def _name(body: Object) -> str:
    return f"{body['kind']}/{body['metadata']['name']}"


def _plan(backup: Backup, present: dict[str, Object]) -> tuple[list[Object], list[Object]]:
    """Return the saved objects to restore, owners first, and those to leave as the namespace has them."""
    below: dict[str | None, list[Object]] = defaultdict(list)
    for saved in sorted(backup.objects, key=lambda body: ORDER.index(body["kind"])):
        meta = Meta.parse(saved)
        # A Signal comes back only with its Workflow. One that the namespace still has may have used it up.
        below[meta.owner_uid if saved["kind"] == Kind.SIGNAL.title else meta.reeve_owner_uid].append(saved)

    def tree(saved: Object) -> Iterator[Object]:
        yield saved
        for child in below.pop(saved["metadata"]["uid"], ()):
            yield from tree(child)

    to_restore: list[Object] = []
    kept: list[Object] = []
    # What has an owner that is not in the backup was about to be garbage-collected, and is never reached.
    for top in below.pop(None, ()):
        found = present.get(_name(top))
        if found and names.RESTORING not in found["metadata"].get("labels", {}):
            kept.append(top)
        else:
            members = list(tree(top))
            # A Task that outlived the top of its tree belongs to an owner that is gone.
            if not found and (leftover := next((one for one in members if _name(one) in present), None)):
                raise NotPossible(
                    f"{_name(leftover)} is left over from {_name(top)}; wait until it is gone, or delete it"
                )
            to_restore += members
    for saved in (*kept, *to_restore):
        if saved["kind"] in RUN_KINDS and (found := present.get(_name(saved))) and not _is_same_run(found, saved):
            raise NotPossible(f"{_name(saved)} exists, and is not the one in the backup; delete it, and restore again")
    return to_restore, kept


def _is_same_run(found: Object, saved: Object) -> bool:
    """True if the object in the namespace is the saved one, or a restored copy of it, and is there to stay."""
    uid = found["metadata"].get("labels", {}).get(names.RESTORING) or objects.original_uid(found)
    return uid == objects.original_uid(saved) and "deletionTimestamp" not in found["metadata"]
