"""Answers a POST to the URL that callback() gave, by creating a Signal for that step."""

import re
from http import HTTPStatus

from aiohttp import web

from reeve.api import callbacks, signals
from reeve.api.data import BadData
from reeve.api.kubernetes.kinds import Kind
from reeve.api.schema.fields import DNS_SUBDOMAIN
from reeve.api.v1alpha1.status import Phase, Reason
from reeve.api.v1alpha1.workflow import Workflow
from reeve.hooks import bodies
from reeve.hooks.webhooks import NOT_FOUND
from reeve.kube.cluster import ApiError, Cluster
from reeve.service import http
from reeve.service.errors import Refused, not_found, too_many, unavailable
from reeve.service.fairness import RateLimit


async def receive(request: web.Request, cluster: Cluster, rate_limit: RateLimit) -> tuple[HTTPStatus, dict[str, str]]:
    """Check the token and store the Signal. Return the answer's code and body, or raise Refused."""
    namespace, name, step, token = (request.match_info[part] for part in ("namespace", "workflow", "step", "token"))
    body, workflow = await bodies.read(request), await _find(cluster, namespace, name)
    if workflow is None or not callbacks.opens(workflow, step, token):
        raise not_found(NOT_FOUND)
    request[http.CALLER] = f"the holder of the callback of step {step}"
    await rate_limit.take_turn(workflow.metadata.uid)
    try:
        manifest = signals.manifest(namespace, name, step, bodies.parse(body), workflow.metadata)
    except BadData as error:
        raise Refused(HTTPStatus.UNPROCESSABLE_ENTITY, Reason.INVALID_INPUT, str(error)) from None
    # A sender that tries again must not leave a signal behind for the step's next run.
    if (record := workflow.status.records.get(step)) and record.phase is Phase.SUCCEEDED:
        return HTTPStatus.OK, {"result": "Duplicate"}
    if (workflow.status.signals or {}).get(step, 0) >= signals.MOST_KEPT:
        raise too_many(f"{signals.MOST_KEPT} signals are stored for this step already; try again once it waits")
    stored = await cluster.create(Kind.SIGNAL, manifest)
    return HTTPStatus.ACCEPTED, {"result": "Stored", "signal": stored["metadata"]["name"]}


async def _find(cluster: Cluster, namespace: str, name: str) -> Workflow | None:
    # The name becomes part of a path in the API server.
    if len(name) > 253 or not re.fullmatch(DNS_SUBDOMAIN, name):
        return None
    try:
        return Workflow.parse(await cluster.get(Kind.WORKFLOW, namespace, name))
    except ApiError as error:
        if error.code == HTTPStatus.NOT_FOUND:
            return None
        raise unavailable(f"the receiver cannot read the Workflow (code {error.code}); try again") from None
