"""Defines `reeve cancel`, `suspend`, `resume`, `rerun` and `signal`."""

from typing import Annotated

import typer

from reeve.cli.exits import warn
from reeve.cli.options import Context, Kubeconfig, Name, Namespace


def cancel(name: Name, namespace: Namespace = None, kubeconfig: Kubeconfig = None, context: Context = None) -> None:
    """Stop a Workflow. It then compensates, and runs `finally`."""
    from reeve.cli.cluster import CommandTarget
    from reeve.client import controls

    target = CommandTarget(namespace, kubeconfig, context)
    name = target.call(lambda client: controls.cancel(client, target.namespace, name))
    typer.echo(f"workflow/{name} cancelled")


def suspend(name: Name, namespace: Namespace = None, kubeconfig: Kubeconfig = None, context: Context = None) -> None:
    """Hold back a Workflow's new attempts."""
    from reeve.cli.cluster import CommandTarget
    from reeve.client import controls

    target = CommandTarget(namespace, kubeconfig, context)
    name = target.call(lambda client: controls.suspend(client, target.namespace, name))
    typer.echo(f"workflow/{name} suspended")


def resume(name: Name, namespace: Namespace = None, kubeconfig: Kubeconfig = None, context: Context = None) -> None:
    """Go on with a suspended, restored, failed or cancelled Workflow."""
    from reeve.cli.cluster import CommandTarget
    from reeve.client import controls

    target = CommandTarget(namespace, kubeconfig, context)
    name = target.call(lambda client: controls.resume(client, target.namespace, name))
    typer.echo(f"workflow/{name} resumed")


def rerun(
    name: Name,
    step: Annotated[str, typer.Argument(help="The step.")],
    resume: Annotated[
        bool, typer.Option("--resume", help="Also resume the Workflow, and accept repeating side effects.")
    ] = False,
    namespace: Namespace = None,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
) -> None:
    """Run one step again, with its Worker as it is now.

    Steps that need it run again too. Steps that only read its output run again if the output changes.
    """
    from reeve.cli.cluster import CommandTarget
    from reeve.client.rerun import rerun

    target = CommandTarget(namespace, kubeconfig, context)
    asked = target.call(lambda client: rerun(client, target.namespace, name, step, resume=resume))
    typer.echo(f"workflow/{asked.workflow} reruns step {step}")
    if asked.may_reuse_result:
        advice = "to run the work again, change the key or delete its IdempotencyRecord first"
        warn(f"step {step} has an idempotencyKey, so a stored result is reused; {advice}")


def signal(
    name: Name,
    step: Annotated[str, typer.Argument(help="The step that has wait.signal.")],
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", "-i", help="The signal's data: KEY=TEXT, KEY:=JSON, JSON or @FILE. Repeatable."),
    ] = None,
    namespace: Namespace = None,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
) -> None:
    """Send data to a step that waits for a signal. If the step has yet to wait, the signal is kept for it."""
    from reeve.cli.cluster import CommandTarget
    from reeve.cli.inputs import parse_inputs
    from reeve.client.signals import send_signal
    from reeve.client.submit import with_input

    data = with_input({"input": {}}, parse_inputs(inputs))["input"]
    target = CommandTarget(namespace, kubeconfig, context)
    sent = target.call(lambda client: send_signal(client, target.namespace, name, step, data))
    typer.echo(f"signal/{sent.signal} sent to step {step} of workflow/{sent.workflow}")
    if sent.is_late:
        warn(f"step {step} has had its signal already, so this one is kept in case the step runs again")
