"""Finds out who is asking: a running attempt, a standby pod, the operator, or a person with a ticket."""

import hmac
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from enum import Enum
from http import HTTPStatus

from aiohttp import web

from reeve.api import files
from reeve.api.data import Object
from reeve.api.environments import used_by
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.schema.fields import DNS_SUBDOMAIN
from reeve.api.standby import is_unassigned
from reeve.api.v1alpha1.file_ticket import DEFAULT_SECONDS, TICKET_HEADER, FileTicket, Purpose, secret_hash
from reeve.api.v1alpha1.task import Task
from reeve.install.shipped import ACCOUNT
from reeve.kube.cluster import ApiError, Cluster
from reeve.service.errors import forbidden
from reeve.service.recent import Recent
from reeve.service.tokens import Account, TokenReviewer

# For this long, one reading of a pod and its Task, or of a ticket, serves all of a caller's requests.
REMEMBER_SECONDS = 1.0


class Role(Enum):
    """A kind of caller. The value names it in messages."""

    ATTEMPT = "an attempt"
    STANDBY = "a standby pod"
    OPERATOR = "the operator"
    READER = "a ticket to read"
    WRITER = "a ticket to write"
    LOG_READER = "a ticket for logs"


ROLES = {Purpose.READ: Role.READER, Purpose.WRITE: Role.WRITER, Purpose.LOGS: Role.LOG_READER}


@dataclass(frozen=True)
class Caller:
    role: Role
    # The name of the attempt's Job, the ticket or the operator's account.
    name: str
    # These are set only for an attempt: its Task, and the digests of the files that it was given.
    task: Task | None = None
    given: set[str] = field(default_factory=set)
    # The digest of the Python environment that an attempt or a standby pod may download.
    environment: str | None = None


async def get_or_none(cluster: Cluster, kind: Kind, namespace: str, name: str, uid: str | None = None) -> Object | None:
    """Return the object, or None if it is gone. With `uid`, a later object of the same name counts as gone."""
    try:
        body = await cluster.get(kind, namespace, name)
    except ApiError as error:
        if error.code == HTTPStatus.NOT_FOUND:
            return None
        raise
    return body if uid in (None, body["metadata"]["uid"]) else None


async def owner_of(cluster: Cluster, kind: Kind, child: Meta) -> Object | None:
    """Return the object's controller, or None if it has none of this kind."""
    if child.owner_uid is None:
        return None
    return await get_or_none(cluster, kind, child.namespace, child.owner_name, child.owner_uid)


def has_expired(ticket: FileTicket, now: datetime) -> bool:
    if ticket.problem or ticket.metadata.created_at is None:
        return True
    return now >= ticket.metadata.created_at + timedelta(seconds=ticket.spec.expiration_seconds or DEFAULT_SECONDS)


def _has_ended(pod: Object) -> bool:
    """True if none of the pod's containers will run again. A pod that is being deleted may still save a checkpoint."""
    status = pod.get("status") or {}
    states = [container.get("state") or {} for container in status.get("containerStatuses") or ()]
    return status.get("phase") in ("Succeeded", "Failed") or bool(states and all("terminated" in one for one in states))


class Callers:
    def __init__(self, cluster: Cluster, home: str) -> None:
        self._cluster, self._home = cluster, home
        self._tokens = TokenReviewer(cluster, files.AUDIENCE)
        self._recent = Recent[Caller](REMEMBER_SECONDS)

    async def identify(self, request: web.Request, namespace: Object) -> Caller:
        """Return who made this request to the Namespace with this metadata. Raise Refused for anyone else."""
        name, uid = namespace["name"], namespace["uid"]
        if shown := request.headers.get(TICKET_HEADER):
            return await self._recent.get((uid, secret_hash(shown)), lambda: self._ticket_holder(name, shown))
        if "Authorization" not in request.headers:
            # Not 401: through the API server's proxy, that would look as if the kubeconfig had expired.
            raise forbidden(f"show a ticket in the header {TICKET_HEADER}, or an attempt's token")
        account = await self._tokens.account(request.headers["Authorization"])
        if (account.namespace, account.name) == (self._home, ACCOUNT):
            return Caller(Role.OPERATOR, account.name)
        if account.namespace != name:
            raise forbidden(f"a pod in namespace {account.namespace} cannot use the files of namespace {name}")
        caller = await self._recent.get((uid, account), lambda: self._attempt(account))
        if caller.role is Role.STANDBY:  # it may be an attempt by its next request
            self._recent.forget((uid, account))
        return caller

    async def _ticket_holder(self, namespace: str, shown: str) -> Caller:
        name, _, secret = shown.partition(":")
        is_name = len(name) <= 253 and re.fullmatch(DNS_SUBDOMAIN, name)
        body = await get_or_none(self._cluster, Kind.FILE_TICKET, namespace, name) if is_name else None
        ticket = FileTicket.parse(body) if body else None
        if (
            ticket is None
            or has_expired(ticket, datetime.now(UTC))
            or not hmac.compare_digest(ticket.spec.secret_hash, secret_hash(secret))
        ):
            raise forbidden(f"the ticket has expired, or is not one of namespace {namespace}; create a new one")
        return Caller(ROLES[ticket.spec.purpose], name)

    async def _attempt(self, account: Account) -> Caller:
        """Follow the token's pod to its Task. A token can outlive its attempt, so both must show that it still runs."""
        cluster, namespace = self._cluster, account.namespace
        pod = await get_or_none(cluster, Kind.POD, namespace, account.pod, account.pod_uid) if account.pod else None
        job = pod and await owner_of(cluster, Kind.JOB, Meta.parse(pod))
        holder = job
        if job and is_unassigned(Meta.parse(job)):  # a Task takes over a standby pod's report before its Job
            holder = await get_or_none(cluster, Kind.TASK_REPORT, namespace, job["metadata"]["name"])
        if pod and job and holder and is_unassigned(Meta.parse(holder)) and not _has_ended(pod):
            variables = {
                one["name"]: one.get("value") for one in job["spec"]["template"]["spec"]["containers"][0]["env"]
            }
            return Caller(Role.STANDBY, job["metadata"]["name"], environment=variables.get("REEVE_ENVIRONMENT"))
        body = holder and await owner_of(cluster, Kind.TASK, Meta.parse(holder))
        if not (pod and job and body):
            raise forbidden("the token does not belong to the pod of an attempt that is running")
        task, name = Task.parse(body), job["metadata"]["name"]
        latest = task.status.attempts[-1] if task.status.attempts else None
        is_latest = latest and latest.job == name and latest.job_uid in (None, job["metadata"]["uid"])
        if not (latest and is_latest) or latest.finished_at or _has_ended(pod):
            raise forbidden(f"the attempt {name} has ended, and can use no file any more")
        installed, given = used_by(task), set() if task.problem else files.given_to(task)
        return Caller(Role.ATTEMPT, name, task, given, installed.digest if installed else None)
