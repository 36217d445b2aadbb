"""The commands. Each imports what is slow only when it runs, so that --help is quick."""

import typer

from reeve.cli.audit import audit
from reeve.cli.enable import enable
from reeve.cli.operator_command import operator
from reeve.cli.reviews import DECISIONS, deciding, reviews

app = typer.Typer(
    help="Run multi-step work on Kubernetes, each attempt as a least-privilege Job.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.command()(reviews)
for decision, summary in DECISIONS.items():
    app.command(decision.lower(), help=summary)(deciding(decision))
for command in (enable, audit, operator):
    app.command()(command)

if __name__ == "__main__":
    app(prog_name="reeve")
