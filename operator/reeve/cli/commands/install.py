"""Defines `reeve manifests` and `reeve enable`, which print manifests and change nothing."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from reeve.cli.exits import fail, warn
from reeve.cli.options import Context, Kubeconfig

if TYPE_CHECKING:
    from reeve.install.current import Current


def _grant_option(what: str, metavar: str = "NAME") -> Any:
    return typer.Option(help=f"Let Workers be given {what}. Repeatable.", metavar=metavar)


def manifests(
    registry: Annotated[str | None, typer.Option(help="Where both images are, like registry.example.com/team.")] = None,
    operator_image: Annotated[str | None, typer.Option(help="The operator's image, in full.")] = None,
    python_image: Annotated[str | None, typer.Option(help="The image behind python, llm and http, in full.")] = None,
    shard: Annotated[
        list[str] | None, typer.Option(help="Add an operator for the namespaces enabled with this shard. Repeatable.")
    ] = None,
    image_pull_secret: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Pull the operator's image with this Secret in reeve-system. Repeatable."),
    ] = None,
    files: Annotated[bool, typer.Option("--files", help="Add the file service, with a volume as its store.")] = False,
    files_volume_size: Annotated[
        str | None, typer.Option(metavar="SIZE", help="That volume's size. Default: 20Gi.")
    ] = None,
    files_bucket: Annotated[
        str | None, typer.Option(metavar="URL", help="Store files in this bucket: s3://NAME/PREFIX, or gs:// or az://.")
    ] = None,
    files_secret: Annotated[
        str | None, typer.Option(metavar="NAME", help="The Secret in reeve-system with the bucket's credentials.")
    ] = None,
    hooks: Annotated[bool, typer.Option("--hooks", help="Add the receiver of webhooks and callbacks.")] = False,
    hooks_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Where senders reach it, through your Ingress. It implies --hooks."),
    ] = None,
    web_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Add the web server, which people reach here, through your Ingress."),
    ] = None,
    web_issuer: Annotated[str | None, typer.Option(metavar="URL", help="The OIDC provider that signs them in.")] = None,
    web_client_id: Annotated[str | None, typer.Option(metavar="ID", help="The server's client ID there.")] = None,
    web_scopes: Annotated[str | None, typer.Option(help='The scopes to ask for. Default: "openid email".')] = None,
    web_groups_claim: Annotated[
        str | None, typer.Option(metavar="NAME", help="The ID token's claim that lists groups. Default: groups.")
    ] = None,
    web_secret: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The Secret with its client-secret and session-key. Default: reeve-web."),
    ] = None,
) -> None:
    """Print the whole install. Pipe it to: kubectl apply --server-side -f -"""
    from reeve.install import whole
    from reeve.install.file_service import FileStore
    from reeve.install.web_server import SignIn

    prefix = f"{registry.rstrip('/')}/" if registry else ""
    images = (operator_image or prefix + whole.OPERATOR_IMAGE, python_image or prefix + whole.PYTHON_IMAGE)
    store = FileStore(files_bucket, files_secret, files_volume_size)
    with_files = store if files or store != FileStore() else None
    sign_in = SignIn(web_url, web_issuer, web_client_id, web_scopes, web_groups_claim, web_secret)
    with_hooks, with_web = hooks_url or ("" if hooks else None), None if sign_in == SignIn() else sign_in
    try:
        typer.echo(
            whole.manifests(*images, shard or [], image_pull_secret or [], with_files, with_hooks, with_web), nl=False
        )
    except ValueError as error:
        fail(str(error))


def enable(
    namespace: str,
    add: Annotated[
        bool, typer.Option("--add", help="Start from the grants and settings that the namespace has in the cluster.")
    ] = False,
    secret: Annotated[list[str] | None, _grant_option("this Secret")] = None,
    config_map: Annotated[list[str] | None, _grant_option("this ConfigMap")] = None,
    claim: Annotated[list[str] | None, _grant_option("this PersistentVolumeClaim")] = None,
    role: Annotated[list[str] | None, _grant_option("this Role")] = None,
    network: Annotated[list[str] | None, _grant_option("the label that this NetworkPolicy selects")] = None,
    runtime_class: Annotated[list[str] | None, _grant_option("this RuntimeClass")] = None,
    priority_class: Annotated[list[str] | None, _grant_option("this PriorityClass")] = None,
    account_annotation: Annotated[
        list[str] | None, _grant_option("this ServiceAccount annotation", "KEY=VALUE")
    ] = None,
    pod_label: Annotated[list[str] | None, _grant_option("this pod label", "KEY=VALUE")] = None,
    pod_annotation: Annotated[list[str] | None, _grant_option("this pod annotation", "KEY=VALUE")] = None,
    service_account: Annotated[list[str] | None, _grant_option("this ServiceAccount to run as")] = None,
    image_pull_secret: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Pull every step's image with this Secret. Repeatable.")
    ] = None,
    user_id: Annotated[
        list[str] | None,
        typer.Option(metavar="platform", help="Leave workers' user and group ids to the platform, as OpenShift needs."),
    ] = None,
    mutation: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND:NAME", help="Let webhooks add this label, annotation or field to workers' Jobs. Repeatable."
        ),
    ] = None,
    files: Annotated[bool, typer.Option("--files", help="Let its steps use the file service.")] = False,
    keep_logs: Annotated[
        bool, typer.Option("--keep-logs", help="Have the file service keep each attempt's log. It implies --files.")
    ] = False,
    hooks: Annotated[bool, typer.Option("--hooks", help="Let it receive webhooks and callbacks.")] = False,
    trigger_secret: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Let Triggers verify with this Secret. Repeatable. It implies --hooks."),
    ] = None,
    trigger_template: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Let Triggers start this template. Repeatable. It implies --hooks."),
    ] = None,
    web: Annotated[
        Literal["read", "review", "operate"] | None,
        typer.Option(help="Let the web server show it; also take decisions; or also start and control runs."),
    ] = None,
    python_index: Annotated[
        str | None, typer.Option(metavar="URL", help="Install run.requirements from this package index.")
    ] = None,
    python_network: Annotated[
        str | None, typer.Option(metavar="NAME", help="Reach that index through the NetworkPolicy for this network.")
    ] = None,
    python_secret: Annotated[
        str | None, typer.Option(metavar="NAME", help="A Secret with that index's username, password or ca.crt.")
    ] = None,
    shard: Annotated[str | None, typer.Option(help="Have this shard serve it: see reeve manifests.")] = None,
    api_server: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS:PORT", help="Where pods reach the API server. Repeatable. Default: look it up."),
    ] = None,
    cilium: Annotated[bool, typer.Option("--cilium", help="Also allow the API server in a Cilium policy.")] = False,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
) -> None:
    """Print the manifests that let Reeve run in a namespace. Commit or apply them: this changes nothing itself."""
    from reeve.api.grants import Grant, Grantable
    from reeve.install.current import Current
    from reeve.install.enable import check
    from reeve.install.enable import manifests as enabling
    from reeve.install.network import Endpoint
    from reeve.install.receiver import TriggerGrants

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
        Grantable.SERVICE_ACCOUNT: service_account,
        Grantable.IMAGE_PULL_SECRET: image_pull_secret,
        Grantable.USER_ID: user_id,
        Grantable.MUTATION: mutation,
        Grantable.PYTHON_INDEX: None if python_index is None else [python_index],
        Grantable.PYTHON_NETWORK: None if python_network is None else [python_network],
        Grantable.PYTHON_SECRET: None if python_secret is None else [python_secret],
    }
    grants = [Grant(kind, name) for kind, names in given.items() for name in names or ()]
    try:
        check(namespace, grants, shard)
        current = _look_up_current(namespace, kubeconfig, context) if add else Current()
        addresses = [*current.api_server, *(api_server or ())] or _look_up_api_server(kubeconfig, context)
        endpoints = list(dict.fromkeys(map(Endpoint.parse, addresses)))
        has_hooks = hooks or trigger_secret or trigger_template or current.hooks
        for_triggers = (current.hooks or TriggerGrants()) + TriggerGrants(trigger_secret or (), trigger_template or ())
        text = enabling(
            namespace,
            grants,
            endpoints,
            shard or current.shard,
            existing_rules=current.rules,
            cilium=cilium or current.cilium,
            files=files or current.files,
            keep_logs=keep_logs or current.keep_logs,
            hooks=for_triggers if has_hooks else None,
            web=web or current.web,
        )
    except ValueError as error:
        fail(str(error))
    typer.echo(text, nl=False)


def _look_up_current(namespace: str, kubeconfig: str | None, context: str | None) -> "Current":
    """Return the namespace's settings. If the cluster cannot be asked, the command fails and prints no manifest."""
    from reeve.cli.cluster import CommandTarget
    from reeve.client.installation import read_current

    current = CommandTarget(None, kubeconfig, context).call(lambda client: read_current(client, namespace))
    if current.helm_release:
        warn(f"the Helm release {current.helm_release} enables {namespace}; make the same change in its values")
    return current


def _look_up_api_server(kubeconfig: str | None, context: str | None) -> list[str]:
    """Return the API server's addresses. If the cluster cannot be asked, warn and return none."""
    from reeve.cli.cluster import CommandTarget
    from reeve.client.errors import ClientError
    from reeve.client.installation import api_server_addresses

    try:
        return CommandTarget(None, kubeconfig, context).call(api_server_addresses, request_seconds=5)
    except ClientError as error:
        warn(f"workers with a token may reach any private address on ports 443 and 6443; pass --api-server ({error})")
        return []
