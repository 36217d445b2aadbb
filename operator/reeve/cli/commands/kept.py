"""Defines `reeve put` and `reeve kept`, for the files that a namespace keeps until they are removed."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from reeve.cli.options import Context, Kubeconfig, Namespace, Output

if TYPE_CHECKING:
    from reeve.api.files import FileValue
    from reeve.client.file_service import FileService
    from reeve.client.files import Progress


def put(
    path: Annotated[str, typer.Argument(help="A file or a directory.")],
    output: Output = None,
    namespace: Namespace = None,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
) -> None:
    """Upload a file or a directory, and print its value for a manifest.

    The namespace keeps it until you remove it with `reeve kept --remove`.
    """
    from reeve.api.text import as_json
    from reeve.api.v1alpha1.file_ticket import Purpose
    from reeve.cli.cluster import CommandTarget
    from reeve.cli.render.printing import print_data
    from reeve.cli.transfers import source_at, with_service
    from reeve.client.files import upload
    from reeve.client.kept_files import keep

    source = source_at(path)

    async def upload_and_keep(service: "FileService", progress: "Progress") -> "FileValue":
        await keep(service, value := await upload(service, source, progress))
        return value

    value = with_service(CommandTarget(namespace, kubeconfig, context), Purpose.WRITE, upload_and_keep).to_json()
    if output:
        print_data(value, output)
    else:
        print(as_json(value, indent=None))  # one line fits anywhere in YAML


def kept(
    remove: Annotated[
        list[str] | None, typer.Option(metavar="NAME|DIGEST", help="Stop keeping this file. Repeatable.")
    ] = None,
    output: Output = None,
    namespace: Namespace = None,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
) -> None:
    """List the files that `reeve put` has uploaded, or remove some.

    A removed file stays in the store for as long as a Workflow, Task or template refers to it.
    """
    from reeve.api.schema.fields import time_text
    from reeve.api.text import age, printable
    from reeve.api.v1alpha1.file_ticket import Purpose
    from reeve.cli.cluster import CommandTarget
    from reeve.cli.render.printing import print_data
    from reeve.cli.render.tables import print_table
    from reeve.cli.transfers import with_service
    from reeve.client.kept_files import list_kept, stop_keeping

    target = CommandTarget(namespace, kubeconfig, context)
    if remove:
        found = with_service(target, Purpose.WRITE, lambda service, _: stop_keeping(service, remove))
    else:
        found = with_service(target, Purpose.READ, lambda service, _: list_kept(service))
    if output:
        print_data([{"value": one.value.to_json(), "keptAt": time_text(one.kept_at)} for one in found], output)
    elif remove:
        for one in found:
            print(f"{printable(one.value.name)} ({one.short_digest}) is no longer kept")
    elif not found:
        typer.echo(f"No kept files in namespace {target.namespace}.", err=True)
    else:
        now = datetime.now(UTC)
        rows = (
            (
                one.value.name + "/" * one.value.is_directory,
                one.short_digest,
                f"{one.value.size:,}",
                age(now - one.kept_at),
            )
            for one in found
        )
        print_table(None, ("name", "digest", "bytes", "age"), rows)
