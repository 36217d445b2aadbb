"""reeve enable"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from reeve.cli.options import Context, Kubeconfig, fail, tell

if TYPE_CHECKING:
    from reeve.controller.client import Client


def _grant(what: str, metavar: str = "NAME") -> Any:
    return typer.Option(help=f"Let Workers be given {what}.", metavar=metavar, rich_help_panel="Grants (repeatable)")


def enable(
    namespace: str,
    secret: Annotated[list[str] | None, _grant("this Secret")] = None,
    config_map: Annotated[list[str] | None, _grant("this ConfigMap")] = None,
    claim: Annotated[list[str] | None, _grant("this PersistentVolumeClaim")] = None,
    role: Annotated[list[str] | None, _grant("this Role")] = None,
    network: Annotated[list[str] | None, _grant("the label that this NetworkPolicy selects")] = None,
    runtime_class: Annotated[list[str] | None, _grant("this RuntimeClass")] = None,
    priority_class: Annotated[list[str] | None, _grant("this PriorityClass")] = None,
    account_annotation: Annotated[list[str] | None, _grant("this cloud identity", "KEY=VALUE")] = None,
    pod_label: Annotated[list[str] | None, _grant("this pod label", "KEY=VALUE")] = None,
    pod_annotation: Annotated[list[str] | None, _grant("this pod annotation", "KEY=VALUE")] = None,
    api_server: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS:PORT", help="Where pods reach the API server. Default: ask the cluster."),
    ] = None,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
) -> None:
    """Print the manifests that let Reeve run in a namespace, to commit or to apply. It changes nothing itself."""
    from reeve.api.grants import Grant, Grantable
    from reeve.install.enable import Endpoint, check, manifests

    given = {
        Grantable.SECRET: secret,
        Grantable.CONFIG_MAP: config_map,
        Grantable.CLAIM: claim,
        Grantable.ROLE: role,
        Grantable.NETWORK: network,
        Grantable.RUNTIME_CLASS: runtime_class,
        Grantable.PRIORITY_CLASS: priority_class,
        Grantable.ACCOUNT_ANNOTATION: account_annotation,
        Grantable.POD_LABEL: pod_label,
        Grantable.POD_ANNOTATION: pod_annotation,
    }
    grants = [Grant(kind, name) for kind, names in given.items() for name in names or ()]
    try:
        check(namespace, grants)
        endpoints = [Endpoint.parse(text) for text in api_server or _look_up_api_server(kubeconfig, context)]
    except ValueError as error:
        fail(str(error))
    typer.echo(manifests(namespace, grants, endpoints), nl=False)


def _look_up_api_server(kubeconfig: str | None, context: str | None) -> list[str]:
    from reeve.api.kinds import Kind
    from reeve.cli.cluster import ask
    from reeve.controller.connection import NoCluster

    async def addresses(client: "Client") -> list[str]:
        found = await client.get(Kind.ENDPOINTS, "default", "kubernetes")
        hosts = sorted(address for endpoint in found["endpoints"] for address in endpoint["addresses"])
        return [f"{host}:{port['port']}" for host in hosts for port in found["ports"]]

    try:
        return ask(kubeconfig, context, addresses, timeout=5)
    except NoCluster as error:
        tell(f"workers with a token may reach any private address on ports 443 and 6443; pass --api-server ({error})")
        return []
