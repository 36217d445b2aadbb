"""Lists a namespace's Warning Events, which are the only place that shows why a pod is refused or cannot mount."""

from collections.abc import Callable
from datetime import datetime, timedelta

from reeve.api.kubernetes.kinds import Kind
from reeve.kube.cluster import ApiError, Cluster

# The API server reads all of a namespace's Events to list any, so a list is reused. While lists find nothing new, as
# when pods are merely slow to start, each is reused for twice as long as the last.
SHORTEST_REUSE = timedelta(seconds=1.5)
LONGEST_REUSE = timedelta(seconds=12)


class WarningEvents:
    def __init__(self, namespace: str, clock: Callable[[], datetime]) -> None:
        self._namespace, self._clock = namespace, clock
        # The newest message about each object, by its UID.
        self._messages: dict[str | None, str | None] = {}
        self._listed_at: datetime | None = None
        self._reuse = SHORTEST_REUSE
        # Why the last list failed, if it did.
        self.error: str | None = None

    async def latest(self, cluster: Cluster, uid: str | None) -> str | None:
        """Return the message of the newest Warning Event about the object with this UID.

        Events only explain a wait, so if they cannot be listed, the last list is used and the decision goes ahead.
        """
        age = self._clock() - self._listed_at if self._listed_at else None
        if age is None or age >= self._reuse:
            before, self._listed_at = self._messages, self._clock()
            await self._list(cluster)
            is_futile = age is not None and age < 2 * self._reuse and self._messages == before and not self.error
            self._reuse = min(2 * self._reuse, LONGEST_REUSE) if is_futile else SHORTEST_REUSE
        return self._messages.get(uid)

    async def _list(self, cluster: Cluster) -> None:
        try:
            found = [one async for one in cluster.list(Kind.EVENT, self._namespace, fields="type=Warning")]
        except ApiError as error:
            self.error = str(error)
        else:
            found.sort(key=lambda event: int(event["metadata"]["resourceVersion"]))
            self._messages = {event["involvedObject"].get("uid"): event.get("message") for event in found}
            self.error = None
