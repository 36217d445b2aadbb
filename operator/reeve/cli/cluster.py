"""Calls to the cluster with the caller's own credentials."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from reeve.controller.client import Client
from reeve.controller.cluster import ApiError
from reeve.controller.connection import NoCluster, connect

T = TypeVar("T")


def ask(
    kubeconfig: str | None,
    context: str | None,
    question: Callable[[Client], Awaitable[T]],
    timeout: float = 30,
    headers: Sequence[tuple[str, str]] = (),
) -> T:
    """Raises NoCluster for whatever goes wrong, with one line to show."""

    async def main() -> T:
        async with connect(kubeconfig, context, headers) as connection:
            return await question(Client(connection, timeout))

    try:
        return asyncio.run(main())
    except ApiError as error:
        raise NoCluster(error.message) from None
