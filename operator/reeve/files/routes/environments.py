"""These routes store and serve Python environments. They have an area of their own, which no file value can name."""

from aiohttp import web

from reeve.api.environments import Build
from reeve.files import transfer
from reeve.files.blobs import Blobs
from reeve.files.call import DIGEST, Call, Route
from reeve.files.callers import Role
from reeve.service.errors import forbidden

AREA = "environments"


async def download(call: Call) -> web.StreamResponse:
    if (digest := call.request.match_info["digest"]) != call.caller.environment:
        raise forbidden(f"{digest} is not the Python environment of the attempt {call.caller.name}")
    return await transfer.send(call, lambda: Blobs(call.space, AREA).open(digest), digest)


async def upload(call: Call) -> web.StreamResponse:
    """Store the body under its own digest, so that not even a builder can replace another environment."""
    if not (call.caller.task and Build.of(call.caller.task)):
        raise forbidden("only the Task that Reeve creates for run.requirements may store a Python environment")
    copy = await transfer.receive(call, Blobs(call.space, AREA))
    return web.json_response({"digest": copy.digest, "size": copy.size})


ROUTES = (
    Route("GET", f"/{AREA}/{DIGEST}", download, (Role.ATTEMPT, Role.STANDBY)),
    Route("POST", f"/{AREA}", upload, (Role.ATTEMPT,)),
)
