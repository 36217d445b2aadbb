"""Async scenarios, alone or against a server on loopback."""

import asyncio
import subprocess

import aiohttp
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from reeve.kube.connection import Connection


def run(scenario):
    async def bounded():
        async with asyncio.timeout(60):
            return await scenario()

    return asyncio.run(bounded())


def against(answer, scenario):
    """Runs the scenario with a connection to a local server."""

    async def main():
        application = web.Application()
        application.router.add_route("*", "/{path:.*}", answer)
        async with Server(application, host="127.0.0.1") as server, aiohttp.ClientSession() as session:
            return await scenario(Connection(str(server.make_url("")), session))

    return run(main)


def new_certificate(folder):
    """Write ca.crt, a certificate for 127.0.0.1, and its key. Return both paths."""
    certificate, key = folder / "ca.crt", folder / "key"
    words = (
        "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=api -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(["openssl", *words.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    return certificate, key
