"""The operator's client of the file service. It finds the service, and reads attempts' receipts but never a file.

A reconcile keeps its slot while it waits. So a call is short, and once one has gone unanswered, only one call at a time
tries again, after a pause. All others fail at once, and their Tasks wait without holding anything.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import datetime, timedelta
from http import HTTPStatus
from pathlib import Path

from pydantic import ValidationError

from reeve.api import files
from reeve.api.kubernetes.kinds import Kind
from reeve.engine.file_service import FileFacts, NeedsFileService
from reeve.kube.cluster import ApiError, Cluster

CALL_SECONDS = 3
PAUSE = timedelta(seconds=2)
ADDRESS_MAX_AGE = timedelta(seconds=10)
# An attempt may store 10,000 files, and its receipt names each at most twice.
RECEIPT_BYTES = 8 * 2**20
WHERE_TO_LOOK = f"see the pods of the Deployment {files.SERVICE}"

# Returns the status code and the body at a URL, or raises NoReceipt.
Get = Callable[[str], Awaitable[tuple[int, bytes]]]


class NoReceipt(Exception):
    """A receipt could not be read. The text goes into a status, so it stays the same while the cause does."""


def _token() -> str:
    """Read the token anew for each call, since the kubelet renews it. The file is in memory."""
    try:
        return Path(files.TOKEN_PATH).read_text()
    except OSError:
        raise NoReceipt(f"the operator has no token at {files.TOKEN_PATH}; run it in its pod") from None


async def get_with_token(url: str) -> tuple[int, bytes]:
    """Make one request with the operator's token for the file service, which is useless against the API server."""
    import aiohttp  # slow to import, and `reeve simulate` uses the rest of this module

    headers, body = {"Authorization": f"Bearer {_token()}"}, bytearray()
    try:
        timeout = aiohttp.ClientTimeout(total=CALL_SECONDS)
        async with aiohttp.request("GET", url, headers=headers, timeout=timeout, allow_redirects=False) as response:
            while len(body) <= RECEIPT_BYTES and (chunk := await response.content.readany()):
                body += chunk
            return response.status, bytes(body)
    except (aiohttp.ClientError, TimeoutError):
        raise NoReceipt(f"it does not answer; {WHERE_TO_LOOK}") from None


class FileService:
    """Answers the questions of all namespaces' decisions. `home` is the namespace of the operator and the service."""

    def __init__(self, cluster: Cluster, home: str, clock: Callable[[], datetime], get: Get = get_with_token) -> None:
        self._cluster, self.home, self._clock, self._get = cluster, home, clock, get
        self._address: tuple[str, datetime] | None = None
        # Why the last call failed, and until when no other is made.
        self._outage: tuple[str, datetime] | None = None

    def known(self) -> FileFacts:
        """Return what is known without a call, which spares most decisions from asking."""
        if self._address and self._clock() - self._address[1] < ADDRESS_MAX_AGE:
            return FileFacts(is_looked_up=True, address=self._address[0])
        return FileFacts()

    async def answer(self, namespace: str, facts: FileFacts, question: NeedsFileService) -> FileFacts:
        """Return the facts with the answer added. Raise ApiError if the API server cannot say where the service is."""
        if not facts.is_looked_up:
            facts = replace(facts, is_looked_up=True, address=await self._look_up())
        if question.job is None:
            return facts
        try:
            receipt = await self._receipt(facts.address, namespace, question.job)
        except NoReceipt as error:
            return replace(facts, receipt=None, error=str(error))
        return replace(facts, receipt=receipt, job=question.job, wanted=question.wanted)

    async def _look_up(self) -> str | None:
        try:
            service = await self._cluster.get(Kind.SERVICE, self.home, files.SERVICE)
        except ApiError as error:
            # An operator with the RBAC of an earlier release may not look, and serves everything but files.
            if error.code in (HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN):
                return None
            raise
        # Workers dial the IP address, so that they need no DNS.
        host = service["spec"]["clusterIP"]
        self._address = f"[{host}]:{files.PORT}" if ":" in host else f"{host}:{files.PORT}", self._clock()
        return self._address[0]

    async def _receipt(self, address: str | None, namespace: str, job: str) -> files.Receipt:
        if address is None:
            raise NoReceipt(f"it is not installed; an admin installs it with: {files.INSTALL_COMMAND}")
        if self._outage:
            cause, until = self._outage
            if self._clock() < until:
                raise NoReceipt(cause)
            self._outage = cause, self._clock() + timedelta(seconds=CALL_SECONDS) + PAUSE
        try:
            code, body = await self._get(f"http://{address}/v1/namespaces/{namespace}/attempts/{job}")
        except NoReceipt as error:
            self._outage = str(error), self._clock() + PAUSE
            raise
        self._outage = None
        if code != HTTPStatus.OK:
            raise NoReceipt(f"it answers with the status {code}; {WHERE_TO_LOOK}")
        try:
            return files.Receipt.model_validate_json(body)
        except ValidationError:
            raise NoReceipt(f"its answer is not a receipt; {WHERE_TO_LOOK}") from None
