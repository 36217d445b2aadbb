"""A grant is an entry in a namespace's Role `reeve-grants`. A Worker can be given only what is granted there."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from reeve.api.data import Object
from reeve.api.kubernetes.meta import Meta
from reeve.api.names import GROUP
from reeve.api.v1alpha1.access import Access, PodOptions
from reeve.api.v1alpha1.worker import WorkerSpec

GRANTS_ROLE = "reeve-grants"


class Grantable(Enum):
    """A kind of thing that can be granted, as the RBAC verb, group and resource that stand for it.

    The verb `use` gives no right to read anything. The resources in Reeve's own group exist only as names in RBAC.
    """

    SECRET = ("use", "", "secrets")
    CONFIG_MAP = ("use", "", "configmaps")
    CLAIM = ("use", "", "persistentvolumeclaims")
    ROLE = ("bind", "rbac.authorization.k8s.io", "roles")
    NETWORK = ("use", "networking.k8s.io", "networkpolicies")
    RUNTIME_CLASS = ("use", "node.k8s.io", "runtimeclasses")
    PRIORITY_CLASS = ("use", "scheduling.k8s.io", "priorityclasses")
    ACCOUNT_ANNOTATION = ("use", GROUP, "serviceaccountannotations")
    POD_LABEL = ("use", GROUP, "podlabels")
    POD_ANNOTATION = ("use", GROUP, "podannotations")
    SERVICE = ("use", GROUP, "services")
    SERVICE_ACCOUNT = ("use", "", "serviceaccounts")
    # No Worker asks for these three. They apply to every attempt in the namespace: see `platform.py`.
    IMAGE_PULL_SECRET = ("use", GROUP, "imagepullsecrets")
    USER_ID = ("use", GROUP, "userids")
    MUTATION = ("use", GROUP, "mutations")
    # No Worker can have these three. They are for the Tasks that install `run.requirements`: see `environments.py`.
    PYTHON_INDEX = ("use", GROUP, "pythonindexes")
    PYTHON_NETWORK = ("use", GROUP, "pythonnetworks")
    PYTHON_SECRET = ("use", GROUP, "pythonsecrets")

    def __init__(self, verb: str, group: str, resource: str) -> None:
        self.verb, self.group, self.resource = verb, group, resource

    @property
    def option(self) -> str:
        """The option of `reeve enable` that grants things of this kind."""
        return "--" + self.name.lower().replace("_", "-")

    def rule(self, names: Iterable[str]) -> Object:
        """Return the RBAC rule that grants these names."""
        return {
            "apiGroups": [self.group],
            "resources": [self.resource],
            "resourceNames": [*names],
            "verbs": [self.verb],
        }


class Grant(NamedTuple):
    kind: Grantable
    name: str


# The grant that gives a namespace files. It holds for every Task, with or without a Worker.
FILES_GRANT = Grant(Grantable.SERVICE, "files")
# The grant that says that the receiver of webhooks and callbacks serves the namespace.
HOOKS_GRANT = Grant(Grantable.SERVICE, "hooks")
WEB_GRANT = Grant(Grantable.SERVICE, "web")


def _pairs(entries: Mapping[str, str] | None) -> list[str]:
    return [f"{key}={value}" for key, value in sorted((entries or {}).items())]


def secret_names(access: Access) -> list[str]:
    return [one.name for one in access.secrets or ()] + [one.name for one in access.image_pull_secrets or ()]


def needed(spec: WorkerSpec) -> list[Grant]:
    """Return the grants that a Worker needs, with one entry for each time that its spec mentions a thing."""
    access, pod = spec.access or Access(), spec.pod or PodOptions()
    asked: dict[Grantable, Iterable[str | None]] = {
        Grantable.SECRET: secret_names(access),
        Grantable.CONFIG_MAP: (one.name for one in access.config_maps or ()),
        Grantable.CLAIM: (one.claim for one in access.volumes or ()),
        Grantable.ROLE: (one.name for one in access.roles or ()),
        Grantable.NETWORK: access.networks or (),
        Grantable.RUNTIME_CLASS: [pod.runtime_class_name],
        Grantable.PRIORITY_CLASS: [pod.priority_class_name],
        Grantable.ACCOUNT_ANNOTATION: _pairs(access.service_account_annotations),
        Grantable.POD_LABEL: _pairs(pod.labels),
        Grantable.POD_ANNOTATION: _pairs(pod.annotations),
        Grantable.SERVICE_ACCOUNT: [access.service_account],
    }
    return [Grant(kind, name) for kind, names in asked.items() for name in names if name]


def rules_for(grants: Iterable[Grant], existing: Iterable[Object] = ()) -> list[Object]:
    """Return the rules of a `reeve-grants` Role that holds these grants, and all that the existing rules allow."""
    by_kind: dict[Grantable, dict[str, None]] = {}
    written_by_hand = []
    for rule in existing:
        names = rule.get("resourceNames") or ()
        if kind := next((kind for kind in Grantable if names and rule == kind.rule(names)), None):
            by_kind.setdefault(kind, {}).update(dict.fromkeys(names))
        else:
            written_by_hand.append(rule)
    for grant in grants:
        by_kind.setdefault(grant.kind, {})[grant.name] = None
    return [kind.rule(names) for kind, names in by_kind.items()] + written_by_hand


def allows(rule: Object, verb: str, group: str, resource: str, name: str | None = None) -> bool:
    """True if the RBAC rule allows the request. Without `name`, true if it allows the request for some name."""
    subresource = f"*/{resource.partition('/')[2]}"
    return (
        not {verb, "*"}.isdisjoint(rule.get("verbs") or ())
        and not {group, "*"}.isdisjoint(rule.get("apiGroups") or ())
        and not {resource, subresource, "*"}.isdisjoint(rule.get("resources") or ())
        and (name is None or name in (rule.get("resourceNames") or (name,)))
    )


def missing(spec: WorkerSpec, rules: Iterable[Object]) -> list[Grant]:
    """Return the grants that a Worker needs and the rules do not give."""
    granted = list(rules)
    return [grant for grant in needed(spec) if not any(allows(rule, *grant.kind.value, grant.name) for rule in granted)]


@dataclass(frozen=True, slots=True)
class Role:
    """An RBAC Role, reduced to its metadata and rules."""

    metadata: Meta
    rules: tuple[Object, ...]

    @classmethod
    def parse(cls, body: Object) -> "Role":
        return cls(Meta.parse(body), tuple(body.get("rules") or ()))
