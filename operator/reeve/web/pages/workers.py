"""Serves the list of Workers, and the findings of an audit."""

import asyncio

from aiohttp import web

from reeve.api.kubernetes.kinds import Kind
from reeve.audit.findings import AuditFinding
from reeve.audit.report import audit
from reeve.client.installation import read_inventory
from reeve.kube.cluster import ApiError
from reeve.service.errors import forbidden
from reeve.web.views.paging import paged
from reeve.web.visit import Visit

AUDIT_SECONDS = 60


async def workers(visit: Visit) -> web.Response:
    caches = await visit.read_everywhere(Kind.WORKER, lambda one: one.workers)
    found = [one for cache in caches for one in cache.search(visit.query("q"))]
    page = paged(found, visit.query("page"))
    return await visit.page("workers", topics=[Kind.WORKER.plural], page=page, has_namespaces=bool(caches))


async def findings(visit: Visit) -> web.Response:
    """Audit the cluster with the user's own credentials, so the API server decides who may."""
    if visit.site.authenticator.has_sessions:
        raise forbidden("the web server cannot read RBAC, so it shows no audit; run reeve audit or reeve ui")

    async def read() -> list[AuditFinding] | ApiError:
        try:
            return (await asyncio.to_thread(audit, await read_inventory(visit.site.client))).findings
        except ApiError as error:
            return error

    found = await visit.site.shared("audit", AUDIT_SECONDS, read)
    if isinstance(found, ApiError):
        raise forbidden(f"an audit lists RBAC, policies and Workers in all namespaces: {found.message}")
    served = visit.site.cache.namespaces
    return await visit.page(
        "audit", findings=[one for one in found if one.namespace is None or one.namespace in served]
    )
