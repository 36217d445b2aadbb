"""Reads a request's body within the limits of size and time, and parses it as JSON."""

import asyncio
from http import HTTPStatus
from typing import Any

from aiohttp import web

from reeve.api.data import BadData, decode
from reeve.api.limits import size_text
from reeve.hooks.settings import BODY_BYTES, BODY_SECONDS
from reeve.service.errors import Refused, bad_request, too_large


async def read(request: web.Request) -> bytes:
    """Return the body, or raise Refused. One that announces too great a length is not read at all."""
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while max(len(body), request.content_length or 0) <= BODY_BYTES:
                if not (chunk := await request.content.readany()):
                    return bytes(body)
                body += chunk
    except TimeoutError:
        raise Refused(HTTPStatus.REQUEST_TIMEOUT, "Timeout", f"send the body within {BODY_SECONDS} s") from None
    except (ConnectionError, web.RequestPayloadError):
        raise bad_request("the body was cut short") from None
    raise too_large(f"the body is over the limit of {size_text(BODY_BYTES)}; send the data's address instead")


def parse(body: bytes) -> Any:
    """Return the value of a JSON body, or {} for an empty one. Raise Refused for any other."""
    try:
        return decode(body.decode(), "the body") if body else {}
    except (BadData, UnicodeDecodeError) as error:
        raise bad_request(f"{error}; the body must be JSON in UTF-8, not a form and not compressed") from None
