"""Asks the API server whether a user may read or change something in a namespace."""

from collections.abc import Mapping
from dataclasses import dataclass

from reeve.api import web
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.names import GROUP
from reeve.client.approvals import User
from reeve.kube.cluster import Cluster
from reeve.service.recent import Recent
from reeve.web.settings import RIGHTS_SECONDS


@dataclass(frozen=True)
class Right:
    """What RBAC must allow, as the `reeve` command needs it for the same thing."""

    verb: str
    resource: str
    # The level at which an admin must have enabled the namespace for the web server.
    level: str = "read"
    group: str = GROUP

    @classmethod
    def to_list(cls, kind: Kind) -> "Right":
        return cls("list", kind.plural, group=kind.group)

    def __str__(self) -> str:
        return f"{self.verb} {self.resource}" + (f".{self.group}" if self.group else "")


READ_LOGS = Right("get", "pods/log", group="")
DOWNLOAD = Right("get", "files")
DECIDE = Right("create", Kind.APPROVAL.plural, "review")
START = Right("create", Kind.WORKFLOW.plural, "operate")
CONTROL = Right("patch", Kind.WORKFLOW.plural, "operate")
SIGNAL = Right("create", Kind.SIGNAL.plural, "operate")
UPLOAD = Right("create", "files", "operate")


class Rights:
    """Answers for the user of a kubeconfig, who is also the one that the client acts as."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._recent = cluster, Recent[bool](RIGHTS_SECONDS, most=50_000)

    async def why_not(self, user: User, right: Right, namespace: str, *, afresh: bool = False) -> str | None:
        """Return why the user lacks the right, and what an admin can do about that, or None if they have it."""

        async def is_allowed(where: str) -> bool:
            return await self._recent.get((user, right, where), lambda: self._review(user, right, where))

        # For someone with a ClusterRoleBinding, one answer serves all namespaces.
        if (
            await self._review(user, right, namespace)
            if afresh
            else await is_allowed("") or await is_allowed(namespace)
        ):
            return None
        return f"{user} may not {right} in namespace {namespace}; ask an admin for a RoleBinding that allows it"

    async def _review(self, user: User, right: Right, namespace: str) -> bool:
        resource, _, subresource = right.resource.partition("/")
        what = {"verb": right.verb, "group": right.group, "resource": resource, "subresource": subresource}
        kind, subject = self._subject(user)
        spec = subject | {"resourceAttributes": what | {"namespace": namespace}}
        review = await self._cluster.create(kind, kind.header() | {"metadata": {"namespace": ""}, "spec": spec})
        return bool(review["status"]["allowed"])

    def _subject(self, user: User) -> tuple[Kind, Object]:
        return Kind.SELF_ACCESS_REVIEW, {}


class SignedInRights(Rights):
    """Answers for people who have signed in. `namespaces` has the metadata of those that the server serves."""

    def __init__(self, cluster: Cluster, namespaces: Mapping[str, Object]) -> None:
        super().__init__(cluster)
        self._namespaces = namespaces

    async def why_not(self, user: User, right: Right, namespace: str, *, afresh: bool = False) -> str | None:
        if refusal := await super().why_not(user, right, namespace, afresh=afresh):
            return refusal
        if self._namespaces.get(namespace, {}).get("labels", {}).get(web.LEVELS[right.level]) == "true":
            return None
        command = web.enable_command(namespace, right.level)
        return f"namespace {namespace} does not let the web server do this; an admin allows it with: {command}"

    def _subject(self, user: User) -> tuple[Kind, Object]:
        return Kind.ACCESS_REVIEW, {"user": user.name, "groups": list(user.groups)}
