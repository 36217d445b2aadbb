"""Defines `reeve ui` and `reeve web`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from reeve.cli.exits import FAILED, fail
from reeve.cli.options import Context, Kubeconfig

if TYPE_CHECKING:
    from reeve.client.connection import Client


def ui(
    namespaces: Annotated[
        list[str] | None,
        typer.Option("--namespace", "-n", help="Repeatable. Default: all that are enabled, or else your context's."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 for any that is free.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the UI in your browser.")] = True,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
) -> None:
    """Open the web UI on this machine, with your own rights."""
    import asyncio
    import contextlib
    import sys
    import threading
    import webbrowser

    from reeve.cli.cluster import CommandTarget
    from reeve.service.process import RECURSION_LIMIT
    from reeve.web import local

    chosen = [CommandTarget(name).namespace for name in namespaces or ()]
    target = CommandTarget(None, kubeconfig, context)

    async def serve(client: "Client") -> None:
        async with local.serve(client, chosen, target.namespace, port) as served:
            typer.echo(served.url)
            typer.echo("Whoever has this address can act as you. Press Ctrl-C to stop.", err=True)
            if browser:
                # Some browsers do not return until they are closed.
                threading.Thread(target=webbrowser.open, args=[served.single_use_url()], daemon=True).start()
            await asyncio.Future()

    sys.setrecursionlimit(RECURSION_LIMIT)
    with contextlib.suppress(KeyboardInterrupt):
        target.call(serve)


def web(
    url: Annotated[str, typer.Option(help="Where people reach the server, like https://reeve.example.com.")],
    issuer: Annotated[str, typer.Option(help="The OIDC provider's issuer URL.")],
    client_id: Annotated[str, typer.Option(help="The server's client ID at the provider.")],
    scopes: Annotated[str, typer.Option(help="The scopes to ask for. openid is always among them.")] = "openid email",
    groups_claim: Annotated[str, typer.Option(help="The ID token's claim that lists a person's groups.")] = "groups",
    secrets: Annotated[
        Path, typer.Option(help="The folder with client-secret, session-key and, for a private CA, ca.crt.")
    ] = Path("/etc/reeve-web"),
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port for browsers.")] = 8080,
    health_port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port of /healthz, /readyz and /metrics; 0 for none.")
    ] = 0,
    log_format: Annotated[Literal["json", "text"], typer.Option()] = "json",
) -> None:
    """Run the web UI for people who sign in with OIDC, in a pod or against a kubeconfig."""
    import re

    from reeve.install.web_server import URL
    from reeve.kube.connection import NoCluster
    from reeve.service import process
    from reeve.web.server import WebServer

    try:
        from reeve.web.sign_in import OidcAuthenticator, Provider, Secrets
    except ImportError:
        fail("reeve web needs the extra `web`: install reeve-operator[web], or use the operator's image")
    if not re.fullmatch(URL, url):
        fail("--url takes a URL like https://reeve.example.com, in lower case and with no path")
    provider = Provider(url, issuer, client_id, " ".join(dict.fromkeys(("openid", *scopes.split()))), groups_claim)
    try:
        authenticator = OidcAuthenticator(provider, Secrets.read(secrets))
    except (ValueError, OSError) as error:
        fail(f"cannot use the secrets in {secrets}: {error}")
    options = process.ProcessOptions(kubeconfig, context, port, health_port, log_format == "json")
    try:
        process.run(options, lambda connection: WebServer(connection, authenticator))
    except NoCluster as error:
        fail(str(error), FAILED)
