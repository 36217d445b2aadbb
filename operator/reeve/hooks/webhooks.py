"""Answers a delivery to a Trigger. It tells a caller nothing about the Trigger before the caller is verified."""

import asyncio
from datetime import UTC, datetime
from http import HTTPStatus

from aiohttp import web

from reeve.api.fault import Fault
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.status import Reason
from reeve.engine.trigger import run_for
from reeve.hooks import bodies, deliveries, verification
from reeve.hooks.triggers import Triggers
from reeve.kube.cluster import ApiError
from reeve.service import http
from reeve.service.errors import Refused, not_found, too_large, unavailable
from reeve.service.fairness import RateLimit

NOT_FOUND = "nothing receives requests at this URL"
UNUSABLE = f"the {Kind.TRIGGER.title} is not usable now; its status says why"


async def receive(request: web.Request, triggers: Triggers, rate_limit: RateLimit) -> tuple[HTTPStatus, dict[str, str]]:
    """Verify the delivery and start its run. Return the answer's code and body, or raise Refused."""
    if (trigger := triggers.all.get(request.match_info["trigger"])) is None:
        raise not_found(NOT_FOUND) if triggers.is_listed else unavailable("the receiver is starting; try again")
    message = verification.Message(_headers(request), await bodies.read(request), datetime.now(UTC))
    try:
        key = await triggers.key_of(trigger)
    except (Fault, ApiError):
        raise unavailable(UNUSABLE) from None
    event = verification.SCHEMES[trigger.spec.verify](key, message)
    request[http.CALLER] = f"the sender of Trigger {trigger.metadata.name}"
    await rate_limit.take_turn(trigger.metadata.uid)
    evaluator = triggers.evaluator.share(trigger.metadata.uid)
    try:
        run = await asyncio.to_thread(
            lambda: run_for(trigger.spec, bodies.parse(message.body), message.headers, evaluator)
        )
    except Fault as fault:
        if fault.reason == Reason.TOO_LARGE:
            raise too_large(fault.message) from None
        raise Refused(HTTPStatus.UNPROCESSABLE_ENTITY, fault.reason, fault.message) from None
    if run is None:
        return HTTPStatus.OK, {"result": "Filtered"}
    try:
        started = await deliveries.start_once(
            triggers.cluster, trigger, run.input, run.key or event, message.received_at
        )
    except ApiError as error:
        raise unavailable(f"the run could not be stored: {error}") from None
    code, result = (HTTPStatus.ACCEPTED, "Started") if started.is_new else (HTTPStatus.OK, "Duplicate")
    return code, {"result": result, "workflow": started.workflow}


def _headers(request: web.Request) -> dict[str, str]:
    """Return the headers under their names in lower case. HTTP joins repeated ones with commas."""
    found: dict[str, list[str]] = {}
    for name, value in request.raw_headers:
        found.setdefault(name.decode(errors="replace").lower(), []).append(value.decode(errors="replace"))
    return {name: ", ".join(values) for name, values in found.items()}
