"""Renders the templates. Every value is escaped as HTML, and characters that hide or reorder text are spelled out."""

import json
from datetime import UTC, datetime, timedelta
from typing import Any

import jinja2
from markupsafe import Markup

from reeve.api import files, limits
from reeve.api.data import value_of
from reeve.api.text import age
from reeve.web import paths
from reeve.web.views import values

UNITS = (("d", 86400), ("h", 3600), ("m", 60))


def visible(value: Any) -> Any:
    """Return what a template prints for a value. The escapes are JSON's, so that JSON stays valid."""
    if isinstance(value, Markup):
        return value
    text = "" if value is None else str(value).replace("\r\n", "\n")
    return values.HIDDEN.sub(lambda found: json.dumps(found[0])[1:-1], text)


def _duration(span: timedelta | float | None) -> str:
    if span is None:
        return ""
    seconds = max(span.total_seconds() if isinstance(span, timedelta) else span, 0)
    return f"{seconds:.1f}s" if seconds < 10 else age(timedelta(seconds=seconds))


def _relative(moment: datetime) -> str:
    ago = datetime.now(UTC) - moment
    unit, size = next((one for one in UNITS if abs(ago.total_seconds()) >= 1.5 * one[1]), ("s", 1))
    span = f"{round(abs(ago.total_seconds()) / size):,}{unit}"
    return f"in {span}" if ago < timedelta(seconds=-1) else "just now" if ago < timedelta(minutes=1) else f"{span} ago"


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("reeve.web"),
    autoescape=True,
    finalize=visible,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals |= {"paths": paths, "values": values, "files": files}
_templates.filters |= {"duration": _duration, "relative": _relative, "size": limits.size_text, "value": value_of}


def render(template: str, context: dict[str, Any]) -> str:
    return _templates.get_template(f"{template}.html").render(context)
