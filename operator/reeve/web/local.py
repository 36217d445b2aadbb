"""Serves the UI on loopback for one user, with that user's own credentials.

Other users of the machine can reach the port, and so can any site that the browser has open. A random token keeps the
first out. The check of the Host header keeps out a site that has pointed its own name at 127.0.0.1.
"""

import asyncio
import secrets
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from http import HTTPStatus

from aiohttp import web
from prometheus_client import CollectorRegistry

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.client.approvals import User, current_user
from reeve.client.connection import Client
from reeve.client.errors import NotPossible
from reeve.service.errors import forbidden, unauthenticated
from reeve.service.namespaces import ServedNamespaces
from reeve.web.application import application
from reeve.web.cache import Cache
from reeve.web.rights import Right, Rights
from reeve.web.site import Site

HOST = "127.0.0.1"


class TokenAuthenticator:
    has_sessions = False

    def __init__(self, user: User, port: int) -> None:
        self._user, self._port, self._token = user, port, secrets.token_urlsafe(32)
        # Browsers do not keep cookies apart by port.
        self._cookie = f"reeve-ui-{port}"
        self._single_use: set[str] = set()

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self._port}/?token={self._token}"

    def single_use_url(self) -> str:
        """Return a URL that works once. Other users can read a browser's command line."""
        self._single_use.add(token := secrets.token_urlsafe(32))
        return f"http://{HOST}:{self._port}/?token={token}"

    def routes(self) -> Sequence[web.RouteDef]:
        return ()

    def origin(self, request: web.Request) -> str:
        return f"http://{request.host}"

    async def identify(self, request: web.Request) -> User | web.Response:
        # Any port will do, so that the UI works through a tunnel.
        if request.host.partition(":")[0] not in (HOST, "localhost"):
            raise forbidden(f"reeve ui answers only at {HOST} and localhost")
        given = request.query.get("token", "")
        if given in self._single_use or self._is_token(given):
            self._single_use.discard(given)
            location = request.rel_url.without_query_params("token")
            response = web.Response(status=HTTPStatus.SEE_OTHER, headers={"Location": f"/{str(location).lstrip('/')}"})
            response.set_cookie(self._cookie, self._token, httponly=True, samesite="Lax")
            return response
        if not self._is_token(request.cookies.get(self._cookie, "")):
            raise unauthenticated("open the address that reeve ui has printed, with its token")
        return self._user

    def _is_token(self, given: str) -> bool:
        return given.isascii() and secrets.compare_digest(given, self._token)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise NotPossible(f"cannot listen on port {port}: {error.strerror}; pass another --port, or none") from None


@asynccontextmanager
async def serve(
    client: Client, chosen: Sequence[str], own_namespace: str, port: int
) -> AsyncIterator[TokenAuthenticator]:
    """Serve while the context is open. Port 0 stands for any that is free.

    The UI shows the `chosen` namespaces. If there are none, it shows all that are enabled, or only `own_namespace` for
    a user who may not list namespaces.
    """
    user, rights, cache = await current_user(client), Rights(client), Cache(client.connection)
    following: asyncio.Task[None] | None = None
    with closing(_listen(port)) as listening:
        authenticator = TokenAuthenticator(user, listening.getsockname()[1])
        made = application(Site(client, cache, rights, authenticator), CollectorRegistry())
        runner = web.AppRunner(made, access_log=None, shutdown_timeout=1, auto_decompress=False)
        await runner.setup()
        try:
            if chosen or await rights.why_not(user, Right.to_list(Kind.NAMESPACE), ""):
                cache.serve_only(chosen or [own_namespace])
            else:
                enabled = ServedNamespaces(client.connection, client, names.ENABLED)
                enabled.observe(lambda found: cache.serve_only([metadata["name"] for metadata in found]))
                following = asyncio.create_task(enabled.watch.run())
                await enabled.is_listed.wait()
            await web.SockSite(runner, listening).start()
            yield authenticator
        finally:
            await runner.cleanup()
            cache.serve_only(())
            if following:
                following.cancel()
