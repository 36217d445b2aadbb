import hashlib
import io
import tarfile

import pytest

from reeve.client.errors import FileMissing, NotPossible
from reeve.client.streaming import as_tar, verified
from reeve_worker.files import archive
from reeve_worker.files.archive import Entry
from tests.support.local_server import run


def through(convert, data, argument):
    async def chunks():
        for at in range(0, len(data), 7):
            yield data[at : at + 7]

    async def gathered():
        return b"".join([chunk async for chunk in convert(chunks(), argument)])

    return run(gathered)


def test_content_is_whole_only_if_it_matches_its_digest():
    digest = f"sha256:{hashlib.sha256(b'the content').hexdigest()}"
    assert through(verified, b"the content", digest) == b"the content"
    with pytest.raises(FileMissing):
        through(verified, b"the contest", digest)


def test_a_directory_becomes_a_tar_archive(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/é").write_bytes(b"x" * 600)
    (tmp_path / "bin/é").chmod(0o755)
    (tmp_path / "empty").touch()
    (tmp_path / "link").symlink_to("bin/é")
    packed = b"".join(archive.pack(str(tmp_path), list(archive.scan(str(tmp_path)))))
    with tarfile.open(fileobj=io.BytesIO(through(as_tar, packed, "out"))) as tar:
        assert tar.getnames() == ["out/bin", "out/bin/é", "out/empty", "out/link"]
        assert (tar.extractfile("out/link").read(), tar.getmember("out/bin/é").mode) == (b"x" * 600, 0o755)


@pytest.mark.parametrize(
    "entries",
    [
        [Entry(archive.FILE, "../up"), Entry(archive.END, "")],
        [Entry(archive.LINK, "out", target="../.."), Entry(archive.END, "")],
        [Entry(archive.LINK, "a", target="."), Entry(archive.DIRECTORY, "a"), Entry(archive.END, "")],
        [Entry(archive.FILE, "cut", size=5)],
    ],
)
def test_an_archive_that_leads_outside_or_is_cut_off_is_refused(entries):
    with pytest.raises(NotPossible):
        through(as_tar, archive.MAGIC + b"".join(entry.head() for entry in entries), "out")
