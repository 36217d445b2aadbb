"""Reads the cluster-wide facts that enabling a namespace and auditing an installation need."""

from http import HTTPStatus

from reeve.api.data import Object
from reeve.api.hooks import TRIGGERS_ROLE
from reeve.api.kubernetes.kinds import Kind
from reeve.audit.inventory import KINDS, Inventory
from reeve.install.current import SOURCES, Current
from reeve.kube.cluster import ApiError, Cluster


async def read_inventory(client: Cluster) -> Inventory:
    """List every kind that an audit looks at, in all namespaces."""
    return Inventory({kind: [body async for body in client.list(kind, "")] for kind in KINDS})


async def read_current(client: Cluster, namespace: str) -> Current:
    """Return the settings with which the namespace is enabled. Raise ValueError if they cannot be printed again."""
    sources = {Kind.NAMESPACE: namespace, **SOURCES}.items()
    found = {kind: body for kind, name in sources if (body := await _read_setting(client, kind, namespace, name))}
    if (current := Current.parse(found)).hooks is None:
        return current
    return Current.parse(found, await _read_setting(client, Kind.ROLE, namespace, TRIGGERS_ROLE))


async def _read_setting(client: Cluster, kind: Kind, namespace: str, name: str) -> Object | None:
    try:
        return await client.get(kind, "" if kind is Kind.NAMESPACE else namespace, name)
    except ApiError as error:
        # A cluster without Cilium gives few people rights to its kind, and checks rights before it looks for it.
        is_optional = kind is Kind.CILIUM_POLICY and error.code == HTTPStatus.FORBIDDEN
        # Any other error would pass for an empty setting, and the output would then drop what is there.
        if error.code != HTTPStatus.NOT_FOUND and not is_optional:
            raise
        return None


async def api_server_addresses(client: Cluster) -> list[str]:
    """Return each ADDRESS:PORT at which pods reach the API server: first its Service, and then its endpoints.

    Workers dial the Service. Some network plugins check that address, and others the endpoint that it is translated to.
    """
    service = (await client.get(Kind.SERVICE, "default", "kubernetes"))["spec"]
    endpoint_slice = await client.get(Kind.ENDPOINT_SLICE, "default", "kubernetes")
    hosts = sorted(address for endpoint in endpoint_slice["endpoints"] for address in endpoint["addresses"])
    endpoints = [f"{host}:{port['port']}" for host in hosts for port in endpoint_slice["ports"]]
    return [f"{service['clusterIP']}:{service['ports'][0]['port']}", *endpoints]
