"""Registers the commands, runs the one that was asked for, and turns an error into a message and an exit code.

Every command's module is imported here, so none may import anything slow until its command runs.
"""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from reeve.cli.commands import authoring, backup, controls, get, kept, mcp, run, web
from reeve.cli.commands.audit import audit
from reeve.cli.commands.doctor import doctor
from reeve.cli.commands.file_service import files
from reeve.cli.commands.hooks import hooks
from reeve.cli.commands.install import enable, manifests
from reeve.cli.commands.operator import operator
from reeve.cli.commands.replay import replay
from reeve.cli.commands.reviews import DECISIONS, decision_command, reviews
from reeve.cli.commands.transcript import transcript
from reeve.cli.exits import FAILED, INTERRUPTED, MISUSED, warn
from reeve.client.errors import ClientError, NotPossible

# As with kubectl, these options and their values may come before the command.
LEADING_OPTIONS = ("-n", "--namespace", "--context", "--kubeconfig")

# These run for long under a memory limit, and keep the garbage collector's own settings.
SERVICES = {"files", "hooks", "web"}

app = typer.Typer(
    help="Run multi-step work on Kubernetes, each attempt as a least-privilege Job.",
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
COMMANDS: tuple[Callable[..., None], ...] = (
    run.run,
    get.list_workflows,
    get.status,
    get.logs,
    transcript,
    web.ui,
    get.output,
    kept.put,
    kept.kept,
    controls.cancel,
    controls.suspend,
    controls.resume,
    controls.rerun,
    controls.signal,
    replay,
    reviews,
    *map(decision_command, DECISIONS),
    authoring.lint,
    authoring.simulate,
    authoring.graph,
    authoring.diff,
    authoring.schema,
    backup.backup,
    backup.restore,
    manifests,
    enable,
    audit,
    doctor,
    operator,
    files,
    hooks,
    web.web,
)
for command in COMMANDS:
    app.command(command.__name__.removesuffix("_workflows"))(command)
GROUPS = {"mcp": mcp.app}
for group_name, group in GROUPS.items():
    app.add_typer(group, name=group_name)


def _show_version(wanted: bool) -> None:
    if wanted:
        from reeve import VERSION

        typer.echo(f"reeve {VERSION}")
        raise typer.Exit


@app.callback()
def _(_: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False) -> None:
    pass


def _command_first(words: list[str]) -> list[str]:
    """Move the command in front of any options that come before it, which is where typer needs it."""
    at = 0
    while at < len(words) and (words[at].partition("=")[0] in LEADING_OPTIONS or words[at] == "-A"):
        at += 2 if words[at] in LEADING_OPTIONS else 1
    end = at + (2 if words[at:] and words[at] in GROUPS else 1)
    return [*words[at:end], *words[:at], *words[end:]]


def _collect_garbage_rarely() -> None:
    """Keep a short command from searching its imports for garbage, as it starts and as it exits."""
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    words = _command_first(sys.argv[1:])
    if not SERVICES.intersection(words[:1]):
        _collect_garbage_rarely()
    name = "kubectl reeve" if "kubectl-reeve" in sys.argv[0] else "reeve"
    try:
        code = app(words or ["--help"], prog_name=name, standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        message = error.format_message() if hasattr(error, "format_message") else str(error)
        command_path = getattr(getattr(error, "ctx", None), "command_path", name)
        warn(f"{' '.join(message.split())} See {command_path} --help.")
        code = MISUSED
    except ClientError as error:
        warn(str(error))
        code = FAILED if isinstance(error, NotPossible) else MISUSED
    except (typer.Abort, KeyboardInterrupt):
        code = INTERRUPTED
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = FAILED
    sys.exit(code)


if __name__ == "__main__":
    main()
