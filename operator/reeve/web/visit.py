"""Defines `Visit`, one request by a known user. Pages read the cache through it, and it checks the user's rights."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any, TypeVar

from aiohttp import web
from pydantic import BaseModel, ValidationError

from reeve.api.kubernetes.kinds import Kind
from reeve.api.text import quote
from reeve.client.approvals import ApprovalRequest, User
from reeve.service.errors import bad_request, forbidden, not_found
from reeve.web import changes, rendering, settings
from reeve.web.cache import KindCache, NamespaceCache, T
from reeve.web.rights import Right
from reeve.web.site import Site

C = TypeVar("C", bound=KindCache[Any])
B = TypeVar("B", bound=BaseModel)


class StillLoading(Exception):
    """The namespace's objects have not been listed yet."""


class Visit:
    def __init__(self, site: Site, request: web.Request, user: User) -> None:
        self.site, self.request, self.user, self.now = site, request, user, datetime.now(UTC)
        self.namespace, self.name = request.match_info.get("namespace", ""), request.match_info.get("name", "")
        # What the page shows, and so must hear of. It grows as the page reads.
        self.topics = {changes.REQUESTS}
        # Why the page may be incomplete or out of date.
        self.warnings: list[str] = []

    def query(self, key: str) -> str:
        return self.request.query.get(key, "").strip()

    async def why_not(self, right: Right, namespace: str | None = None) -> str | None:
        is_change = self.request.method == "POST"
        return await self.site.rights.why_not(self.user, right, namespace or self.namespace, afresh=is_change)

    async def may(self, right: Right, namespace: str | None = None) -> bool:
        return await self.why_not(right, namespace) is None

    async def require(self, right: Right) -> None:
        """Raise Refused unless the user has the right in the namespace of the path."""
        if refusal := await self.why_not(right):
            raise forbidden(refusal)

    async def readable_namespaces(self, kind: Kind) -> list[str]:
        served = sorted(self.site.cache.namespaces)
        allowed = await asyncio.gather(*(self.may(Right.to_list(kind), name) for name in served))
        return [name for name, is_allowed in zip(served, allowed, strict=True) if is_allowed]

    async def read(self, choose: Callable[[NamespaceCache], C]) -> C:
        """Return one kind's cache for the namespace of the path. Raise Refused or StillLoading."""
        if (namespace := self.site.cache.namespaces.get(self.namespace)) is None:
            # Someone without rights there gets the same answer whether or not the namespace is served.
            await self.require(Right.to_list(Kind.WORKFLOW))
            raise not_found(f"namespace {self.namespace} is not one of those that are shown here")
        cache = choose(namespace)
        await self.require(Right.to_list(cache.kind))
        if not await self._is_listed(cache):
            raise StillLoading
        return cache

    async def read_everywhere(self, kind: Kind, choose: Callable[[NamespaceCache], C]) -> list[C]:
        """Return the kind's cache for each namespace in which the user may list it."""
        served, readable = self.site.cache.namespaces, await self.readable_namespaces(kind)
        caches = [choose(served[name]) for name in readable if name in served]
        await asyncio.gather(*map(self._is_listed, caches))
        return caches

    async def named(self, choose: Callable[[NamespaceCache], KindCache[T]]) -> T:
        """Return the object that the path names. If there is none, the page appears when the object does."""
        cache = await self.read(choose)
        if (found := cache.by_name.get(self.name)) is None:
            self.topics.add(cache.kind.plural)
            what = f"{cache.kind.title} {quote(self.name)} in namespace {self.namespace}"
            raise not_found(f"there is no {what}; it may have been deleted")
        self.topics.add(found.metadata.root_uid)
        return found

    async def _is_listed(self, cache: KindCache[Any]) -> bool:
        cache.start()
        if not (cache.is_listed.is_set() or cache.error):
            with suppress(TimeoutError):
                await asyncio.wait_for(cache.is_listed.wait(), settings.LISTING_SECONDS)
        if cache.watch.is_failing:
            cause = cache.error.message if cache.error else "the API server does not answer"
            self.warnings.append(f"The {cache.watch.name} may be out of date: {cause}")
        elif not cache.is_listed.is_set():
            self.warnings.append(f"The {cache.watch.name} are still loading.")
        return cache.is_listed.is_set()

    async def open_requests(self) -> list[ApprovalRequest]:
        """Return the requests that the user may read, as far as they are known. This waits for no list."""
        served, readable = self.site.cache.namespaces, await self.readable_namespaces(Kind.TASK)
        return [request for name in readable if name in served for request in served[name].tasks.requests.values()]

    async def body(self, model: type[B]) -> B:
        try:
            return model.model_validate_json(await self.request.read())
        except ValidationError as error:
            first = error.errors()[0]
            raise bad_request(f"{'.'.join(map(str, first['loc'])) or 'the request'}: {first['msg']}") from None

    async def page(
        self, template: str, /, status: int = HTTPStatus.OK, topics: Sequence[str] = (), **context: Any
    ) -> web.Response:
        """Render a page, in a thread since some are large. It refreshes when one of the topics changes."""
        self.topics.update(topics)
        # An error page must not depend on the API server, which may be what has failed.
        requests = await self.open_requests() if status < HTTPStatus.INTERNAL_SERVER_ERROR else []
        context |= {"visit": self, "waiting": sum(not request.why_not(self.user) for request in requests)}
        text = await asyncio.to_thread(rendering.render, template, context)
        return web.Response(text=text, status=status, content_type="text/html")


def done(message: str, location: str | None = None) -> web.Response:
    """Return the answer to a change. The page shows the message, and goes to the location if there is one."""
    return web.json_response({"message": message, "location": location})
