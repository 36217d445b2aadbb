"""What follows an attempt: the end, a replacement, a retry or a fallback. Only this module changes the counters."""

from dataclasses import dataclass
from datetime import timedelta

from reeve.api.data import NULL, Payload, digest
from reeve.api.fields import parse_duration
from reeve.api.status import OBSTACLES, Reason
from reeve.api.task import Counters, Retry, Stage, TaskStatus
from reeve.api.text import quote
from reeve.engine.task.context import Context, Progression, candidates, with_attempt

PERMANENT_EXIT = 65
FREE_REPLACEMENTS = 5
DEFAULT_BACKOFF = "1s"
DEFAULT_MAX_BACKOFF = timedelta(minutes=5)


@dataclass(frozen=True)
class Outcome:
    reason: str | None = None
    message: str = ""
    output: Payload | None = None
    exit_code: int | None = None
    may_have_started: bool = True
    # The worker itself said that it failed, so it is taken to have had no effect.
    declined: bool = False


def after_attempt(context: Context, status: TaskStatus, outcome: Outcome) -> TaskStatus:
    ended = status.attempts[-1].but(
        finished_at=context.now,
        exit_code=outcome.exit_code,
        reason=outcome.reason or "Succeeded",
        message=outcome.message or None,
    )
    status = with_attempt(status, ended)
    if outcome.reason is None:
        return _done(status, None, None).but(output=None if outcome.output == NULL else outcome.output)
    if outcome.may_have_started and not outcome.declined:
        status = status.but(uncertain=True)
    if outcome.reason == Reason.CANCELLED:
        return cancelled(status)
    following = _try_again(context, status, outcome)
    if following.stage is not Stage.DONE and outcome.may_have_started and context.program(status).at_most_once:
        return failed(status, outcome.reason, f"{outcome.message} (not tried again: the Worker is atMostOnce)")
    return following


def _try_again(context: Context, status: TaskStatus, outcome: Outcome) -> TaskStatus:
    counters, retry = status.counters, context.spec.retry or Retry()
    if outcome.reason == Reason.DISRUPTED and counters.replacements < FREE_REPLACEMENTS:
        counters = counters.but(replacements=counters.replacements + 1)
        return status.but(stage=Stage.ADMIT, counters=counters, since=context.now)
    hopeless = outcome.reason in OBSTACLES or (outcome.declined and outcome.exit_code == PERMANENT_EXIT)
    if hopeless or counters.retries >= (retry.limit or 0):
        return fall_back(context, status, outcome.reason or "", outcome.message)
    return status.but(
        stage=Stage.BACKOFF,
        counters=counters.but(retries=counters.retries + 1),
        retry_at=context.now + _delay(retry, counters.retries, status.attempts[-1].job),
        reason=Reason.BACKOFF,
        message=f"waiting to retry ({counters.retries + 1} of {retry.limit}) after: {outcome.message}",
    )


def _delay(retry: Retry, retries: int, seed: str) -> timedelta:
    first = parse_duration(retry.backoff or DEFAULT_BACKOFF)
    longest = parse_duration(retry.max_backoff) if retry.max_backoff else max(first, DEFAULT_MAX_BACKOFF)
    doubled = min(first.total_seconds() * 2 ** min(retries, 40), longest.total_seconds())
    # Up to a quarter more, or less where that would pass the cap. From a digest, so that the decision stays pure.
    jitter = doubled * int(digest(seed)[:4], 16) / 0x10000 / 4
    seconds = doubled + jitter if doubled + jitter <= longest.total_seconds() else doubled - jitter
    return timedelta(milliseconds=round(seconds * 1000))


def back_off(context: Context, status: TaskStatus) -> Progression:
    if status.retry_at and context.now < status.retry_at:
        return Progression(status, status.retry_at)
    return Progression(status.but(stage=Stage.ADMIT, retry_at=None, since=context.now))


def fall_back(context: Context, status: TaskStatus, reason: str, message: str) -> TaskStatus:
    """The current program is used up. Its checkpoint and progress would mean nothing to the next."""
    workers, used = candidates(context.spec), status.counters.fallbacks
    if used + 1 == len(workers):
        return failed(status, reason, f"fallback {quote(workers[used] or '')}: {message}" if used else message)
    counters = Counters(fallbacks=used + 1)
    return status.but(stage=Stage.RESOLVE, counters=counters, since=context.now, checkpoint=None, progress=None)


def with_checkpoint(status: TaskStatus, checkpoint: Payload | None) -> TaskStatus:
    if checkpoint == status.checkpoint:
        return status
    return status.but(checkpoint=checkpoint, counters=status.counters.but(replacements=0))


def failed(status: TaskStatus, reason: str, message: str) -> TaskStatus:
    return _done(status, reason, message)


def cancelled(status: TaskStatus) -> TaskStatus:
    return _done(status, Reason.CANCELLED, "cancelled")


def _done(status: TaskStatus, reason: str | None, message: str | None) -> TaskStatus:
    return status.but(stage=Stage.DONE, reason=reason, message=message, since=None, retry_at=None)
