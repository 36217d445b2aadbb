"""Writes the attempt's TaskReport, straight to the API server: the operator need not be up."""

import http.client
import json
import os
import ssl
import sys
import time
from urllib.parse import urlsplit

from reeve_worker.errors import ReportError

ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
# A right that was granted a moment ago, or an API server that has just started, is refused for a short while.
DENIED = (401, 403)
PASSING = (0, 408, 409, 429, *range(500, 600))


class Mailbox:
    # Seconds. An outage is waited out until the attempt's own timeout stops it.
    denied_patience = 60.0
    first_pause = 0.1
    longest_pause = 5.0
    rest_after_failure = 10.0

    def __init__(self, url: str, account: str = ACCOUNT) -> None:
        self._url, self._account = urlsplit(url), account
        self._connection: http.client.HTTPSConnection | None = None
        self._resting_until = 0.0

    def send(self, change: dict[str, object], durable: bool) -> None:
        body = json.dumps({"status": change}, ensure_ascii=False).encode()
        if durable:
            self._insist(body)
        elif time.monotonic() >= self._resting_until and self._patch(body, timeout=2)[0] != 200:
            self._resting_until = time.monotonic() + self.rest_after_failure

    def _insist(self, body: bytes) -> None:
        pause, denied_since = self.first_pause, None
        while True:
            code, retry_after, detail = self._patch(body, timeout=30)
            if code == 200:
                return
            denied_since = (denied_since or time.monotonic()) if code in DENIED else None
            if not (code in PASSING or (denied_since and time.monotonic() - denied_since < self.denied_patience)):
                raise ReportError(f"the API server refused the report ({code}): {detail}")
            if pause == self.first_pause * 8:
                print(f"reeve: cannot write the report yet, and will keep trying: {detail}", file=sys.stderr)
            time.sleep(max(pause, retry_after) * (1 + os.urandom(1)[0] / 1024))
            pause = min(pause * 2, self.longest_pause)

    def _patch(self, body: bytes, timeout: float) -> tuple[int, float, str]:
        """The status code (0 for no answer), Retry-After, and what went wrong."""
        # Read every time, since the kubelet rotates it.
        with open(f"{self._account}/token", encoding="ascii") as file:
            token = file.read().strip()
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/merge-patch+json"}
        reused = self._connection is not None
        if self._connection is None:
            trust = ssl.create_default_context(cafile=f"{self._account}/ca.crt")
            trust.verify_flags &= ~ssl.VERIFY_X509_STRICT  # many clusters' authorities predate these rules
            self._connection = http.client.HTTPSConnection(self._url.netloc, context=trust)
        try:
            self._connection.timeout = timeout
            if self._connection.sock:
                self._connection.sock.settimeout(timeout)
            self._connection.request("PATCH", self._url.path, body, headers)
            response = self._connection.getresponse()
            answer = response.read()
        except (OSError, http.client.HTTPException) as error:
            self._connection.close()
            self._connection = None
            idle_closed = reused and not isinstance(error, TimeoutError)
            return self._patch(body, timeout) if idle_closed else (0, 0, f"{self._url.netloc}: {error!r}")
        retry_after = response.getheader("Retry-After", "")
        return (
            response.status,
            int(retry_after) if retry_after.isdecimal() else 0,
            answer[:500].decode(errors="replace"),
        )
