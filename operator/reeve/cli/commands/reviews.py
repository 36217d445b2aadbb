"""Defines `reeve reviews`, `approve`, `reject` and `revise`."""

import sys
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer

from reeve.cli.exits import FAILED, MISUSED, fail
from reeve.cli.options import Context, Everywhere, Kubeconfig, Namespace

if TYPE_CHECKING:
    from reeve.cli.cluster import CommandTarget
    from reeve.client.connection import Client

T = TypeVar("T")
As = Annotated[str | None, typer.Option("--as", help="Act as this user, if you may.")]
AsGroup = Annotated[list[str] | None, typer.Option("--as-group", help="With --as, a group of theirs.")]
DECISIONS = {
    "Approve": "Approve what a Task waits on.",
    "Reject": "Reject what a Task waits on, which fails it.",
    "Revise": "Send an output back, with your comment as feedback.",
}


def reviews(
    namespace: Namespace = None,
    everywhere: Everywhere = False,
    for_anyone: Annotated[bool, typer.Option("--all", help="Also those that wait for others.")] = False,
    output: Annotated[Literal["table", "json", "yaml"], typer.Option("--output", "-o")] = "table",
    user: As = None,
    groups: AsGroup = None,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
) -> None:
    """List what waits for your decision."""
    from reeve.cli.cluster import CommandTarget
    from reeve.cli.render.approvals import print_requests
    from reeve.client import approvals

    target = CommandTarget(namespace, kubeconfig, context, user, groups or ())

    async def read(client: "Client") -> list[approvals.ApprovalRequest]:
        me = await approvals.current_user(client)
        requests = await approvals.list_requests(client, "" if everywhere else target.namespace)
        return [request for request in requests if for_anyone or not request.why_not(me)]

    print_requests(_call(target, read), output)


def decision_command(decision: str) -> Callable[..., None]:
    """Return the command that records this decision, which is a key of DECISIONS."""

    def command(
        name: Annotated[str, typer.Argument(help="The Task, or a Workflow in which just one waits for you.")],
        comment: Annotated[str | None, typer.Option("--comment", "-m")] = None,
        request: Annotated[
            str | None, typer.Option(metavar="ID", help="Decide only if this is the open request.")
        ] = None,
        fields: Annotated[
            list[str] | None,
            typer.Option(
                "--set",
                hidden=decision != "Approve",
                help="Correct an editable field: KEY=TEXT or KEY:=JSON. Repeatable.",
            ),
        ] = None,
        yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first. Only a terminal is asked.")] = False,
        namespace: Namespace = None,
        user: As = None,
        groups: AsGroup = None,
        kubeconfig: Kubeconfig = None,
        context: Context = None,
    ) -> None:
        from reeve.cli.cluster import CommandTarget
        from reeve.cli.inputs import parse_fields
        from reeve.cli.render.approvals import print_request
        from reeve.client import approvals
        from reeve.client.errors import ClientError

        if decision == "Revise" and not comment:
            fail("say what to change with --comment: the producer gets it as feedback")
        if (values := parse_fields(fields)) and decision != "Approve":
            fail("--set goes only with reeve approve")
        target = CommandTarget(namespace, kubeconfig, context, user, groups or ())

        async def find(client: "Client") -> tuple[approvals.User, approvals.ApprovalRequest]:
            me = await approvals.current_user(client)
            return me, await approvals.find_request(client, target.namespace, name, me, decision, request, values)

        me, chosen = _call(target, find)
        changes = chosen.check_correction(values)
        print_request(chosen, changes)
        if sys.stdin.isatty() and not yes:
            typer.confirm(f"{decision} this as {me}?", abort=True)
        try:
            target.call(lambda client: approvals.decide(client, chosen, me, decision, comment, changes))
        except (ClientError, ValueError) as error:
            fail(str(error), FAILED)
        typer.echo(f"{decision} recorded as {me}.")

    command.__name__, command.__doc__ = decision.lower(), DECISIONS[decision]
    return command


def _call(target: "CommandTarget", action: "Callable[[Client], Awaitable[T]]") -> T:
    """Run the action. Report a ValueError, which an --as that cannot be sent as a header raises, as misuse."""
    try:
        return target.call(action)
    except ValueError as error:
        fail(str(error), MISUSED)
