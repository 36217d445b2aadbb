"""Prints a list of Workflows as a table."""

from collections.abc import Sequence
from datetime import UTC, datetime

from reeve.api.data import Object
from reeve.api.text import age
from reeve.cli.render.tables import print_table


def print_workflows(workflows: Sequence[Object], *, with_namespace: bool, wide: bool) -> None:
    """Print a row for each Workflow, of which there must be at least one. `wide` adds usage and the message."""
    hidden = {"namespace": not with_namespace} | dict.fromkeys(("attempts", "tokens", "cost", "message"), not wide)
    rows = [{column: cell for column, cell in _cells(body).items() if not hidden.get(column)} for body in workflows]
    print_table(None, list(rows[0]), (list(row.values()) for row in rows))


def _cells(body: Object) -> dict[str, str]:
    meta, status = body["metadata"], body.get("status", {})
    return {
        "namespace": meta["namespace"],
        "name": meta["name"],
        **{field: status.get(field, "") for field in ("phase", "progress", "reason")},
        "age": age(datetime.now(UTC) - datetime.fromisoformat(meta["creationTimestamp"])),
        **{field: str(status.get("usage", {}).get(field, "")) for field in ("attempts", "tokens", "cost")},
        "message": status.get("message", ""),
    }
