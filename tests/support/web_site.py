"""The web UI's real routes and cache, on a stand-in for the API server that serves a World's objects."""

import asyncio
import json
import re
from contextlib import asynccontextmanager
from html import unescape

import aiohttp
from aiohttp import web
from aiohttp.test_utils import TestClient as Browser
from aiohttp.test_utils import TestServer as Server
from prometheus_client import CollectorRegistry

from reeve.api.kubernetes.kinds import Kind
from reeve.client.approvals import User
from reeve.client.connection import Client
from reeve.kube.cluster import ApiError
from reeve.kube.connection import Connection
from reeve.web.application import application
from reeve.web.cache import Cache
from reeve.web.local import TokenAuthenticator
from reeve.web.rights import Rights
from reeve.web.site import Site

BY_PLURAL = {kind.plural: kind for kind in Kind}
DANA = User("dana", ())


class StandIn:
    """`refused` holds the rights that the user lacks, like "get pods/log". `watches` has the path of each watch."""

    def __init__(self, world, refused):
        self.api, self.refused, self.watches = world.api, refused, []

    async def answer(self, request):
        if request.path.endswith("accessreviews"):
            asked = (await request.json())["spec"]["resourceAttributes"]
            right = f"{asked['verb']} {asked['resource']}/{asked['subresource']}".rstrip("/")
            return web.json_response({"status": {"allowed": right not in self.refused}})
        plural, name, more = re.fullmatch(
            r".*?/(?:namespaces/[^/]+|v1\w*)/(?!namespaces/)(\w+)/?([^/]*)(.*)", request.path
        ).groups()
        try:
            return await self._objects(request, BY_PLURAL[plural], name, more)
        except ApiError as error:
            return web.json_response({"message": error.message}, status=error.code)

    async def _objects(self, request, kind, name, more):
        if more == "/log":
            return web.Response(text="a line\n")
        if request.method == "POST":
            body = await request.json()
            body["metadata"]["name"] = f"{body['metadata'].pop('generateName')}{self.api.version}"
            return web.json_response(self.api.create(kind, body))
        if request.method == "PATCH":
            return web.json_response(self.api.patch(kind, name, await request.json()))
        if name:
            return web.json_response(self.api.get(kind, name))
        if request.query.get("watch"):
            self.watches.append(request.path)
            await web.StreamResponse().prepare(request)
            await asyncio.Future()
        items = self.api.all(kind, request.query.get("labelSelector", ""))
        return web.json_response(kind.header() | {"metadata": {"resourceVersion": "1"}, "items": items})


@asynccontextmanager
async def site_of(world, refused=(), authenticator=None):
    """Give a browser for the site. With no authenticator, it has opened the address of `reeve ui` as DANA."""
    stand_in, api = StandIn(world, refused), web.Application()
    api.router.add_route("*", "/{path:.*}", stand_in.answer)
    async with Server(api, host="127.0.0.1") as server, aiohttp.ClientSession() as session:
        connection = Connection(str(server.make_url("")), session)
        client, cache, own = Client(connection), Cache(connection), TokenAuthenticator(DANA, 1)
        made = application(Site(client, cache, Rights(client), authenticator or own), CollectorRegistry())
        cache.serve_only(["default"])
        async with Browser(Server(made, host="127.0.0.1")) as browser:
            browser.stand_in, browser.cache, browser.authenticator = stand_in, cache, own
            if authenticator is None:
                await browser.get(own.url.removeprefix("http://127.0.0.1:1"))
            try:
                yield browser
            finally:
                cache.serve_only(())


async def post(browser, path, **body):
    response = await browser.post(path, data=json.dumps(body), headers={"Origin": str(browser.make_url("").origin())})
    return response.status, (await response.json())["message"]


async def text_of(browser, path):
    """Return the page's status, and its words without markup."""
    response = await browser.get(path)
    return response.status, " ".join(unescape(re.sub(r"<[^>]*>", "", await response.text())).split())


async def crawl(browser):
    """Open every page that can be reached from the list of runs, but no file. Return each one's status and markup."""
    found, waiting = {}, ["/"]
    while waiting:
        if (path := waiting.pop()) not in found and not re.search("^/static|/files/|/directories/|phase=", path):
            response = await browser.get(path)
            found[path] = response.status, await response.text()
            waiting += map(unescape, re.findall(r'<a [^>]*href="(/[^"#]*)', found[path][1]))
    return found
