"""Lists the routes, and wraps each one to identify the user, refuse cross-site requests and report errors."""

import functools
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CollectorRegistry

from reeve.client import errors
from reeve.kube.cluster import ApiError
from reeve.service import http
from reeve.service.errors import Refused, forbidden, not_found, too_many, unavailable
from reeve.service.fairness import RateLimit
from reeve.web import rendering, settings
from reeve.web.pages import controls, events, files, inbox, logs, run, runs, steps, templates, transcript, workers
from reeve.web.site import Site
from reeve.web.visit import StillLoading, Visit

Page = Callable[[Visit], Awaitable[web.StreamResponse]]

# Names go on into the paths of API requests, so the routes accept only what Kubernetes does.
NAME = "[a-z0-9][-.a-z0-9]{0,252}"
INSIDE = f"/ns/{{namespace:{NAME}}}"
RUN, TASK, TEMPLATE = (f"{INSIDE}/{kind}/{{name:{NAME}}}" for kind in ("runs", "tasks", "templates"))
STEP = f"{RUN}/steps/{{step:{NAME}}}"
CONTROL = f"{RUN}/controls/{{action:cancel|suspend|resume|rerun|signal}}"
DIGEST = "{digest:sha256:[0-9a-f]{64}}"


async def unknown(_: Visit) -> web.Response:
    raise not_found("there is no such page")


PAGES: tuple[tuple[str, str, Page], ...] = (
    ("GET", "/", runs.runs),
    ("GET", RUN, run.run),
    ("GET", CONTROL, controls.explain_control),
    ("POST", CONTROL, controls.control),
    ("GET", STEP, steps.step),
    ("GET", f"{STEP}/logs", logs.step_logs),
    ("GET", TASK, steps.task),
    ("GET", f"{TASK}/logs/{{attempt:[0-9]{{1,9}}}}", logs.attempt_log),
    ("GET", f"{TASK}/transcript", transcript.transcript),
    ("GET", "/inbox", inbox.inbox),
    ("GET", f"{TASK}/requests/{{request}}", inbox.request),
    ("POST", f"{TASK}/requests/{{request}}", inbox.decide),
    ("GET", "/templates", templates.templates),
    ("GET", TEMPLATE, templates.template),
    ("POST", TEMPLATE, templates.start),
    ("GET", "/workers", workers.workers),
    ("GET", "/audit", workers.findings),
    ("POST", f"{INSIDE}/files", files.upload),
    ("GET", f"{INSIDE}/files/{DIGEST}", files.download),
    ("GET", f"{INSIDE}/files/{DIGEST}/preview", files.preview),
    ("GET", f"{INSIDE}/directories/{DIGEST}", files.download_directory),
    ("GET", "/events", events.events),
    ("GET", "/{rest:.*}", unknown),
)
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, a browser may send "Origin: null" for the site's own requests.
    "Referrer-Policy": "same-origin",
}
STATUS_OF_ERROR: dict[type, HTTPStatus] = {
    errors.NotFound: HTTPStatus.NOT_FOUND,
    errors.FileMissing: HTTPStatus.NOT_FOUND,
    errors.NotPossible: HTTPStatus.CONFLICT,
    errors.NoFileService: HTTPStatus.CONFLICT,
    errors.InvalidArgument: HTTPStatus.BAD_REQUEST,
}


def _as_refusal(error: Exception) -> Refused:
    if isinstance(error, Refused):
        return error
    status, message = STATUS_OF_ERROR.get(type(error)), error.message if isinstance(error, ApiError) else str(error)
    # A 401 is about the server's own credentials, and must not look like the end of the user's session.
    if isinstance(error, ApiError | errors.RequestFailed) and error.code in (400, 403, 404, 409, 413, 422):
        status = HTTPStatus(error.code)
    return Refused(status, status.phrase.replace(" ", ""), message) if status else unavailable(message)


def _check_origin(site: Site, request: web.Request) -> None:
    if request.method != "GET" and request.headers.get("Origin") != (own := site.authenticator.origin(request)):
        raise forbidden(f"a change must come from a page of {own}; open the UI at that address")


def _open_handler(site: Site, handler: Handler) -> Handler:
    """Wrap a handler so that it checks the Origin, and reports errors as a page for a GET and otherwise as JSON."""

    @functools.wraps(handler)
    async def handle(request: web.Request) -> web.StreamResponse:
        try:
            _check_origin(site, request)
            return await handler(request)
        except (Refused, errors.ClientError, ApiError) as error:
            refusal = _as_refusal(error)
            if request.method != "GET":
                raise refusal from None
            text = rendering.render("problem", {"visit": None, "refusal": refusal})
            return web.Response(text=text, status=refusal.code, content_type="text/html")

    return handle


def _user_handler(site: Site, page: Page, of_user: RateLimit) -> Handler:
    async def handle(request: web.Request) -> web.StreamResponse:
        if isinstance(user := await site.authenticator.identify(request), web.Response):
            return user
        request[http.CALLER], visit = str(user), Visit(site, request, user)
        await of_user.take_turn(user.name)
        try:
            return await page(visit)
        except StillLoading:
            if request.method != "GET":
                raise unavailable("the namespace is still loading; try again in a moment") from None
            return await visit.page("loading", HTTPStatus.ACCEPTED)
        except (Refused, errors.ClientError, ApiError) as error:
            if request.method != "GET":
                raise
            refusal = _as_refusal(error)
            return await visit.page("problem", refusal.code, refusal=refusal)

    handle.__name__ = page.__name__  # it is the route's label in the metrics
    return _open_handler(site, handle)


def application(site: Site, registry: CollectorRegistry) -> web.Application:
    of_user = RateLimit(settings.USER_REQUESTS_A_SECOND, settings.USER_REQUEST_BURST, 5, "one user", too_many)
    open_routes = [
        web.route(one.method, one.path, _open_handler(site, one.handler)) for one in site.authenticator.routes()
    ]
    pages = [web.route(method, path, _user_handler(site, page, of_user)) for method, path, page in PAGES]
    of_address = RateLimit(settings.REQUESTS_A_SECOND, settings.REQUEST_BURST, refusal=too_many)
    made = http.application([*open_routes, *pages], http.RequestMetrics("reeve_web", registry), of_address)
    made.router.add_static("/static", Path(__file__).parent / "static", name="static")

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        caching = "no-cache" if request.path.startswith("/static/") else "no-store"
        for name, value in (HEADERS | {"Cache-Control": caching}).items():
            response.headers.setdefault(name, value)

    async def end_streams(_: web.Application) -> None:
        site.cache.changes.close()

    made.on_response_prepare.append(add_headers)
    made.on_shutdown.append(end_streams)
    return made
