"""Defines how a Workflow's decision asks for what the URLs of callback() are made of."""

from dataclasses import dataclass


class NeedsReceiver(Exception):
    """Asks the controller to look the receiver up and to draw a key, and then to call `decide` again."""


@dataclass(frozen=True)
class Receiver:
    # None if the receiver is not installed.
    address: str | None
    # True if the receiver serves the Workflow's namespace.
    is_enabled: bool
    # Random, and different in each answer.
    key: str
