"""Decides how a workflow's JSON and files are shown. The templates call these functions."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from reeve.api import files
from reeve.api.data import BadData, Payload
from reeve.api.files import FileValue
from reeve.api.text import path_text
from reeve.web.settings import IMAGE_BYTES

# Control characters but the tab and the line feed, and characters that are invisible or reorder text.
_ALWAYS_HIDDEN = (
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200e\u200f"
    r"\u2028-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0d\ufeff\uffa0\ufff0-\ufffb"
    r"\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Persian and emoji need joiners and selectors, but never several in a row, or after a Latin letter or a space.
_JOINER = r"[\u200c\u200d\ufe0e\ufe0f]"
HIDDEN = re.compile(rf"{_ALWAYS_HIDDEN}|{_JOINER}{{3,}}|(?<=[A-Za-z\s]){_JOINER}+")
# SVG can hold a script, so it is shown as text.
IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
TEXT_SUFFIXES = ".csv .tsv .txt .log .md .json .jsonl .yaml .yml .toml .xml .html .svg .sql .py .sh .diff .patch"
MOST_FIELDS, MOST_FILES = 100, 100


def pretty(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def has_fields(value: Any) -> bool:
    """True if the value is an object that reads well as a list of its fields."""
    return isinstance(value, dict) and 0 < len(value) <= MOST_FIELDS and not files.is_file_value(value)


def files_in(value: Any) -> list[tuple[str, FileValue]]:
    """Return the files in the value, each with its place."""
    with suppress(BadData):
        return [(path_text("", path), found) for path, found in files.find(value)]
    return []


def is_file(value: Any) -> bool:
    return files.is_file_value(value) and bool(files_in(value))


def image_type(name: str) -> str | None:
    return IMAGE_TYPES.get(PurePosixPath(name).suffix.lower())


def preview_of(value: FileValue) -> str | None:
    """Return "image" or "text" if the file can be previewed as one. Its name alone decides."""
    if value.is_directory:
        return None
    if image_type(value.name):
        return "image" if value.size <= IMAGE_BYTES else None
    return "text" if PurePosixPath(value.name).suffix.lower() in TEXT_SUFFIXES.split() else None


def fingerprint(data: Payload) -> str:
    """Return a short name for the data, which a link can hold."""
    return hashlib.sha256(data.raw).hexdigest()[:16]
