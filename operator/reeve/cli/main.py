"""The commands. Each imports what it needs when it runs, so that --help is quick."""

from typing import Annotated

import typer

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def reeve() -> None:
    """Run multi-step work on Kubernetes, each attempt as a least-privilege Job."""


@app.command()
def operator(
    kubeconfig: Annotated[str | None, typer.Option(help="Default: $KUBECONFIG, or the pod's own account.")] = None,
    context: Annotated[str | None, typer.Option(help="The kubeconfig context to use.")] = None,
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
        typer.echo(f"reeve: {error}", err=True)
        code = 1
    raise typer.Exit(code)


if __name__ == "__main__":
    app(prog_name="reeve")
