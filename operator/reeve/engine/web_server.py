"""Defines how a Task's decision asks for the web server's address, from which a notifier's `url` is made."""

from collections.abc import Sequence

from reeve.api import grants
from reeve.api.data import Object


class NeedsWebAddress(Exception):
    """Asks the controller to look the address up, and then to call `decide` again."""


def address_of(known: str | None, granted: Sequence[Object]) -> str:
    """Return the address, or "" if the server is not installed or does not serve the namespace with these grants."""
    kind, name = grants.WEB_GRANT
    if not any(grants.allows(rule, *kind.value, name) for rule in granted):
        return ""
    if known is None:
        raise NeedsWebAddress
    return known
