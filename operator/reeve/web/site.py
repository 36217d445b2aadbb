"""Defines what all requests to one running web UI share."""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Any, Protocol, TypeVar, cast

from aiohttp import web

from reeve.api.v1alpha1.file_ticket import Purpose
from reeve.client.approvals import User
from reeve.client.connection import Client
from reeve.client.file_service import FileService
from reeve.service.fairness import Slots
from reeve.service.recent import Recent
from reeve.web import settings
from reeve.web.cache import Cache
from reeve.web.rights import Rights

T = TypeVar("T")


class Authenticator(Protocol):
    """Says who has sent a request."""

    # True if people sign in and out. Otherwise there is one user, whose own credentials the client has.
    has_sessions: bool

    def routes(self) -> Sequence[web.RouteDef]:
        """Return the routes that need no user."""

    def origin(self, request: web.Request) -> str:
        """Return the origin from which the site's own pages send this request."""

    async def identify(self, request: web.Request) -> User | web.Response:
        """Return the user, or else a redirect on the way to becoming one. Raise Refused if there is neither."""


class Site:
    def __init__(self, client: Client, cache: Cache, rights: Rights, authenticator: Authenticator) -> None:
        self.client, self.cache, self.rights, self.authenticator = client, cache, rights, authenticator
        self.transfers = Slots(
            "transfers", settings.TRANSFERS, settings.TRANSFERS_OF_A_NAMESPACE, settings.TRANSFER_WAIT_SECONDS
        )
        self._recent: dict[float, Recent[Any]] = {}

    async def shared(self, key: Hashable, seconds: float, work: Callable[[], Awaitable[T]]) -> T:
        """Do the work once for all pages that ask within `seconds`. Check the user's right before calling this."""
        recent = self._recent.setdefault(seconds, Recent(seconds, most=256))
        return cast(T, await recent.get(key, work))

    async def files(self, namespace: str, purpose: Purpose) -> FileService:
        async def opened() -> FileService:
            await (service := FileService(self.client, namespace, purpose)).open()
            return service

        return await self.shared(("files", namespace, purpose), 3600, opened)
