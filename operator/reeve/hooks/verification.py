"""Checks that a delivery comes from whoever holds its Trigger's secret. Every comparison takes constant time.

Each scheme returns what identifies the event in a way that a third party cannot change, or None if nothing does.
"""

import base64
import hashlib
import hmac
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime

from reeve.api.v1alpha1.trigger import Scheme
from reeve.hooks.settings import TOLERANCE
from reeve.service.errors import unauthenticated


@dataclass(frozen=True)
class Message:
    # The names are in lower case.
    headers: Mapping[str, str]
    body: bytes
    received_at: datetime


def key_of(scheme: Scheme, secret: bytes) -> bytes:
    """Return the key that a Secret's value stands for, or raise ValueError. A file's last newline is not part of it."""
    key = secret.strip()
    if scheme == "StandardWebhooks":
        try:
            key = base64.b64decode(key.removeprefix(b"whsec_"), validate=True)
        except ValueError:
            raise ValueError("is not base64; store the whsec_… text that the sender shows") from None
    if not key:
        raise ValueError("is empty")
    return key


def _github(key: bytes, message: Message) -> str:
    expected = f"sha256={hmac.digest(key, message.body, 'sha256').hex()}"
    if not hmac.compare_digest(message.headers.get("x-hub-signature-256", "").encode(), expected.encode()):
        raise unauthenticated("X-Hub-Signature-256 is missing, or is not the signature of this body")
    # GitHub does not sign X-GitHub-Delivery.
    return hashlib.sha256(message.body).hexdigest()


def _standard_webhooks(key: bytes, message: Message) -> str:
    event, sent, signatures = (message.headers.get(f"webhook-{name}", "") for name in ("id", "timestamp", "signature"))
    expected = b"v1," + base64.b64encode(hmac.digest(key, f"{event}.{sent}.".encode() + message.body, "sha256"))
    # A sender that is changing its secret signs with both.
    if not (event and any(hmac.compare_digest(one, expected) for one in signatures.encode().split())):
        raise unauthenticated("webhook-signature has no v1 signature of this webhook-id, webhook-timestamp and body")
    is_number = sent.isdecimal() and len(sent) < 20
    if not is_number or abs(int(sent) - message.received_at.timestamp()) > TOLERANCE.total_seconds():
        raise unauthenticated(f"webhook-timestamp is more than {TOLERANCE.seconds // 60} minutes off; sign it again")
    return event


def _bearer(key: bytes, message: Message) -> None:
    scheme, _, token = message.headers.get("authorization", "").partition(" ")
    # Digests are compared, so that the time taken does not tell the token's length.
    is_right = hmac.compare_digest(hashlib.sha256(token.strip().encode()).digest(), hashlib.sha256(key).digest())
    if scheme.lower() != "bearer" or not is_right:
        raise unauthenticated("send the Trigger's secret in the header Authorization: Bearer …")


# Each raises Refused.
SCHEMES: dict[Scheme, Callable[[bytes, Message], str | None]] = {
    "GitHub": _github,
    "StandardWebhooks": _standard_webhooks,
    "Bearer": _bearer,
}
