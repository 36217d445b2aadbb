"""What the commands share: kubectl's options, and how an error is told."""

from typing import Annotated, NoReturn

import typer

from reeve.api.text import printable

Kubeconfig = Annotated[str | None, typer.Option(help="Default: $KUBECONFIG, or in a pod its own account.")]
Context = Annotated[str | None, typer.Option(help="The kubeconfig context to use.")]


def tell(message: str) -> None:
    typer.echo(f"reeve: {printable(message)}", err=True)


def fail(message: str, code: int = 2) -> NoReturn:
    tell(message)
    raise typer.Exit(code)
