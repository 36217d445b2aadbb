"""Reconciles a namespace's standby pods. They have their own key in the work queue, so no step waits for this."""

from collections import defaultdict
from datetime import datetime, timedelta
from functools import partial

from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.schema.fields import earliest
from reeve.api.standby import Standby, StandbyLaunch
from reeve.controller.actions import Actions, Applied, Calls
from reeve.controller.cache.indexes import BUILDING, KEEPS_STANDBY
from reeve.controller.delays import STANDBY_DELAY, STANDBY_STATUS_DELAY
from reeve.controller.file_service import FileService
from reeve.controller.namespace import ServedNamespace
from reeve.engine import standby_pool
from reeve.engine.decision import Deletion
from reeve.engine.file_service import FileFacts, NeedsFileService
from reeve.engine.refusal import Verb, Writes
from reeve.engine.standby_pool import PoolDecision, PoolSnapshot
from reeve.sandbox import identity
from reeve.sandbox import standby as manifests

# The rest wait for the next reconcile, which first sees whether there is still room for them.
LAUNCHES_PER_RECONCILE = 8


async def reconcile(actions: Actions, files: FileService) -> datetime | None:
    """Start and delete standby pods, and return when to look at them again."""
    namespace, facts = actions.namespace, files.known()
    if namespace.standbys.should_wait():
        # Starting a pod takes the operator's and the API server's time, and a step is waiting for both.
        return actions.clock() + timedelta(seconds=STANDBY_DELAY)
    try:
        decision = _decide(namespace, facts, actions.clock())
    except NeedsFileService as question:
        facts = await files.answer(namespace.name, facts, question)
        decision = _decide(namespace, facts, actions.clock())
    subject, before = Meta("standby pods", namespace.name), namespace.standbys.backoffs
    after = {}
    for writes, calls in _calls(actions, decision).items():
        if backoff := await actions.try_calls(subject, writes, calls, before.get(writes), Applied()):
            after[writes] = backoff
    namespace.standbys.backoffs = after
    _publish_statuses(namespace, decision)
    is_wanted = namespace.standbys.expectations or decision.statuses
    calm_at = namespace.crowding.calm_at if is_wanted else None
    return earliest([*decision.wake_times, calm_at, *(backoff.retry_at for backoff in after.values())])


def _decide(namespace: ServedNamespace, facts: FileFacts, now: datetime) -> PoolDecision:
    """Decide, and retire the pods that are to go. Nothing here awaits, so no Task can claim one in between."""
    cache, standbys = namespace.cache, namespace.standbys
    unclaimed = list(standbys.unclaimed())
    observed = PoolSnapshot(
        namespace.name,
        standbys=tuple(standby for standby, is_free in unclaimed if is_free),
        expectations=tuple(standbys.expectations.values()),
        workers=tuple(one for one in cache.find(Kind.WORKER, KEEPS_STANDBY, "") if not one.metadata.deleting),
        grants=namespace.grants,
        builders={task.metadata.name: task for task in cache.find(Kind.TASK, BUILDING, "")},
        files=facts,
        gives_way=namespace.crowding.gives_way(now),
        version=cache.newest_version,
    )
    decision = standby_pool.decide(observed, now)
    decision.deletions += [standby for standby, is_free in unclaimed if not is_free]
    for standby in decision.deletions:
        standbys.retire(standby.name)
    return decision


def _calls(actions: Actions, decision: PoolDecision) -> dict[Writes, Calls]:
    """Return the calls in their order. Each owner's creations back off together."""
    calls: dict[Writes, Calls] = defaultdict(list)
    for standby in decision.deletions:
        calls[Writes(Verb.DELETE, Kind.JOB)].append((standby.name, partial(_remove, actions, standby)))
    for uid, body in decision.builders.items():
        create = partial(actions.create, Kind.TASK, body)
        calls[Writes(Verb.CREATE, Kind.JOB, uid)].append((body["metadata"]["name"], create))
    for launch in decision.launches:
        own = calls[Writes(Verb.CREATE, Kind.JOB, launch.owner.uid)]
        own += [(launch.launch.job, partial(_launch, actions, launch))] if len(own) < LAUNCHES_PER_RECONCILE else []
    return calls


async def _launch(actions: Actions, standby: StandbyLaunch) -> None:
    """Create a standby pod's objects. If a call fails, the next reconcile deletes what there is of them."""
    report = await actions.create(Kind.TASK_REPORT, manifests.report(standby))
    account = await actions.create(Kind.SERVICE_ACCOUNT, manifests.service_account(standby, report))
    for kind, body in identity.rights(standby.launch, account, is_standby=True):
        await actions.create(kind, body)
    await actions.create(Kind.JOB, manifests.job(standby, actions.settings))


async def _remove(actions: Actions, standby: Standby) -> None:
    for kind, part in ((Kind.JOB, standby.job), (Kind.TASK_REPORT, standby.report)):
        if part and not part.metadata.deleting:
            await actions.delete(Deletion(kind, part.metadata))


def _publish_statuses(namespace: ServedNamespace, decision: PoolDecision) -> None:
    """Keep the state of each Worker's pods for its next reconcile, and queue the Workers whose status is behind."""
    namespace.standbys.statuses = {}
    for uid, status in decision.statuses.items():
        backoff = namespace.standbys.backoffs.get(Writes(Verb.CREATE, Kind.JOB, uid))
        shown = status.but(message=backoff.refusal.message) if backoff and backoff.is_shown else status
        namespace.standbys.statuses[uid] = shown
        if (worker := namespace.cache.by_uid(Kind.WORKER, uid)) and worker.status.standby != shown:
            namespace.enqueue(Kind.WORKER, worker, STANDBY_STATUS_DELAY)
