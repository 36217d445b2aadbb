"""Follows one namespace's Triggers: it finds their keys, keeps their status current, and sweeps their Deliveries."""

import asyncio
import base64
import contextlib
import logging
from datetime import UTC, datetime
from http import HTTPStatus

from reeve.api import hooks
from reeve.api.data import Object
from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.text import clip, printable, quote
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.trigger import DEFAULT_SECRET_KEY, Trigger, TriggerStatus
from reeve.engine import trigger as expressions
from reeve.engine.conditions import with_validity
from reeve.expressions.evaluator import Evaluator
from reeve.hooks import deliveries, settings, verification
from reeve.kube.cluster import ApiError, Cluster
from reeve.service.recent import Recent

log = logging.getLogger(__name__)
ROUTE = "/webhooks/{namespace}/{trigger}"


class Triggers:
    """Holds the namespace's Triggers by name. It is the Sink of their watch."""

    def __init__(self, cluster: Cluster, namespace: str, evaluator: Evaluator, address: str) -> None:
        self.cluster, self.namespace, self.evaluator, self._address = cluster, namespace, evaluator, address
        self.all: dict[str, Trigger] = {}
        self.is_listed = False
        self._unconfirmed: set[str] = set()
        # Errors are held too, so that callers who have proved nothing cannot add to the API server's load.
        self._secrets = Recent[Object | ApiError](settings.SECRET_SECONDS)
        self._changed = asyncio.Event()

    def listing(self) -> None:
        self._unconfirmed = set(self.all)

    def listed(self) -> None:
        for name in self._unconfirmed:
            del self.all[name]
        self._unconfirmed, self.is_listed = set(), True

    def put(self, body: Object) -> None:
        trigger = Trigger.parse(body)
        self._unconfirmed.discard(trigger.metadata.name)
        self.all[trigger.metadata.name] = trigger
        if trigger.status.observed_generation != trigger.metadata.generation:
            self._changed.set()

    def deleted(self, body: Object) -> None:
        self.all.pop(body["metadata"]["name"], None)

    async def key_of(self, trigger: Trigger) -> bytes:
        """Return the key with which to verify a delivery. Raise Fault if the Trigger is not usable, or ApiError."""
        if trigger.problem:
            raise Fault(Reason.INVALID_SPEC, trigger.problem)
        name, key = trigger.spec.secret.name, trigger.spec.secret.key or DEFAULT_SECRET_KEY
        secret = await self._secrets.get(name, lambda: self._read_secret(name))
        if isinstance(secret, ApiError):
            raise self._explained(secret, "Secret", name, Reason.SECRET_UNUSABLE)
        if key not in secret:
            raise Fault(Reason.SECRET_UNUSABLE, f"Secret {name} has no key {quote(key)}; add it, or set secret.key")
        try:
            return verification.key_of(trigger.spec.verify, base64.b64decode(secret[key]))
        except ValueError as error:
            raise Fault(Reason.SECRET_UNUSABLE, f"the key {quote(key)} of Secret {name} {error}") from None

    async def _read_secret(self, name: str) -> Object | ApiError:
        try:
            return (await self.cluster.get(Kind.SECRET, self.namespace, name)).get("data") or {}
        except ApiError as error:
            return error

    def _explained(self, error: ApiError, what: str, name: str, if_missing: Reason) -> Fault | ApiError:
        """Return the Fault for a Secret or template that is missing or not granted, or else a copy of the error."""
        if error.code == HTTPStatus.NOT_FOUND:
            return Fault(if_missing, f"{what} {name}: not found in namespace {self.namespace}; create it")
        if error.code == HTTPStatus.FORBIDDEN:
            command = hooks.enable_command(self.namespace, f"--trigger-{what.lower()} {name}")
            return Fault(Reason.ACCESS_DENIED, f"{what} {name} is not granted to Triggers; an admin can run: {command}")
        return ApiError(error.code, error.reason, error.message)

    async def _check(self, trigger: Trigger) -> None:
        if not trigger.problem:
            await asyncio.to_thread(expressions.check, trigger.spec, self.evaluator.share(trigger.metadata.uid))
        await self.key_of(trigger)
        try:
            await self.cluster.get(Kind.TEMPLATE, self.namespace, trigger.spec.template)
        except ApiError as error:
            raise self._explained(error, "template", trigger.spec.template, Reason.TEMPLATE_NOT_FOUND) from None

    async def update_status(self, trigger: Trigger) -> bool:
        """Store the Trigger's status if it has changed, and return True if the Trigger is usable."""
        url = self._address + ROUTE.format(namespace=self.namespace, trigger=trigger.metadata.name)
        status = TriggerStatus(url=url, conditions=trigger.status.conditions)
        try:
            await self._check(trigger)
        except Fault as fault:
            status = status.but(reason=fault.reason, message=clip(fault.message))
        status = with_validity(status, trigger.metadata.generation, datetime.now(UTC))
        if status != trigger.status:
            await self.cluster.replace_status(Kind.TRIGGER, trigger.metadata, status.to_json())
        return status.reason is None

    async def keep_statuses(self) -> None:
        """Check every Trigger when one changes, and now and then, since Secrets and templates are not watched."""
        while True:
            self._changed.clear()
            are_usable = True
            for trigger in list(self.all.values()):
                try:
                    are_usable &= await self.update_status(trigger)
                except ApiError as error:
                    are_usable = False
                    self._report(f"update Trigger {trigger.metadata.name}", error)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(
                    settings.RECHECK_SECONDS if are_usable else settings.UNUSABLE_RECHECK_SECONDS
                ):
                    await self._changed.wait()

    async def keep_sweeping(self) -> None:
        while True:
            try:
                await deliveries.sweep(self.cluster, self.namespace, datetime.now(UTC))
            except ApiError as error:
                self._report("sweep the Deliveries", error)
            await asyncio.sleep(settings.SWEEP_SECONDS)

    def _report(self, action: str, error: ApiError) -> None:
        if error.code != HTTPStatus.CONFLICT:  # another replica was faster
            log.warning("%s: cannot %s: %s", self.namespace, action, clip(printable(str(error))))
