"""Serves the stream of server-sent events that tells a page when to refresh. An event holds no data."""

import asyncio
import time
from collections import Counter
from contextlib import suppress

from aiohttp import web

from reeve.api.kubernetes.kinds import Kind
from reeve.kube.cluster import ApiError
from reeve.service.errors import too_many
from reeve.web import settings
from reeve.web.changes import Listener
from reeve.web.rights import Right
from reeve.web.visit import Visit

MOST_TOPICS = 8
LISTS = {kind.plural: kind for kind in (Kind.WORKFLOW, Kind.TEMPLATE, Kind.TRIGGER, Kind.WORKER)}

_open_streams = Counter[str]()


async def events(visit: Visit) -> web.StreamResponse:
    changes, user = visit.site.cache.changes, visit.user.name
    if _open_streams[user] >= settings.STREAMS_OF_A_USER:
        raise too_many(f"one user may have {settings.STREAMS_OF_A_USER} live pages open; close some")
    # The second header keeps nginx from holding events back.
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
    end = time.monotonic() + settings.STREAM_SECONDS
    _open_streams[user] += 1
    try:
        with (
            changes.listen(visit.query("on").split(",")[:MOST_TOPICS]) as listener,
            suppress(ConnectionError, ApiError),
        ):
            await response.prepare(visit.request)
            # The first event covers what has changed since the page was rendered.
            while not changes.is_closed and time.monotonic() < end:
                await response.write(b"retry: 1000\ndata: changed\n\n")
                await asyncio.sleep(settings.FASTEST_REFRESH_SECONDS)
                with suppress(TimeoutError):
                    await asyncio.wait_for(_readable_change(visit, listener), settings.SLOWEST_REFRESH_SECONDS)
    finally:
        _open_streams.subtract([user])
        if not _open_streams[user]:
            del _open_streams[user]
    return response


async def _readable_change(visit: Visit, listener: Listener) -> None:
    """Wait for a change that the user may know of. Even the time of one would say something about a namespace."""
    while not visit.site.cache.changes.is_closed:
        await listener.is_due.wait()
        for namespace, topic in listener.take():
            if await visit.may(Right.to_list(LISTS.get(topic, Kind.TASK)), namespace):
                return
