"""Parses the values of --input, --file and --set."""

from collections.abc import Sequence
from typing import Any

from reeve.api.data import BadData, Object, checked, decode
from reeve.api.text import quote
from reeve.cli.exits import fail
from reeve.cli.files import read_value
from reeve.lint import sizes


def parse_inputs(written: Sequence[str] | None, files: Sequence[str] | None = None) -> list[Any]:
    """Return the value of each --input, which is KEY=TEXT, KEY:=JSON, JSON or @FILE.

    The values of any --file come last. Those files are read, and not uploaded.
    """
    try:
        values = [_parse_input(entry, "--input") for entry in written or ()]
    except BadData as error:
        fail(str(error))
    if not files:
        return values
    from reeve.cli.transfers import local_values

    return [*values, local_values(files)]


def parse_fields(written: Sequence[str] | None) -> Object:
    """Return the fields that each --set gives, in the same forms as --input."""
    try:
        values = [_parse_input(entry, "--set") for entry in written or ()]
    except BadData as error:
        fail(str(error))
    if not all(isinstance(value, dict) for value in values):
        fail("--set takes fields: write KEY=TEXT, KEY:=JSON, a JSON object or @FILE")
    return {key: item for value in values for key, item in value.items()}


def _parse_input(entry: str, option: str) -> Any:
    if entry.startswith("@"):
        return checked(read_value(entry[1:], sizes.OBJECT).body, entry[1:])
    if entry.lstrip().startswith(("{", "[")):
        return decode(entry, option)
    key, sign, text = entry.partition("=")
    if not (sign and key.rstrip(":")):
        fail(f"{option} {quote(entry)}: write KEY=TEXT, KEY:=JSON, a JSON object or @FILE")
    return {key[:-1]: decode(text, f"{option} {key[:-1]}")} if key.endswith(":") else checked({key: text}, option)
