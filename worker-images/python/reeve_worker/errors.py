"""What a worker may raise, and what the SDK raises."""


class PermanentError(Exception):
    """Fails the attempt with no retry: trying again could not help."""


class ValueRefused(PermanentError):
    """An output or a checkpoint that Reeve could not store."""

    def __init__(self, message: str, reason: str = "InvalidOutput") -> None:
        super().__init__(message)
        self.reason = reason


class ReportError(Exception):
    """The attempt's report could not be written."""


class AttemptFailed(Exception):
    """A failure that a shipped program has explained in full. `reason` replaces WorkerFailed."""

    def __init__(self, message: str, reason: str | None = None, *, permanent: bool = False) -> None:
        super().__init__(message)
        self.reason, self.permanent = reason, permanent
