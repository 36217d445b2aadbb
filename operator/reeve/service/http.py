"""Serves a service's routes. Every request is rate-limited, measured and logged, and every error is JSON."""

import logging
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CollectorRegistry, Counter, Histogram

from reeve.api.text import clip, printable
from reeve.kube.cluster import ApiError
from reeve.service.errors import Refused, unavailable
from reeve.service.fairness import RateLimit

log = logging.getLogger(__name__)

# A route puts who is asking here, for the log.
CALLER = web.RequestKey("caller", str)
IDLE_SECONDS = 120
TRY_AGAIN = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
# How long requests may go on after SIGTERM. aiohttp then waits as long again for those that it has cancelled.
SHUTDOWN_SECONDS = 10
SECONDS = (0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300, 1800)


class RequestMetrics:
    """The metrics of a service's requests, whose names start with `prefix`."""

    def __init__(self, prefix: str, registry: CollectorRegistry) -> None:
        self.count = Counter(f"{prefix}_requests", "Requests answered", ["route", "code"], registry=registry)
        self.seconds = Histogram(
            f"{prefix}_request_duration_seconds", "How long they took", ["route"], buckets=SECONDS, registry=registry
        )


def _as_refusal(error: Exception) -> Refused:
    if isinstance(error, Refused):
        return error
    if isinstance(error, web.HTTPError):
        return Refused(HTTPStatus(error.status), error.reason.title().replace(" ", ""), error.text or error.reason)
    if isinstance(error, ApiError):
        is_unbound = error.code == HTTPStatus.FORBIDDEN
        advice = "; apply the output of reeve enable again" if is_unbound else ""
        return unavailable(f"the service could not ask the API server: {error}{advice}")
    log.error("a request failed unexpectedly", exc_info=error)
    return Refused(HTTPStatus.INTERNAL_SERVER_ERROR, "InternalError", "the service failed; see its log")


def _error_response(refusal: Refused) -> web.Response:
    headers = {"Retry-After": "1"} if refusal.code in TRY_AGAIN else None
    body = {"reason": refusal.reason, "message": clip(printable(refusal.message))}
    return web.json_response(body, status=refusal.code, headers=headers)


def application(
    routes: Iterable[web.RouteDef],
    metrics: RequestMetrics,
    rate_limit: RateLimit,
    logged_path: Callable[[web.Request], str] = lambda request: request.path,
) -> web.Application:
    """Return the application for the routes. A route's label in the metrics is its handler's name."""

    @web.middleware
    async def around(request: web.Request, handler: Handler) -> web.StreamResponse:
        began, fields = time.monotonic(), dict[str, object]()
        try:
            await rate_limit.take_turn(request.remote or "")
            response = await handler(request)
        except Exception as error:
            refusal = _as_refusal(error)
            response, fields = _error_response(refusal), {"reason": refusal.reason, "why": clip(refusal.message)}
        route = "none" if request.match_info.http_exception else request.match_info.handler.__name__
        seconds = time.monotonic() - began
        metrics.count.labels(route, response.status).inc()
        metrics.seconds.labels(route).observe(seconds)
        fields |= {"code": response.status, "caller": request.get(CALLER), "seconds": round(seconds, 3)}
        log.info("%s %s", request.method, clip(printable(logged_path(request)), 300), extra={"fields": fields})
        return response

    async def forbid_sniffing(_: web.Request, response: web.StreamResponse) -> None:
        response.headers["X-Content-Type-Options"] = "nosniff"

    made = web.Application(middlewares=[around])
    made.on_response_prepare.append(forbid_sniffing)
    made.add_routes(routes)
    return made


@asynccontextmanager
async def serve(made: web.Application, host: str | None, port: int, read_buffer: int = 2**16) -> AsyncIterator[None]:
    """Serve while the context is open. On leaving it, requests get a short time to finish."""
    runner = web.AppRunner(
        made,
        access_log=None,
        shutdown_timeout=SHUTDOWN_SECONDS,
        keepalive_timeout=IDLE_SECONDS,
        read_bufsize=read_buffer,
        auto_decompress=False,  # a small request could unpack to any size
    )
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
        yield
    finally:
        await runner.cleanup()
