"""This module writes the attempt's TaskReport directly to the API server, so the operator need not be running."""

import json
import os
import socket
import ssl
import sys
import time
from contextlib import suppress
from functools import cache

from reeve_worker.errors import AttemptFailed, ReportError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, BinaryIO

ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
# These can be temporary: a right that was just granted, or an API server that has just started, causes them.
DENIED = (401, 403)
# These two stand for no response. A NetworkPolicy drops packets silently, so it shows as a connection that times out.
NO_RESPONSE, NO_CONNECTION = 0, -1
# These are always retried.
PASSING = (NO_RESPONSE, NO_CONNECTION, 408, 409, 429, *range(500, 600))


class Mailbox:
    """A client that patches the status of one TaskReport.

    It waits out an outage, with no limit but the attempt's own timeout. But if connections only time out, and it has
    never had one that shows the network to be open, it gives up and blames the NetworkPolicy.
    """

    # All of these are in seconds.
    connect_patience = 30.0
    blocked_patience = 120.0
    # Some network plugins let a new pod through until its policy is in place, so an earlier connection proves little.
    policy_delay = 15.0
    denied_patience = 60.0
    first_pause = 0.1
    longest_pause = 5.0
    rest_after_failure = 10.0
    watch_seconds = 20.0

    def __init__(self, url: str, account: str = ACCOUNT) -> None:
        self._host, _, self._path = url.removeprefix("https://").partition("/")
        address, _, port = self._host.rpartition(":")
        self._address: Any = address.strip("[]").encode()  # as text it would have the IDNA tables loaded
        self._port, self._account = int(port), account
        self._trust: ssl.SSLContext | None = None
        self._resting_until = 0.0
        self._began = self._working_since = time.monotonic()
        self._is_let_through = False

    def check_network(self) -> None:
        """Raise AttemptFailed if a connection times out, so that no work is done whose result could not be reported."""
        if self._trust:  # a standby pod has been using the connection up to now
            return
        try:
            self._connect(self.connect_patience).close()
        except TimeoutError:
            raise AttemptFailed(f"the work was not started, because {self._blocked()}") from None
        except OSError:
            pass  # an API server that is restarting refuses connections, and the report will wait for it

    def note_start(self) -> None:
        """Note that the work begins only now, after the pod has waited for it."""
        self._working_since = time.monotonic()

    def changes(self, deadline: float) -> "Iterator[tuple[str, Any]]":
        """Yield the report's watch events, each as its type and object, until `time.monotonic()` is at the deadline."""
        collection, name, _ = self._path.rsplit("/", 2)
        pause = self.first_pause
        while (left := deadline - time.monotonic()) > 0:
            # A short watch, because a connection that has died in silence would hold up the assignment.
            seconds = int(min(left + 1, self.watch_seconds))
            query = f"watch=true&fieldSelector=metadata.name%3D{name}&resourceVersion=0&timeoutSeconds={seconds}"
            request = self._request(f"GET /{collection}?{query}", b"")
            with (
                suppress(OSError, ValueError),
                self._connect(seconds + 5) as plain,
                self._send(plain, request) as lines,
            ):
                if lines.readline()[9:12] == b"200":
                    for event in (json.loads(line) for line in lines if line.startswith(b"{")):
                        if event["type"] != "ERROR":
                            pause = self.first_pause / 10
                            yield event["type"], event["object"]
            time.sleep(pause)
            pause = min(pause * 2, self.longest_pause)

    def send(self, change: dict[str, object], durable: bool) -> None:
        """Merge `change` into the report's status.

        A durable change is retried until it is stored, and raises ReportError if it is refused. Any other change is
        tried once, or dropped if such a try has failed recently.
        """
        body = json.dumps({"status": change}, ensure_ascii=False).encode()
        if durable:
            self._insist(body)
        elif time.monotonic() >= self._resting_until and self._patch(body, timeout=2)[0] != 200:
            self._resting_until = time.monotonic() + self.rest_after_failure

    def _insist(self, body: bytes) -> None:
        pause, denied_since, blocked_since = self.first_pause, None, time.monotonic()
        # Giving up throws the work away, so wait at least as long as it would take to do it again.
        patience = max(self.blocked_patience, blocked_since - self._working_since)
        while True:
            code, retry_after, detail = self._patch(body, timeout=30)
            if code == 200:
                return
            if code != NO_CONNECTION or self._is_let_through:
                blocked_since = time.monotonic()
            elif time.monotonic() - blocked_since >= patience:
                raise ReportError(self._blocked())
            denied_since = (denied_since or time.monotonic()) if code in DENIED else None
            if not (code in PASSING or (denied_since and time.monotonic() - denied_since < self.denied_patience)):
                raise ReportError(f"the API server refused the report ({code}): {detail}")
            if pause == self.first_pause * 8:
                print(f"reeve: cannot write the report yet, and will keep trying: {detail}", file=sys.stderr)
            time.sleep(max(pause, retry_after) * (1 + os.urandom(1)[0] / 1024))
            pause = min(pause * 2, self.longest_pause)

    def _blocked(self) -> str:
        namespace = self._path.partition("namespaces/")[2].partition("/")[0]
        return (
            f"the worker cannot reach the API server at {self._host} to write its report. Connections time out, as "
            "they do when the NetworkPolicy reeve-api-server does not allow that address. Apply the output of "
            f"`reeve enable {namespace} --add`, with `--api-server {self._host}` on EKS, `--cilium` on Cilium, and "
            "elsewhere --api-server for each address in the EndpointSlice default/kubernetes"
        )

    def _request(self, first_words: str, body: bytes) -> bytes:
        # Read every time, since the kubelet rotates it.
        with open(f"{self._account}/token", encoding="ascii") as file:
            token = file.read().strip()
        # HTTP/1.0 by hand: the answer is whole when the connection closes, and http.client takes as long to import as
        # the rest of a short worker's life.
        lines = (
            f"{first_words} HTTP/1.0",
            f"Host: {self._host}",
            f"Authorization: Bearer {token}",
            "Content-Type: application/merge-patch+json",
            f"Content-Length: {len(body)}",
        )
        return "\r\n".join(lines).encode() + b"\r\n\r\n" + body

    def _patch(self, body: bytes, timeout: float) -> tuple[int, float, str]:
        """Send one PATCH, and return its status code, Retry-After and error text."""
        request, plain = self._request(f"PATCH /{self._path}", body), None
        try:
            with self._connect(timeout) as plain, self._send(plain, request) as response:
                head, _, answer = response.read().partition(b"\r\n\r\n")
            code = int(head[9:12])
        except (OSError, ValueError) as error:
            is_dropped = plain is None and isinstance(error, TimeoutError)
            return NO_CONNECTION if is_dropped else NO_RESPONSE, 0, f"{self._host}: {error!r}"
        retry_after = head.lower().partition(b"\r\nretry-after:")[2].partition(b"\r\n")[0].strip()
        return code, int(retry_after) if retry_after.isdigit() else 0, answer[:500].decode(errors="replace")

    def _connect(self, timeout: float) -> socket.socket:
        plain = socket.create_connection((self._address, self._port), timeout)
        self._is_let_through = time.monotonic() - self._began >= self.policy_delay
        return plain

    def _send(self, plain: socket.socket, request: bytes) -> "BinaryIO":
        """Send the request, and return the response to read. Closing that closes the connection."""
        if self._trust is None:
            self._trust = ssl.create_default_context(cafile=f"{self._account}/ca.crt")
            self._trust.verify_flags &= ~ssl.VERIFY_X509_STRICT  # many clusters' authorities predate these rules
        with self._trust.wrap_socket(plain, server_hostname=self._address) as secure:
            secure.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            secure.sendall(request)
            return secure.makefile("rb")


@cache
def shared(url: str) -> Mailbox:
    """Return the process's one Mailbox for the URL, which keeps what a standby pod has prepared."""
    return Mailbox(url)
