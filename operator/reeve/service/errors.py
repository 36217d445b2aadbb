"""Defines the error with which a service answers a request that it will not or cannot serve."""

from http import HTTPStatus


class Refused(Exception):
    """Becomes the response `{"reason", "message"}`. Callers act on `reason`, and show `message` to people."""

    def __init__(self, code: HTTPStatus, reason: str, message: str) -> None:
        super().__init__(message)
        self.code, self.reason, self.message = code, reason, message


def bad_request(message: str) -> Refused:
    return Refused(HTTPStatus.BAD_REQUEST, "BadRequest", message)


def unauthenticated(message: str) -> Refused:
    return Refused(HTTPStatus.UNAUTHORIZED, "Unauthenticated", message)


def forbidden(message: str) -> Refused:
    return Refused(HTTPStatus.FORBIDDEN, "Forbidden", message)


def not_found(message: str) -> Refused:
    return Refused(HTTPStatus.NOT_FOUND, "NotFound", message)


def too_large(message: str) -> Refused:
    return Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "TooLarge", message)


def too_many(message: str) -> Refused:
    return Refused(HTTPStatus.TOO_MANY_REQUESTS, "TooManyRequests", message)


def unavailable(message: str) -> Refused:
    """Return the error that tells the caller to try again."""
    return Refused(HTTPStatus.SERVICE_UNAVAILABLE, "Unavailable", message)
