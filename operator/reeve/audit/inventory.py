"""The inventory holds the objects that an audit reads, and resolves RBAC over them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from reeve.api import names
from reeve.api.data import Object
from reeve.api.grants import GRANTS_ROLE, allows
from reeve.api.hooks import TRIGGERS_ROLE
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.gates import ACCOUNT_PREFIX
from reeve.api.v1alpha1.worker import Worker
from reeve.audit.roles import EVERYONES_ROLES, danger
from reeve.install import shipped
from reeve.install.shipped import ACCOUNT, HOME
from reeve.sandbox.identity import report_rule

KINDS = (
    Kind.NAMESPACE,
    Kind.ROLE,
    Kind.ROLE_BINDING,
    Kind.CLUSTER_ROLE,
    Kind.CLUSTER_ROLE_BINDING,
    Kind.POLICY,
    Kind.POLICY_BINDING,
    Kind.NETWORK_POLICY,
    Kind.WORKER,
)
OPERATOR = f"ServiceAccount {HOME}/{ACCOUNT}"


def groups_of_accounts(namespace: str) -> set[str]:
    """Return the groups that every ServiceAccount of the namespace belongs to, as subjects like "Group NAME"."""
    groups = ("system:authenticated", "system:serviceaccounts", f"system:serviceaccounts:{namespace}")
    return {f"Group {group}" for group in groups}


def _subject(subject: Object, namespace: str | None) -> str:
    """Return a binding's subject as "Kind name". A ServiceAccount reads the same if it was written as a User."""
    kind, name = subject["kind"], str(subject["name"])
    if kind == "ServiceAccount":
        return f"ServiceAccount {subject.get('namespace') or namespace}/{name}"
    if kind == "User" and name.startswith(ACCOUNT_PREFIX):
        return "ServiceAccount " + name.removeprefix(ACCOUNT_PREFIX).replace(":", "/", 1)
    return f"{kind} {name}"


@dataclass(frozen=True)
class Binding:
    """A RoleBinding or ClusterRoleBinding, with the rules of the role that it refers to."""

    title: str
    # None for a ClusterRoleBinding.
    namespace: str | None
    role: str
    subjects: frozenset[str]
    rules: Sequence[Object]
    is_to_cluster_role: bool

    @property
    def is_stock(self) -> bool:
        """True if the binding is to a ClusterRole that the platform gives to every account, and that is harmless."""
        return self.is_to_cluster_role and self.role in EVERYONES_ROLES and not danger(self.rules)

    def allows(self, verb: str, group: str, resource: str) -> bool:
        return any(allows(rule, verb, group, resource) for rule in self.rules)


@dataclass(frozen=True)
class Inventory:
    """A cluster's objects of each kind in KINDS, from all namespaces."""

    objects: Mapping[Kind, Sequence[Object]]

    @cached_property
    def _index(self) -> dict[tuple[Kind, str | None], dict[str, Object]]:
        index: dict[tuple[Kind, str | None], dict[str, Object]] = {}
        for kind, bodies in self.objects.items():
            for body in bodies:
                index.setdefault((kind, body["metadata"].get("namespace")), {})[body["metadata"]["name"]] = body
        return index

    def named(self, kind: Kind, namespace: str | None = None) -> dict[str, Object]:
        """Return the objects of a kind in a namespace, by name. Omit the namespace for a cluster-scoped kind."""
        return self._index.get((kind, namespace), {})

    def rules(self, role: str, namespace: str | None) -> list[Object]:
        """Return the rules of a Role, or of a ClusterRole if `namespace` is None. A missing role has no rules."""
        return self.named(Kind.ROLE if namespace else Kind.CLUSTER_ROLE, namespace).get(role, {}).get("rules") or []

    def grants(self, namespace: str) -> list[Object]:
        """Return the rules of the namespace's Role `reeve-grants`."""
        return self.rules(GRANTS_ROLE, namespace)

    def granted_to_triggers(self, namespace: str, resource: str) -> list[str]:
        """Return the names of the `secrets` or `workflowtemplates` that the namespace's Triggers may name."""
        rules = (rule for rule in self.rules(TRIGGERS_ROLE, namespace) if resource in (rule.get("resources") or ()))
        return sorted({name for rule in rules for name in rule.get("resourceNames") or ()})

    def workers(self, namespace: str) -> dict[str, Worker]:
        return {name: Worker.parse(body) for name, body in sorted(self.named(Kind.WORKER, namespace).items())}

    @cached_property
    def bindings(self) -> list[Binding]:
        """Return all bindings but the one that lets everyone reach the file service, which gives nothing by itself."""
        found = (
            self._binding(kind, body)
            for kind in (Kind.CLUSTER_ROLE_BINDING, Kind.ROLE_BINDING)
            for body in self.objects[kind]
        )
        proxy = shipped.objects("files", Kind.ROLE)["reeve-files-proxy"]["rules"]
        return [binding for binding in found if (binding.namespace, binding.rules) != (HOME, proxy)]

    def _binding(self, kind: Kind, body: Object) -> Binding:
        namespace, role = body["metadata"].get("namespace"), body["roleRef"]
        return Binding(
            f"{kind.title} {body['metadata']['name']}",
            namespace,
            role["name"],
            frozenset(_subject(subject, namespace) for subject in body.get("subjects") or ()),
            self.rules(role["name"], namespace if role["kind"] == Kind.ROLE.title else None),
            is_to_cluster_role=role["kind"] != Kind.ROLE.title,
        )

    def bindings_of(self, subjects: set[str]) -> Iterator[Binding]:
        """Return the bindings that name any of the subjects."""
        return (binding for binding in self.bindings if binding.subjects & subjects)

    def account_bindings(self, namespace: str, account: str) -> list[Binding]:
        """Return the bindings that name a ServiceAccount, except those for the reports of attempts that run as it."""
        named = self.bindings_of({f"ServiceAccount {namespace}/{account}"})
        return [one for one in named if not (one.namespace == namespace and list(one.rules) == [report_rule(one.role)])]

    @cached_property
    def operator_bindings(self) -> list[Binding]:
        return list(self.bindings_of({OPERATOR, *groups_of_accounts(HOME)}))

    def service_bindings(self, account: str) -> list[Binding]:
        """Return the bindings that name one of Reeve's services. Those for its groups are among the operator's."""
        return list(self.bindings_of({f"ServiceAccount {HOME}/{account}"}))

    def has_label(self, namespace: str, label: str) -> bool:
        return bool(
            self.named(Kind.NAMESPACE).get(namespace, {}).get("metadata", {}).get("labels", {}).get(label) == "true"
        )

    @cached_property
    def enabled(self) -> list[str]:
        """Return the names of the namespaces in which the operator is enabled.

        A namespace counts if it has the label, or if the operator may create Jobs in it: a compromised operator would
        not need the label.
        """
        with_role = {one.namespace for one in self.operator_bindings if one.allows("create", "batch", "jobs")}
        return sorted(
            name
            for name, body in self.named(Kind.NAMESPACE).items()
            if name in with_role or body["metadata"].get("labels", {}).get(names.ENABLED) == "true"
            if "deletionTimestamp" not in body["metadata"]
        )

    def policies_selecting(self, namespace: str, labels: Mapping[str, str]) -> list[str]:
        """Return the names of the NetworkPolicies that apply to a pod with these labels."""
        policies = self.named(Kind.NETWORK_POLICY, namespace).items()
        return sorted(name for name, policy in policies if selects(policy["spec"].get("podSelector") or {}, labels))


def selects(selector: Object, labels: Mapping[str, str]) -> bool:
    """True if the label selector matches the labels."""

    def holds(term: Object) -> bool:
        found = term["key"] in labels if "Exist" in term["operator"] else labels.get(term["key"]) in term["values"]
        return found == (term["operator"] in ("Exists", "In"))

    exact = (selector.get("matchLabels") or {}).items()
    return all(labels.get(key) == value for key, value in exact) and all(
        map(holds, selector.get("matchExpressions") or ())
    )
