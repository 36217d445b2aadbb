"""Streams a stored file without saving it, and a stored directory as a tar archive."""

import hashlib
import tarfile
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import contextmanager

from reeve.client.errors import FileMissing, NotPossible
from reeve_worker.errors import FileError
from reeve_worker.files import archive

TAR_TYPES = {archive.DIRECTORY: tarfile.DIRTYPE, archive.LINK: tarfile.SYMTYPE}


async def verified(chunks: AsyncIterator[bytes], digest: str) -> AsyncGenerator[bytes, None]:
    """Pass the chunks on. Raise `FileMissing` in place of the last one, unless the content matches its digest."""
    hashed, held = hashlib.sha256(), b""
    async for chunk in chunks:
        if held:
            yield held
        hashed.update(held := chunk)
    if f"sha256:{hashed.hexdigest()}" != digest:
        raise FileMissing("the stored content does not match its digest; run the step that made it again")
    yield held


async def as_tar(chunks: AsyncIterator[bytes], name: str) -> AsyncGenerator[bytes, None]:
    """Turn a directory's archive into a tar archive of one directory with this name, or raise `NotPossible`."""
    converter = _TarConverter(name)
    try:
        async for chunk in chunks:
            converter.write(chunk)
            yield bytes(converter.converted)
            converter.converted.clear()
    except FileError as error:
        raise NotPossible(str(error)) from None
    if not converter.is_complete:
        raise NotPossible("the directory's archive ends too soon; run the step that made it again")
    yield bytes(2 * tarfile.BLOCKSIZE)


class _TarConverter(archive.Reader):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._name, self._seen, self.converted = name, set[bytes](), bytearray()

    @contextmanager
    def open_entry(self, entry: archive.Entry) -> Iterator[Callable[[memoryview], int]]:
        # A link and a directory of one name would let tar write through the link. A hash is shorter than a path.
        if (key := hashlib.sha256(entry.path.encode()).digest()) in self._seen:
            raise FileExistsError
        self._seen.add(key)
        header = tarfile.TarInfo(f"{self._name}/{entry.path}")
        header.type, header.linkname = TAR_TYPES.get(entry.kind, tarfile.REGTYPE), entry.target
        header.size, header.mtime = entry.size, int(time.time())
        header.mode = 0o644 if entry.kind == archive.FILE else 0o755
        self.converted += header.tobuf(encoding="utf-8")
        yield self._write
        self.converted += bytes(-entry.size % tarfile.BLOCKSIZE)

    def _write(self, content: memoryview) -> int:
        self.converted += content
        return len(content)
