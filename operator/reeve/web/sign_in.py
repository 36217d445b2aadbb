"""Signs people in with OpenID Connect. Authlib runs the code flow with PKCE, and verifies the ID token."""

import logging
import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from typing import Any

import httpx2
from aiohttp import web
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration
from authlib.integrations.base_client.async_app import AsyncOAuth2Mixin
from authlib.integrations.base_client.async_openid import AsyncOpenIDMixin
from authlib.integrations.httpx_client import AsyncOAuth2Client
from yarl import URL

from reeve.api.text import clip, printable
from reeve.api.web import SSO
from reeve.client.approvals import User
from reeve.service.errors import unauthenticated, unavailable
from reeve.web import rendering, settings
from reeve.web.sessions import SealedCookie
from reeve.web.visit import done

log = logging.getLogger(__name__)

CALLBACK = "/auth/callback"
SHORTEST_SESSION_KEY = 32
LONGEST_RETURN_PATH = 1000


@dataclass(frozen=True)
class Provider:
    """The OIDC provider, and how the server is registered with it. `url` is where people reach the server."""

    url: str
    issuer: str
    client_id: str
    scopes: str
    groups_claim: str


@dataclass(frozen=True)
class Secrets:
    client_secret: str = field(repr=False)
    session_key: str = field(repr=False)
    # The provider's CA, if the system does not trust it already.
    ca_file: Path | None = None

    @classmethod
    def read(cls, folder: Path) -> "Secrets":
        """Read the files of the mounted Secret. Raise ValueError if one is missing or unfit."""
        try:
            secret, key = ((folder / name).read_text("utf-8").strip() for name in ("client-secret", "session-key"))
        except (OSError, UnicodeError) as error:
            raise ValueError(f"{error}; the Secret needs the keys client-secret and session-key, as text") from None
        if len(key) < SHORTEST_SESSION_KEY:
            raise ValueError(f"session-key needs {SHORTEST_SESSION_KEY} characters or more; use openssl rand -hex 32")
        return cls(secret, key, ca_file if (ca_file := folder / "ca.crt").exists() else None)


class _RelyingParty(AsyncOAuth2Mixin[Any], AsyncOpenIDMixin, BaseApp[Any]):
    client_cls = AsyncOAuth2Client


def user_of(claims: Mapping[str, Any], groups_claim: str) -> User:
    """Return the user that an ID token stands for. Anyone could claim an address that is not verified."""
    # Some providers write this boolean as a string.
    is_verified = claims.get("email_verified") in (True, "true") and claims.get("email")
    groups = claims.get(groups_claim) or []
    listed = groups if isinstance(groups, list) else [groups]
    name = claims["email"] if is_verified else claims["sub"]
    return User(f"{SSO}{name}", tuple(SSO + group for group in listed if isinstance(group, str)))


@contextmanager
def _asking_the_provider() -> Iterator[None]:
    try:
        yield
    except AuthlibBaseError as error:
        raise unauthenticated(f"the sign-in failed: {clip(str(error), 300)}") from None
    except (httpx2.HTTPError, ValueError, RuntimeError) as error:
        log.warning("cannot use the OIDC provider: %s", printable(clip(repr(error))))
        raise unavailable("the sign-in provider cannot be reached; the web server's log says why") from None


def _redirect(location: str) -> web.Response:
    return web.Response(status=HTTPStatus.SEE_OTHER, headers={"Location": location})


class OidcAuthenticator:
    has_sessions = True

    def __init__(self, provider: Provider, secrets: Secrets) -> None:
        self._provider, self._origin = provider, str(URL(provider.url).origin())
        key, is_https = secrets.session_key, self._origin.startswith("https:")
        self._session = SealedCookie("session", key, settings.SESSION_SECONDS, is_https=is_https)
        self._attempt = SealedCookie("sign-in", key, settings.SIGN_IN_SECONDS, is_https=is_https)
        options: dict[str, Any] = {"scope": provider.scopes, "code_challenge_method": "S256", "timeout": 10}
        options |= {"verify": ssl.create_default_context(cafile=secrets.ca_file)} if secrets.ca_file else {}
        self._party = _RelyingParty(
            FrameworkIntegration("reeve"),
            client_id=provider.client_id,
            client_secret=secrets.client_secret,
            server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs=options,
        )

    def routes(self) -> Sequence[web.RouteDef]:
        return (
            web.get(CALLBACK, self.callback),
            web.post("/auth/sign-out", self.sign_out),
            web.get("/auth/signed-out", self.signed_out),
        )

    def origin(self, request: web.Request) -> str:
        return self._origin

    async def identify(self, request: web.Request) -> User | web.Response:
        if session := self._session.read(request):
            return User(session["name"], tuple(session["groups"]))
        # Only a page that the browser opens can follow a redirect to the provider. The script asks for */*.
        if request.method != "GET" or "text/html" not in request.headers.get("Accept", ""):
            raise unauthenticated("your session has ended; sign in again in another tab, and then try again here")
        with _asking_the_provider():
            attempt = await self._party.create_authorization_url(self._origin + CALLBACK)
        response = _redirect(attempt.pop("url"))
        path = request.raw_path if len(request.raw_path) <= LONGEST_RETURN_PATH else "/"
        # Each attempt has its own cookie, so that several links can be opened at once.
        self._attempt.write(response, attempt | {"path": path}, f"-{attempt['state']}")
        return response

    async def callback(self, request: web.Request) -> web.Response:
        state = request.query.get("state", "")
        attempt = self._attempt.read(request, f"-{state}")
        if not attempt or attempt["state"] != state:
            raise unauthenticated("this sign-in took too long, or was not begun in this browser; try again")
        if refusal := request.query.get("error"):
            raise unauthenticated(f"the provider refused: {clip(request.query.get('error_description', refusal), 300)}")
        with _asking_the_provider():
            token = await self._party.fetch_access_token(
                self._origin + CALLBACK, code=request.query.get("code", ""), code_verifier=attempt["code_verifier"]
            )
            claims = await self._party.parse_id_token(token, attempt["nonce"])
        if claims is None:
            raise unauthenticated("the provider sent no ID token; an admin must register Reeve for OpenID Connect")
        user = user_of(claims, self._provider.groups_claim)
        log.info("%s has signed in", user)
        response = _redirect(f"{self._origin}/{attempt['path'].lstrip('/')}")
        self._session.write(response, {"name": user.name, "groups": user.groups})
        self._attempt.remove(response, f"-{state}")
        return response

    async def sign_out(self, _: web.Request) -> web.Response:
        self._session.remove(response := done("", "/auth/signed-out"))
        return response

    async def signed_out(self, _: web.Request) -> web.Response:
        return web.Response(text=rendering.render("signed_out", {"visit": None}), content_type="text/html")
