"""Defines `reeve hooks`."""

from typing import Annotated, Literal

import typer

from reeve.cli.exits import FAILED, fail
from reeve.cli.options import Context, Kubeconfig


def hooks(
    url: Annotated[
        str | None, typer.Option(help="Where senders reach the receiver. Default: its Service, inside the cluster.")
    ] = None,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Annotated[
        str, typer.Option(envvar="REEVE_NAMESPACE", help="The operator's namespace.")
    ] = "reeve-system",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port for webhooks and callbacks.")] = 8080,
    health_port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port of /healthz, /readyz and /metrics; 0 for none.")
    ] = 0,
    log_format: Annotated[Literal["json", "text"], typer.Option()] = "json",
) -> None:
    """Run the receiver of webhooks and callbacks, in a pod or against a kubeconfig."""
    from reeve.api.hooks import address
    from reeve.hooks.server import Receiver
    from reeve.kube.connection import NoCluster
    from reeve.service import process

    options = process.ProcessOptions(kubeconfig, context, port, health_port, log_format == "json")
    try:
        process.run(options, lambda connection: Receiver(connection, address(url, namespace)))
    except NoCluster as error:
        fail(str(error), FAILED)
