"""Defines `reeve backup` and `reeve restore`."""

import sys
from collections import Counter
from collections.abc import Iterable
from functools import partial
from io import BufferedReader
from typing import TYPE_CHECKING, Annotated, cast

import typer

from reeve.cli.exits import fail, warn
from reeve.cli.options import Context, Kubeconfig, Namespace

if TYPE_CHECKING:
    from reeve.client.backup import Backup
    from reeve.client.connection import Client

NoFiles = Annotated[bool, typer.Option("--no-files", help="Leave out the content of files.")]


def backup(
    no_files: NoFiles = False, namespace: Namespace = None, kubeconfig: Kubeconfig = None, context: Context = None
) -> None:
    """Print a backup of a namespace's Workflows, Tasks, Workers, templates, Triggers, records and files.

    It is JSON, or a tar archive if there are files. It holds the runs' inputs and outputs. It holds no Secret,
    Approval, log or grant.
    """
    from reeve.cli.cluster import CommandTarget
    from reeve.client.backup import take_backup

    target = CommandTarget(namespace, kubeconfig, context)

    async def save(client: "Client") -> list[str]:
        taken = await take_backup(client, target.namespace, warn)
        files = None if no_files else await _print_with_files(client, taken)
        if files is None:
            print(taken.as_text())
        return [body["kind"] for body in taken.objects] + ["file"] * (files or 0)

    warn(f"saved {_counted(target.call(save))} of namespace {target.namespace}")


async def _print_with_files(client: "Client", taken: "Backup") -> int | None:
    """Print the backup as an archive, and return the number of its files. If there are none, only return None."""
    from reeve.api.v1alpha1.file_ticket import Purpose
    from reeve.cli.render.progress import progress_bars
    from reeve.client.backup_files import digests_to_save, write_archive
    from reeve.client.errors import ClientError, NoFileService
    from reeve.client.file_service import FileService
    from reeve.client.kept_files import list_kept

    service = FileService(client, taken.namespace, Purpose.READ)
    try:
        await service.open()
        kept = [one.value for one in await list_kept(service)]
    except ClientError as error:
        if digests_to_save(taken, []):
            fail(f"the files cannot be saved (--no-files leaves them out): {error}")
        if not isinstance(error, NoFileService):
            warn(f"any files from reeve put are left out: {error}")
        return None
    if not digests_to_save(taken, kept):
        return None
    if sys.stdout.isatty():
        fail("this backup has files, so it is a tar archive; send it to a file: reeve backup >backup.tar")
    with progress_bars() as progress:
        saved = await write_archive(sys.stdout.buffer, taken, kept, service, progress)
    for digest in saved.missing:
        warn(f"the file {digest} is missing from the store, or damaged, and is left out")
    return saved.count


def restore(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="What `reeve backup` printed (- for stdin).")],
    resume: Annotated[bool, typer.Option("--resume", help="Let unfinished Workflows go on at once.")] = False,
    no_files: NoFiles = False,
    namespace: Namespace = None,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
) -> None:
    """Bring back what a backup holds and the namespace lacks. It takes the role reeve-restorer.

    Finished steps keep their results. Unfinished Workflows are held until you release each with `reeve resume`.
    """
    from reeve.api.v1alpha1.file_ticket import Purpose
    from reeve.cli.cluster import CommandTarget
    from reeve.cli.render.progress import progress_bars
    from reeve.client.backup_files import BackupReader
    from reeve.client.file_service import open_files
    from reeve.client.restore import RestoreResult, restore

    reader = BackupReader(cast(BufferedReader, file), file.name)
    target = CommandTarget(namespace, kubeconfig, context)

    async def bring_back(client: "Client") -> RestoreResult:
        restore_objects = partial(restore, client, target.namespace, reader.backup, resume=resume)
        if no_files or not reader.has_files:
            return await restore_objects()
        async with open_files(client, target.namespace, Purpose.WRITE) as service:
            with progress_bars() as progress:
                return await restore_objects(restore_files=partial(reader.restore_files, service, progress))

    result = target.call(bring_back)
    typer.echo(f"restored {_counted([name.partition('/')[0] for name in result.created] + ['file'] * result.files)}")
    if result.kept:
        typer.echo(f"left {_counted(name.partition('/')[0] for name in result.kept)} that already existed")
    for name in result.held:
        kind, _, name = name.partition("/")
        command = f"reeve status {name}" if kind == "Workflow" else f"kubectl get rtask {name} -o wide"
        typer.echo(f"{kind.lower()}/{name} is held; to see what may have run since the backup: {command}")


def _counted(kinds: Iterable[str]) -> str:
    counts = Counter(kinds)
    return ", ".join(f"{count} {kind}{'s' * (count != 1)}" for kind, count in sorted(counts.items())) or "nothing"
