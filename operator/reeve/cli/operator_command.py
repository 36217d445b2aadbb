"""reeve operator"""

from typing import Annotated

import typer

from reeve.cli.options import Context, Kubeconfig, fail


def operator(
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Annotated[
        str, typer.Option(envvar="REEVE_NAMESPACE", help="The operator's own namespace, which holds the Lease.")
    ] = "reeve-system",
    lease: Annotated[str, typer.Option(help="Replicas that share this Lease take turns.")] = "reeve",
    namespace_selector: Annotated[
        str, typer.Option(help="The label selector of the namespaces to serve.")
    ] = "reeve.dev/enabled=true",
    python_image: Annotated[
        str | None, typer.Option(envvar="REEVE_PYTHON_IMAGE", help="The image behind run.python.")
    ] = None,
    health_port: Annotated[int, typer.Option(min=0, max=65535, help="The port of /healthz; 0 for none.")] = 0,
) -> None:
    """Run the operator, in a pod or against a kubeconfig."""
    from reeve.controller import process
    from reeve.controller.connection import NoCluster
    from reeve.sandbox.settings import PYTHON_IMAGE

    image = python_image or PYTHON_IMAGE
    try:
        code = process.run(
            process.Options(kubeconfig, context, namespace, lease, namespace_selector, image, health_port)
        )
    except NoCluster as error:
        fail(str(error), 1)
    raise typer.Exit(code)
