"""Passes files between the browser and the file service. A file's name and content are both hostile."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from urllib.parse import quote

from aiohttp import web

from reeve.api import files
from reeve.api.files import FileValue
from reeve.api.text import printable
from reeve.api.v1alpha1.file_ticket import Purpose
from reeve.client.errors import ClientError
from reeve.client.file_service import Download
from reeve.client.streaming import as_tar, verified
from reeve.service.errors import bad_request
from reeve.web import rights, settings
from reeve.web.views import values
from reeve.web.visit import Visit

log = logging.getLogger(__name__)


def _name(visit: Visit) -> str:
    if not files.is_file_name(name := visit.request.query.get("name")):
        raise bad_request(f'a file needs a name of 1 to {files.NAME_BYTES} bytes, with no "/"')
    return str(name)


def _saved_name(visit: Visit) -> str:
    """Return the file's name without the characters that could disguise it, or lead elsewhere on Windows."""
    return values.HIDDEN.sub("_", _name(visit)).translate(str.maketrans("\\\n\t", "___"))


@asynccontextmanager
async def _opened(visit: Visit) -> AsyncIterator[Download]:
    await visit.require(rights.DOWNLOAD)
    async with visit.site.transfers.hold(visit.namespace):
        service = await visit.site.files(visit.namespace, Purpose.READ)
        async with service.download(f"files/{visit.request.match_info['digest']}") as stream:
            yield stream


async def _attachment(
    visit: Visit, name: str, chunks: AsyncGenerator[bytes, None], size: int | None
) -> web.StreamResponse:
    """Send the chunks as a download. An `img` can still show one that has the name of an image."""
    response = web.StreamResponse(
        headers={
            "Content-Type": values.image_type(name) or "application/octet-stream",
            "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
            "Content-Security-Policy": "default-src 'none'; sandbox allow-downloads",
        }
    )
    response.content_length = size
    async with aclosing(chunks):
        chunk: bytes | None = await anext(chunks)
        try:
            await response.prepare(visit.request)
            while chunk is not None:
                await asyncio.wait_for(response.write(chunk), settings.STALLED_DOWNLOAD_SECONDS)
                chunk = await anext(chunks, None)
        except (ClientError, ConnectionError, TimeoutError) as error:
            # The status has been sent, so only a broken connection tells the browser that the file is not whole.
            log.info("a download was broken off: %s", printable(repr(error)))
            if visit.request.transport:
                visit.request.transport.abort()
    return response


async def download(visit: Visit) -> web.StreamResponse:
    async with _opened(visit) as stream:
        chunks = verified(stream.chunks, visit.request.match_info["digest"])
        return await _attachment(visit, _saved_name(visit), chunks, stream.size)


async def download_directory(visit: Visit) -> web.StreamResponse:
    async with _opened(visit) as stream:
        name, chunks = _saved_name(visit), verified(stream.chunks, visit.request.match_info["digest"])
        return await _attachment(visit, f"{name}.tar", as_tar(chunks, name), None)


async def preview(visit: Visit) -> web.Response:
    start = b""
    async with _opened(visit) as stream:
        async for chunk in stream.chunks:
            if len(start := start + chunk) > settings.PREVIEW_BYTES:
                break
    text = start[: settings.PREVIEW_BYTES].decode("utf-8-sig", errors="replace")
    return await visit.page("preview", name=_name(visit), text=text, is_cut=len(start) > settings.PREVIEW_BYTES)


async def upload(visit: Visit) -> web.Response:
    """Store the request's body as a file, and answer with the value that stands for it."""
    await visit.require(rights.UPLOAD)
    name, size = _name(visit), visit.request.content_length
    if size is None:
        raise bad_request("an upload needs a Content-Length")
    async with visit.site.transfers.hold(visit.namespace):
        service = await visit.site.files(visit.namespace, Purpose.WRITE)
        digest = await service.upload(visit.request.content.iter_any, size, once=True)
    return web.json_response(FileValue(digest, name, size).to_json())
