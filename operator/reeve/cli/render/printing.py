"""Formats data for a pipe or a terminal, escaping every character that could act on a terminal."""

import json
from typing import Any

import yaml

from reeve.api.text import as_json, printable


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        """Quote a string if kubectl would read it as another type, or if it needs escapes."""
        from reeve.lint.scalars import resolved

        style = (
            '"' if resolved(data) != data or not data.replace("\n", "").isprintable() else "|" if "\n" in data else None
        )
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def print_data(value: Any, form: str | None) -> None:
    """Print the value as YAML if `form` is "yaml", and otherwise as JSON."""
    if form == "yaml":
        is_plain = json.dumps(value, ensure_ascii=False).isprintable()
        text = yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=is_plain)
        print(text.removesuffix("...\n") if text.endswith("\n...\n") else text, end="")
    else:
        print(as_json(value))


def safe_line(line: str) -> str:
    """Return the line with control characters escaped. Tabs are kept, and a final carriage return is dropped."""
    return "\t".join(map(printable, line.removesuffix("\r").split("\t")))
