"""A failure of one object, with the reason and message that its status will show."""

from collections.abc import Iterator
from contextlib import contextmanager

from reeve.api.status import Reason


class Fault(Exception):
    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason, self.message = str(reason), message

    def __str__(self) -> str:
        return self.message


@contextmanager
def located(place: str, reason: Reason | None = None) -> Iterator[None]:
    """Puts the place before the message of a Fault raised inside, and may give it another reason."""
    try:
        yield
    except Fault as fault:
        raise Fault(reason or fault.reason, f"{place}: {fault.message}") from None
