"""This module defines the archive in which a directory is stored. Its SHA-256 is the directory's digest.

The digest is part of a step's identity, so these bytes must never change. The archive is MAGIC, then the entries, then
a header of kind END. An entry is a header (its kind, the length of its path, the length of its content), its path in
UTF-8, and its content: a file's bytes, or a link's target. The entries of a directory follow that directory, sorted by
the bytes of their names. There are no times and no owners, and the only permission is whether a file is executable.

A link's target is some `..` and then plain names, and it never climbs above the top. Nothing is written through a
link. Each link therefore climbs only through real directories, and no chain of links can lead outside.
"""

import os
import stat
import struct
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import BinaryIO, NamedTuple

from reeve_worker.errors import FileError
from reeve_worker.files.value import is_name

MAGIC = b"reeve directory 1\n"
HEADER = struct.Struct(">cHQ")
DIRECTORY, FILE, EXECUTABLE, LINK, END = b"d", b"f", b"x", b"l", b"."
CHUNK_BYTES = 2**20
# Both are well within what Linux allows, wherever the directory is unpacked.
PATH_BYTES, DEPTH = 2048, 100


class Entry(NamedTuple):
    kind: bytes
    path: str
    size: int = 0
    target: str = ""

    def head(self) -> bytes:
        """Return all of the entry's bytes that come before a file's content."""
        path, target = self.path.encode(), self.target.encode()
        return HEADER.pack(self.kind, len(path), self.size + len(target)) + path + target


def scan(top: str, inside: str = "") -> Iterator[Entry]:
    """Yield the directory's entries in the archive's order. Raise FileError for one that cannot be stored."""
    with os.scandir(os.path.join(top, inside)) as listing:
        found = sorted(listing, key=lambda item: os.fsencode(item.name))
    for item in found:
        path, about = inside + item.name, item.stat(follow_symlinks=False)
        if not is_name(item.name):
            raise FileError(f"the name of {item.path!r} is not UTF-8, or is too long; rename it", "InvalidOutput")
        if _is_too_long(path):
            limits = f"{DEPTH} levels or {PATH_BYTES} bytes"
            raise FileError(f"{item.path!r:.200} has a path of more than {limits}; flatten it", "InvalidOutput")
        if item.is_symlink():
            yield Entry(LINK, path, target=_portable_target(top, path))
        elif stat.S_ISDIR(about.st_mode):
            yield Entry(DIRECTORY, path)
            yield from scan(top, f"{path}/")
        elif stat.S_ISREG(about.st_mode):
            yield Entry(EXECUTABLE if about.st_mode & stat.S_IXUSR else FILE, path, about.st_size)
        else:
            raise FileError(f"{item.path!r} is not a file, a directory or a link; remove it", "InvalidOutput")


def _is_too_long(path: str) -> bool:
    return len(path.encode()) > PATH_BYTES or path.count("/") >= DEPTH


def _portable_target(top: str, path: str) -> str:
    """Return the link's target in the archive's form. Raise FileError if the link leaves the directory."""
    link = os.path.join(top, path)
    written = os.readlink(link)
    if _stays_inside(path, written):
        return written
    # A target such as ./a, a/../b or an absolute path may still end inside.
    target = os.path.relpath(os.path.realpath(link), os.path.realpath(os.path.dirname(link))).replace(os.sep, "/")
    if is_within(link, top) and _stays_inside(path, target):
        return target
    raise FileError(
        f"{link!r} is a link to {written!r}, which is outside the directory; copy that in instead", "InvalidOutput"
    )


def is_within(path: str, folder: str) -> bool:
    """True if the path, with all its links followed, is the folder or lies below it."""
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))


def _stays_inside(path: str, target: str) -> bool:
    parts = target.split("/")
    climbs = parts.count("..")
    is_plain = climbs <= path.count("/") and all(map(is_name, parts[climbs:]))
    return target == "." or (is_plain and len(target.encode()) <= PATH_BYTES)


def length_of(entries: list[Entry]) -> int:
    """Return the number of bytes that `pack` yields."""
    return len(MAGIC) + sum(len(entry.head()) + entry.size for entry in entries) + HEADER.size


def pack(top: str, entries: list[Entry]) -> Iterator[bytes]:
    """Yield the archive of the scanned directory, with small entries gathered into larger chunks."""
    gathered = bytearray(MAGIC)
    for entry in entries:
        gathered += entry.head()
        for chunk in read_exactly(os.path.join(top, entry.path), entry.size) if entry.size else ():
            gathered += chunk
            if len(gathered) >= CHUNK_BYTES:
                yield bytes(gathered)
                gathered.clear()
    yield bytes(gathered) + Entry(END, "").head()


def read_exactly(path: str, size: int) -> Iterator[bytes]:
    """Yield the file's content. Raise FileError if it no longer has the size that was announced."""
    with open(path, "rb", buffering=0) as file:
        while size and (chunk := file.read(min(size, CHUNK_BYTES))):
            size -= len(chunk)
            yield chunk
        if size or file.read(1):
            raise FileError(f"{path!r} changed while it was being stored; finish writing it first", "InvalidOutput")


def create(path: str, *, executable: bool = False) -> BinaryIO:
    """Open a new file for writing. This fails if anything is at the path, even a dangling link."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o777 if executable else 0o666))


class Reader:
    """Checks the bytes of an archive as they arrive, and trusts none of them. A subclass takes the entries."""

    def __init__(self) -> None:
        self._unread = memoryview(b"")
        self._reader = self._read_archive()
        self.is_complete = False

    def write(self, chunk: bytes) -> None:
        self._unread = memoryview(chunk)
        next(self._reader, None)
        if self._unread:
            raise _malformed("it goes on after its end")

    def close(self) -> None:
        self._reader.close()

    def open_entry(self, entry: Entry) -> AbstractContextManager[Callable[[memoryview], int] | None]:
        """Take an entry, and for a file give a function that writes its content. Raise FileExistsError for a repeat."""
        raise NotImplementedError

    # These generators pause whenever they have used up the bytes that have arrived.

    def _read_archive(self) -> Generator[None, None, None]:
        if (yield from self._take(len(MAGIC))) != MAGIC:
            raise _malformed("it does not start as one")
        directories = {""}
        while True:
            kind, path_bytes, size = HEADER.unpack((yield from self._take(HEADER.size)))
            if kind == END:
                self.is_complete = True
                return
            path = (yield from self._take(path_bytes)).decode(errors="surrogateescape")
            parent, _, name = path.rpartition("/")
            if parent not in directories or not is_name(name) or path.startswith("/") or _is_too_long(path):
                raise _malformed(f"the path {path!r:.200} leaves the directory, or is not valid here")
            yield from self._read_entry(kind, path, size)
            if kind == DIRECTORY:
                directories.add(path)

    def _read_entry(self, kind: bytes, path: str, size: int) -> Generator[None, None, None]:
        target = ""
        if kind == LINK and size <= PATH_BYTES:
            target = (yield from self._take(size)).decode(errors="surrogateescape")
            if not _stays_inside(path, target):
                raise _malformed(f"the link {path!r:.200} to {target!r:.200} leaves the directory")
        elif kind not in (DIRECTORY, FILE, EXECUTABLE):
            raise _malformed(f"{path!r:.200} is not a file, a directory or a link")
        size = size if kind in (FILE, EXECUTABLE) else 0
        try:
            with self.open_entry(Entry(kind, path, size, target)) as write:
                while write and size:
                    size -= write((yield from self._take_some(size)))
        except FileExistsError:
            raise _malformed(f"it has {path!r:.200} twice, or this disk does not tell it from a similar name") from None

    def _take_some(self, most: int) -> Generator[None, None, memoryview]:
        while not self._unread:
            yield
        taken, self._unread = self._unread[:most], self._unread[most:]
        return taken

    def _take(self, count: int) -> Generator[None, None, bytes]:
        taken = b""
        while len(taken) < count:
            taken += yield from self._take_some(count - len(taken))
        return taken


class Unpacker(Reader):
    """Creates a directory from its archive."""

    def __init__(self, top: str) -> None:
        super().__init__()
        os.mkdir(top)
        self._top = top

    @contextmanager
    def open_entry(self, entry: Entry) -> Iterator[Callable[[memoryview], int] | None]:
        place = os.path.join(self._top, entry.path)
        if entry.kind in (FILE, EXECUTABLE):
            with create(place, executable=entry.kind == EXECUTABLE) as file:
                yield file.write
            return
        if entry.kind == LINK:
            os.symlink(entry.target, place)
        else:
            os.mkdir(place)
        yield None


def _malformed(problem: str) -> FileError:
    return FileError(f"the directory's archive cannot be unpacked: {problem}", "InvalidInput")
