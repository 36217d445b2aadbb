"""A file travels between steps as a small JSON value that names its content, which the file service holds.

    {"reeve.dev/file": "sha256:HEX", "name": "clean.csv", "size": 123}
    {"reeve.dev/directory": "sha256:HEX", "name": "out", "size": 123, "files": 2}

Any object with one of these two keys is a file value, and is refused if it is malformed. The operator, the service and
the client share this module, so that they agree on which files an object refers to.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from reeve.api.data import BadData, Object, Path, Payload
from reeve.api.names import GROUP
from reeve.api.schema.base import Model
from reeve.api.text import clip, path_text
from reeve.api.v1alpha1.task import Task

FILE_KEY = f"{GROUP}/file"
DIRECTORY_KEY = f"{GROUP}/directory"
DIGEST = re.compile(r"sha256:[0-9a-f]{64}")
NAME_BYTES = 255

# The name of the service's Deployment, Service and ServiceAccount, and the audience of the tokens that it accepts.
SERVICE = "reeve-files"
AUDIENCE = "reeve-files"
PORT = 8080
# The name under which the Role reeve-grants gives a namespace the service.
GRANT = "files"
# The pod label that the NetworkPolicy for the service selects.
LABEL = f"{GROUP}/files"
TOKEN_FOLDER = f"/var/run/secrets/{GROUP}/files"
TOKEN_PATH = f"{TOKEN_FOLDER}/token"
# Where a pod keeps its files, on the node's disk.
FOLDER = "/reeve-files"

# Without the flags that Reeve was installed with, such as --registry, this would also replace the operator's image.
INSTALL_COMMAND = "reeve manifests --files YOUR_INSTALL_FLAGS | kubectl apply --server-side -f -"

_MARKERS = tuple(f'"{key}":'.encode() for key in (FILE_KEY, DIRECTORY_KEY))


def enable_command(namespace: str) -> str:
    """Return the command with which an admin gives a namespace files."""
    return f"reeve enable {namespace} --add --files | kubectl apply --server-side --force-conflicts -f -"


@dataclass(frozen=True, slots=True)
class FileValue:
    """A file, or a directory if `files` is set. A directory's digest is that of its archive."""

    digest: str
    name: str
    size: int
    files: int | None = None

    @property
    def is_directory(self) -> bool:
        return self.files is not None

    def to_json(self) -> Object:
        if self.files is None:
            return {FILE_KEY: self.digest, "name": self.name, "size": self.size}
        return {DIRECTORY_KEY: self.digest, "name": self.name, "size": self.size, "files": self.files}

    @classmethod
    def parse(cls, value: Object, place: str = "the value") -> "FileValue":
        """Read a file value. Raise BadData, with a message that starts with `place`, if it is malformed."""
        if problem := _problem(value):
            raise BadData(f"{clip(place, 200)} is not a valid file value: {problem}; pass the value on unchanged")
        return cls(value.get(FILE_KEY) or value[DIRECTORY_KEY], value["name"], value["size"], value.get("files"))


def _problem(value: Object) -> str | None:
    key, counts = (FILE_KEY, ("size",)) if FILE_KEY in value else (DIRECTORY_KEY, ("size", "files"))
    if value.keys() != {key, "name", *counts}:
        return f"its keys must be exactly {', '.join((key, 'name', *counts))}"
    if not (isinstance(value[key], str) and DIGEST.fullmatch(value[key])):
        return f"{key} must be sha256: and 64 lower-case hex digits"
    if not is_file_name(value["name"]):
        return f'its name must have 1 to {NAME_BYTES} bytes, hold no "/" or NUL, and not be "." or ".."'
    wrong = (count for count in counts if type(value[count]) is not int or value[count] < 0)
    return next((f"{count} must be a whole number, 0 or more" for count in wrong), None)


def is_file_name(name: Any) -> bool:
    """True if this can name an entry of a directory, and so cannot lead out of that directory."""
    if not isinstance(name, str) or name in ("", ".", "..") or "/" in name or "\0" in name:
        return False
    return len(name.encode(errors="surrogatepass")) <= NAME_BYTES


def is_file_value(value: Any) -> bool:
    """True if the value is meant as a file or a directory, even if it is malformed."""
    return isinstance(value, dict) and (FILE_KEY in value or DIRECTORY_KEY in value)


def find(data: Any, root: str = "") -> list[tuple[Path, FileValue]]:
    """Return the file values in JSON data or a Payload, with their paths, in the order of canonical JSON.

    Raise BadData if one is malformed. The message gives its path, starting with `root`.
    """
    return [(path, FileValue.parse(value, path_text(root, path))) for path, value in _candidates(data)]


def digests_in(data: Any) -> set[str]:
    """Return the digests of the file values in JSON data or a Payload. A malformed value names no file."""
    return {FileValue.parse(value).digest for _, value in _candidates(data) if not _problem(value)}


def holds_file_value(data: Any) -> bool:
    """True if a file value, even a malformed one, is anywhere in the JSON data."""
    return any(_candidates(data))


def _candidates(data: Any, path: Path = ()) -> Iterator[tuple[Path, Object]]:
    if isinstance(data, Payload):
        # Most payloads hold no file, and need not be parsed.
        data = data.value if any(marker in data.raw for marker in _MARKERS) else None
    if is_file_value(data):
        yield path, data
    elif isinstance(data, dict | list):
        for key in sorted(data) if isinstance(data, dict) else range(len(data)):
            if isinstance(data[key], dict | list):
                yield from _candidates(data[key], (*path, key))


def replaced(data: Any, replacement: Callable[[FileValue], Any]) -> Any:
    """Return the JSON data with each file value replaced. A malformed value is left as it is."""
    if is_file_value(data):
        return data if _problem(data) else replacement(FileValue.parse(data))
    if isinstance(data, dict):
        return {key: replaced(item, replacement) for key, item in data.items()}
    return [replaced(item, replacement) for item in data] if isinstance(data, list) else data


def given_to(task: Task) -> set[str]:
    """Return the digests of the files that the Task's latest attempt is handed, and so may read and pass on."""
    status = task.status
    handed = (task.corrected_spec.input, status.checkpoint, status.revision and status.revision.previous_output)
    earlier = status.attempts[-1].checkpoint_files if status.attempts else None
    return {digest for payload in handed for digest in digests_in(payload)} | set(earlier or ())


def made_by(task: Task) -> set[FileValue]:
    """Return the files in the Task's output, without those that it only passed on from its input."""
    found = {FileValue.parse(value) for _, value in _candidates(task.status.output) if not _problem(value)}
    given = digests_in(task.spec.input) if found else ()
    return {value for value in found if value.digest not in given}


class Receipt(Model):
    """The service's record of what one attempt has stored."""

    stored: dict[str, int] = Field(default_factory=dict)
    """The size in bytes of each blob, by its digest."""
    outputs: dict[str, Any] | None = None
    """The values of `run.outputFiles` by name, once all of them are stored. The attempt wrote this; check it."""
