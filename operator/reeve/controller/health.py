"""The probe endpoint. A standby is healthy; a leader is while its watches and its queue move."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web


@asynccontextmanager
async def serve_health(host: str | None, port: int, problems: Callable[[], list[str]]) -> AsyncIterator[None]:
    async def answer(_: web.Request) -> web.Response:
        found = problems()
        return web.Response(status=503 if found else 200, text="\n".join(found or ["ok"]) + "\n")

    application = web.Application()
    application.router.add_get("/healthz", answer)
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        if port:
            await web.TCPSite(runner, host, port).start()
        yield
    finally:
        await runner.cleanup()
