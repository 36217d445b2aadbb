"""Makes the API calls that a decision asks for.

Replies go straight into the cache, so the next reconcile sees them. Every call can safely be repeated.
A call that fails does not fail the reconcile: it backs off by itself, and the subject's next decision is told why.
"""

import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from http import HTTPStatus
from typing import Any

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import KINDS, Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.launch import Launch
from reeve.api.schema.fields import earliest
from reeve.api.standby import Handover
from reeve.api.v1alpha1.status import Reason, Status
from reeve.controller.cache.indexes import Entry
from reeve.controller.cache.store import PARSERS
from reeve.controller.namespace import ServedNamespace
from reeve.controller.refusals import Backoff, after_failure
from reeve.controller.telemetry import metrics
from reeve.engine.decision import Decision, Deletion, Event, Patch, RecordWrite
from reeve.engine.refusal import Cause, Refusal, Verb, Writes
from reeve.kube.cluster import ApiError, Cluster
from reeve.sandbox import identity
from reeve.sandbox.job import job, without_mutable
from reeve.sandbox.settings import SandboxSettings
from reeve.sandbox.standby import handover_patches

log = logging.getLogger(__name__)

# For a change or a deletion, these answers mean that the decision was made on an outdated object.
OUTDATED = ("Conflict", "NotFound")
LAUNCH = Writes(Verb.CREATE, Kind.JOB)
HANDOVER = Writes(Verb.CHANGE, Kind.TASK_REPORT)
# The API server rewrites quantities, and the operator itself releases a suspended Job.
MAY_DIFFER = ("resources", "sizeLimit", "suspend")


# Writes that back off together, each under the name of the object that it concerns.
Calls = list[tuple[str, Callable[[], Awaitable[object]]]]


class CreateFailed(ApiError):
    """A create failed. It names the kind, because a launch creates several."""

    def __init__(self, kind: Kind, error: ApiError) -> None:
        super().__init__(error.code, error.reason, error.message, error.retry_after)
        self.kind = kind


@dataclass
class Applied:
    """What came of applying a decision."""

    # When the first of the failed writes is to be tried again.
    retry_at: datetime | None = None
    # True if a call failed in such a way that its write may have happened after all.
    is_in_doubt: bool = False
    events: list[Event] = field(default_factory=list)


@dataclass(frozen=True)
class Actions:
    cluster: Cluster
    settings: SandboxSettings
    namespace: ServedNamespace
    clock: Callable[[], datetime]

    async def apply(self, kind: Kind, subject: Entry, decision: Decision[Status]) -> Applied:
        """Apply the decision's patches, then its deletions, then its creations, except those that are backing off.

        Raises ApiError only if an object has changed since the decision saw it.
        """
        meta, applied = subject.metadata, Applied()
        before = self.namespace.backoffs.get(meta.uid, {})
        after: dict[Writes, Backoff] = {}
        for writes, calls in self._calls(decision, before.get(LAUNCH)).items():
            # New Tasks must not start beside those that could not be superseded, suspended or cancelled.
            if (writes.verb, writes.kind) == (Verb.CREATE, Kind.TASK) and Writes(Verb.CHANGE, Kind.TASK) in after:
                continue
            if backoff := await self.try_calls(meta, writes, calls, before.get(writes), applied):
                after[writes] = backoff
        self.namespace.backoffs.pop(meta.uid, None)
        if after and self.namespace.cache.by_uid(kind, meta.uid):
            self.namespace.backoffs[meta.uid] = after
        if after != before:
            self.namespace.enqueue(kind, subject)
        applied.retry_at = earliest(backoff.retry_at for backoff in after.values())
        return applied

    def _calls(self, decision: Decision[Status], launch_backoff: Backoff | None) -> dict[Writes, Calls]:
        """Return the decision's API calls in their order, grouped into the sets that back off together."""
        calls: dict[Writes, Calls] = defaultdict(list)
        for patch in decision.patches:
            calls[Writes(Verb.CHANGE, patch.kind)].append((patch.target.name, partial(self._patch, patch)))
        may_launch = launch_backoff is None or self.clock() >= launch_backoff.retry_at
        room = self._oldest_finished_job() if decision.needs_room and may_launch else ()
        for deletion in (*decision.deletions, *room):
            calls[Writes(Verb.DELETE, deletion.kind)].append((deletion.target.name, partial(self.delete, deletion)))
        for body in decision.creations:
            kind, labels = KINDS[body["kind"]], body["metadata"]["labels"]
            writes = Writes(Verb.CREATE, kind, labels.get(names.STEP) or labels.get(names.SCHEDULE, ""))
            calls[writes].append((body["metadata"]["name"], partial(self.create, kind, body)))
        if write := decision.record_write:
            writes = Writes(Verb.CHANGE if write.observed else Verb.CREATE, Kind.IDEMPOTENCY_RECORD)
            calls[writes].append((write.name, partial(self._write_record, write)))
        if decision.launch:
            calls[LAUNCH].append((decision.launch.job, partial(self._launch, decision.launch)))
        if handover := decision.handover:
            calls[HANDOVER].append((handover.launch.job, partial(self._hand_over, handover)))
        return calls

    async def try_calls(
        self, subject: Meta, writes: Writes, calls: Calls, backoff: Backoff | None, applied: Applied
    ) -> Backoff | None:
        """Make the calls if they are due, up to the first that fails. Return the backoff that follows, if any."""
        if backoff and self.clock() < backoff.retry_at:
            return backoff
        # Begin after the call that failed last, so that one object that is always refused holds up no other.
        start = next((at + 1 for at, (name, _) in enumerate(calls) if backoff and name == backoff.name), 0)
        for name, call in (*calls[start:], *calls[:start]):
            try:
                await call()
            except ApiError as error:
                if writes.verb is not Verb.CREATE and error.reason in OUTDATED:
                    raise
                failed = after_failure(backoff, self._refusal(subject, writes, name, error), name, error)
                _report(subject, backoff, failed, applied)
                return failed
            backoff = None
        return None

    def _refusal(self, subject: Meta, writes: Writes, name: str, error: ApiError) -> Refusal:
        kind, now, kept = error.kind if isinstance(error, CreateFailed) else writes.kind, self.clock(), 0
        if error.code == HTTPStatus.FORBIDDEN and kind in (Kind.TASK, Kind.WORKFLOW):
            kept = len(self.namespace.of_run(kind, subject.root_uid))
        cause = Cause.parse(error.message or f"{error.code} {error.reason}", kept)
        cause = replace(cause, permanent=cause.permanent or error.is_too_large)
        article = "an" if kind is Kind.IDEMPOTENCY_RECORD else "a"
        target = f"{article} {kind.title}" if writes.verb is Verb.CREATE else f"{kind.title} {name}"
        return Refusal(writes, f"{writes.verb} {target}", cause, now, now)

    async def _launch(self, launch: Launch) -> None:
        """Create an attempt's ServiceAccount and rights, and then its Job if the attempt may start."""
        # The ServiceAccount comes first: if it is missing, the Job's pod is delayed by many seconds.
        cached = self.namespace.cache.get(Kind.SERVICE_ACCOUNT, launch.job)
        has_account = cached and cached.metadata.owner_uid == launch.task.uid
        if not (has_account and self.namespace.prepared.get(launch.task.uid) == launch.job):
            account = (
                cached.metadata
                if has_account
                else await self.create(Kind.SERVICE_ACCOUNT, identity.service_account(launch))
            )
            for kind, body in identity.rights(launch, account):
                await self.create(kind, body)
            self.namespace.prepared[launch.task.uid] = launch.job
        if launch.may_start:
            await self.create(Kind.JOB, job(launch, self.settings))
            self.namespace.prepared.pop(launch.task.uid, None)

    async def _hand_over(self, handover: Handover) -> None:
        """Take over a standby pod's objects, and then deliver its assignment if the attempt may start."""
        for kind, target, body in handover_patches(handover, self.settings):
            self.namespace.cache.put(kind, await self.cluster.patch(kind, target, body))

    async def _write_record(self, write: RecordWrite) -> None:
        metadata = {"name": write.name, "namespace": self.namespace.name}
        body = {**Kind.IDEMPOTENCY_RECORD.header(), "metadata": metadata, "spec": write.spec.to_json()}
        if write.observed is None:
            await self.create(Kind.IDEMPOTENCY_RECORD, body)
        else:
            metadata |= {"uid": write.observed.uid, "resourceVersion": str(write.observed.version)}
            self.namespace.cache.put(Kind.IDEMPOTENCY_RECORD, await self.cluster.replace(Kind.IDEMPOTENCY_RECORD, body))

    async def create(self, kind: Kind, body: Object) -> Meta:
        """Create the object, or find that an earlier try has."""
        try:
            stored = await self.cluster.create(kind, body)
        except ApiError as error:
            if error.reason != "AlreadyExists":
                raise CreateFailed(kind, error) from None
            stored = await self._adopt(kind, body)
        if kind in PARSERS:
            self.namespace.cache.put(kind, stored)
        return Meta.parse(stored)

    async def _adopt(self, kind: Kind, wanted: Object) -> Object:
        """Return the object that already has the wanted name. Raise ApiError if its owner or content differs."""
        meta = wanted["metadata"]
        found = await self.cluster.get(kind, meta["namespace"], meta["name"])
        if kind is Kind.IDEMPOTENCY_RECORD:  # the next decision looks at who holds the record
            return found
        content = {key: value for key, value in wanted.items() if key != "metadata"}
        content = without_mutable(content) if kind is Kind.JOB else content
        if Meta.parse(found).owner_uid != Meta.parse(wanted).owner_uid or not _contains(found, content):
            message = f"{kind.title} {meta['name']} exists, and is not the one Reeve made; delete it"
            raise CreateFailed(kind, ApiError(HTTPStatus.FORBIDDEN, "AlreadyExists", message))
        return found

    async def _patch(self, patch: Patch) -> None:
        try:
            self.namespace.cache.put(patch.kind, await self.cluster.patch(patch.kind, patch.target, patch.body))
        except ApiError as error:
            if error.code != HTTPStatus.NOT_FOUND:
                raise
            # The watch will report the deletion, with the last state. Deciding again now would only repeat the patch.

    async def delete(self, deletion: Deletion) -> None:
        try:
            answer = await self.cluster.delete(deletion.kind, deletion.target)
        except ApiError as error:
            if error.code != HTTPStatus.NOT_FOUND:
                raise
            answer = {}
        if answer.get("metadata", {}).get("finalizers"):
            self.namespace.cache.put(deletion.kind, answer)
        else:
            self.namespace.cache.forget(deletion.kind, deletion.target)

    def _oldest_finished_job(self) -> tuple[Deletion, ...]:
        """Return the deletion that frees quota: of the oldest Job whose result is recorded. Only its logs are lost."""
        cache = self.namespace.cache

        def is_recorded(meta: Meta) -> bool:
            task = cache.by_uid(Kind.TASK, meta.labels.get(names.TASK_UID))
            return task and not any(one.job == meta.name and not one.finished_at for one in task.status.attempts)

        finished = [
            one.metadata for one in cache.all(Kind.JOB) if not one.metadata.deleting and is_recorded(one.metadata)
        ]
        oldest = min(finished, key=lambda meta: (meta.created_at, meta.name), default=None)
        return (Deletion(Kind.JOB, oldest),) if oldest else ()


def _report(subject: Meta, earlier: Backoff | None, failed: Backoff, applied: Applied) -> None:
    """Count a failed call, and log it if its cause is new. A failed change or deletion also gets an Event."""
    refusal = failed.refusal
    is_create, is_denial = refusal.writes.verb is Verb.CREATE, 400 <= failed.code < 500
    applied.is_in_doubt |= not (is_denial or refusal.cause.source)
    if not (is_create and is_denial):
        metrics.RECONCILE_FAILURES.labels("Api").inc()
    is_new = not (earlier and earlier.is_shown and earlier.refusal.cause == refusal.cause)
    if is_new and failed.is_shown and refusal.reason is not Reason.QUOTA_EXCEEDED:
        # The message is left out, because it can quote a user's data.
        log.warning("%s/%s: cannot %s: code %d", subject.namespace, subject.name, refusal.action, failed.code)
        if not is_create:
            applied.events.append(Event(Reason.WRITE_REFUSED, refusal.message, warning=True))


def _contains(found: Any, wanted: Any) -> bool:
    """True if `found` matches `wanted`, ignoring what the API server adds, or drops for being empty."""
    if isinstance(wanted, dict):
        members = found if isinstance(found, dict) else {}
        return all(key in MAY_DIFFER or _contains(members.get(key), value) for key, value in wanted.items())
    if isinstance(wanted, list) and isinstance(found, list):
        return len(found) == len(wanted) and all(map(_contains, found, wanted))
    return bool(found == wanted) or (found is None and not wanted)
