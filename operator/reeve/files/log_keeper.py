"""Copies each attempt's log into the store when its worker ends, in the namespaces that asked for that.

A pod that is deleted while it runs is gone the moment that its worker ends, so its log is followed from the deletion
on. Every replica copies every log that it does not find in the store, under the same keys.
"""

import asyncio
import logging
from collections.abc import Callable
from http import HTTPStatus

import aiohttp

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.schema.fields import time_text
from reeve.api.standby import is_unassigned
from reeve.api.text import clip, printable
from reeve.files import kept_logs, log_labels, metrics, settings
from reeve.files.space import Space, Spaces
from reeve.kube.cluster import ApiError, Cluster
from reeve.kube.connection import Connection
from reeve.kube.http_cluster import no_answer, refusal
from reeve.kube.watch import Watch
from reeve.service.errors import Refused
from reeve.service.fairness import Slots

log = logging.getLogger(__name__)

RETRY_SECONDS = (1, 5, 30, 120)
FOLLOW_SECONDS = 3600
CUT = b"[reeve: the start of this log was not kept]\n"


def _worker_state(pod: Object) -> Object:
    status = pod.get("status") or {}
    containers = (*(status.get("initContainerStatuses") or ()), *(status.get("containerStatuses") or ()))
    return next((one.get("state") or {} for one in containers if one["name"] == names.CONTAINER), {})


class EndedPods:
    """The Sink of one namespace's pods. It calls `on_end` once for each pod whose log is complete, or soon will be."""

    def __init__(self, on_end: Callable[[Meta, str, bool], None]) -> None:
        self._on_end = on_end
        self._reported: set[str] = set()
        self._listed: set[str] | None = None

    def listing(self) -> None:
        self._listed = set()

    def listed(self) -> None:
        self._reported &= self._listed or set()
        self._listed = None

    def put(self, body: Object) -> None:
        meta, state = Meta.parse(body), _worker_state(body)
        if self._listed is not None:
            self._listed.add(meta.uid)
        last = state.get("terminated") or (meta.deleting and state.get("running")) or {}
        if last.get("startedAt") and meta.uid not in self._reported and not is_unassigned(meta):
            self._reported.add(meta.uid)
            self._on_end(meta, last["startedAt"], "running" in state)

    def deleted(self, body: Object) -> None:
        self._reported.discard(body["metadata"]["uid"])


class LogKeeper:
    def __init__(self, connection: Connection, cluster: Cluster, spaces: Spaces, group: asyncio.TaskGroup) -> None:
        self._connection, self._cluster, self._spaces, self._group = connection, cluster, spaces, group
        # By the namespace's UID.
        self._watches: dict[str, asyncio.Task[None]] = {}
        self._namespaces: dict[str, Object] = {}
        # A followed log holds its slot until the worker stops, so it must not keep finished ones waiting.
        self._slots = {False: Slots("logs", 16, 8, None), True: Slots("logs", 32, 16, None)}

    def serve_only(self, namespaces: list[Object]) -> None:
        """Watch the pods of those Namespaces that have the label, and of no others."""
        self._namespaces = {one["uid"]: one for one in namespaces if one["labels"].get(names.KEEP_LOGS) == "true"}
        for uid in self._watches.keys() - self._namespaces.keys():
            self._watches.pop(uid).cancel()
        for uid in self._namespaces.keys() - self._watches.keys():
            self._watches[uid] = self._group.create_task(self._watch(uid, self._namespaces[uid]["name"]))

    async def _watch(self, uid: str, name: str) -> None:
        async with asyncio.TaskGroup() as copies:

            def on_end(pod: Meta, started_at: str, is_running: bool) -> None:
                copies.create_task(self._keep(self._spaces.of(self._namespaces[uid]), pod, started_at, is_running))

            await Watch(self._connection, Kind.POD, name, EndedPods(on_end), labels=names.TASK_UID).run()

    async def _keep(self, space: Space, pod: Meta, started_at: str, follow: bool) -> None:
        """Copy one log. Try again for a few minutes, unless the pod is gone or there is no room."""
        problem: Exception
        for pause in (*RETRY_SECONDS, None):
            try:
                async with self._slots[follow].hold(space.name):
                    return await self._copy(space, pod, started_at, follow)
            except Exception as error:  # whatever one pod causes, the other logs must still be kept
                problem = error
            is_final = isinstance(problem, ApiError | Refused) and problem.code in (
                HTTPStatus.NOT_FOUND,
                HTTPStatus.INSUFFICIENT_STORAGE,
            )
            if pause is None or is_final:
                break
            await asyncio.sleep(pause)
        metrics.LOGS.labels("Lost").inc()
        log.warning("the log of pod %s in %s was not kept: %s", pod.name, space.name, clip(printable(str(problem))))
        return None

    async def _copy(self, space: Space, pod: Meta, started_at: str, follow: bool) -> None:
        if await kept_logs.has_copied(space, pod):
            return
        # Both at once, because `retention` may be about to delete the Task and its pod.
        reading = asyncio.ensure_future(self._read(pod, follow))
        try:
            attempt, places = await log_labels.trace(self._cluster, pod)
        except BaseException:
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)
            raise
        content = await reading
        if attempt and attempt.standby and attempt.started_at:
            # Its container began before those of the steps that came first.
            started_at = time_text(attempt.started_at)
        if places:
            await kept_logs.write(space, places, pod, started_at, content)
            metrics.LOGS.labels("Kept").inc()

    async def _read(self, pod: Meta, follow: bool) -> bytes:
        """Return the end of the worker's log, up to the limit."""
        path, tail, was_cut = Kind.POD.path(pod.namespace, pod.name, "log"), bytearray(), False
        query = {"container": names.CONTAINER, "follow": str(follow).lower()}
        timeout = aiohttp.ClientTimeout(total=FOLLOW_SECONDS if follow else settings.SILENCE_SECONDS, sock_connect=5)
        try:
            async with self._connection.session.get(
                self._connection.server + path, params=query, timeout=timeout
            ) as response:
                if response.status != HTTPStatus.OK:
                    raise refusal(response, await response.read())
                async for chunk in response.content.iter_any():
                    tail += chunk
                    was_cut |= len(tail) > settings.LOG_BYTES
                    del tail[: -settings.LOG_BYTES]
        except (aiohttp.ClientError, TimeoutError) as error:
            if not (follow and tail):  # what has arrived of a deleted pod's log is all that there will be
                raise no_answer(f"GET {path}", error) from None
        return CUT + tail if was_cut else bytes(tail)
