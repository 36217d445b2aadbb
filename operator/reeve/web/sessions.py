"""Keeps a session in an encrypted cookie, so that any replica can serve any request and none stores anything."""

import base64
import hashlib
import json
import zlib
from typing import Any

from aiohttp import web
from cryptography.fernet import Fernet, InvalidToken

from reeve.service.errors import too_large

# Browsers drop a cookie of more than 4,096 bytes, its name included.
MOST_BYTES = 4000


class SealedCookie:
    """A cookie that holds JSON for `seconds`. Each `purpose` has its own key, so one cannot pass for another."""

    def __init__(self, purpose: str, secret: str, seconds: int, *, is_https: bool) -> None:
        key = hashlib.sha256(f"{purpose}:{secret}".encode()).digest()
        self._fernet, self._seconds, self._is_https = Fernet(base64.urlsafe_b64encode(key)), seconds, is_https
        # The prefix keeps a neighbouring host from setting the cookie.
        self._name = f"{'__Host-' * is_https}reeve-{purpose}"

    def read(self, request: web.Request, suffix: str = "") -> Any:
        """Return the cookie's value, or None if it is missing, forged or too old."""
        sealed = request.cookies.get(self._name + suffix, "").encode(errors="replace")
        try:
            return json.loads(zlib.decompress(self._fernet.decrypt(sealed, self._seconds)))
        except InvalidToken:
            return None

    def write(self, response: web.Response, value: Any, suffix: str = "") -> None:
        sealed = self._fernet.encrypt(zlib.compress(json.dumps(value).encode())).decode()
        if len(sealed) > MOST_BYTES:
            raise too_large("your groups do not fit in a cookie; an admin must have the provider send only Reeve's")
        response.set_cookie(
            self._name + suffix, sealed, max_age=self._seconds, secure=self._is_https, httponly=True, samesite="Lax"
        )

    def remove(self, response: web.Response, suffix: str = "") -> None:
        response.del_cookie(self._name + suffix, secure=self._is_https, httponly=True, samesite="Lax")
