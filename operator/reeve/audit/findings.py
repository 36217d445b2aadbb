"""These are the audit's checks, each named for what it finds.

A serious finding means that a guarantee of the threat model does not hold.
"""

import ipaddress
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from itertools import product
from typing import Any

from reeve.api import grants, hooks, names
from reeve.api.data import Object
from reeve.api.environments import INDEX_GRANTS, PackageIndex
from reeve.api.grants import GRANTS_ROLE, Grant, Grantable, allows
from reeve.api.kubernetes.kinds import Kind
from reeve.api.platform import Platform
from reeve.api.schema.base import Model
from reeve.api.stored import label_value
from reeve.api.v1alpha1.worker import WorkerSpec
from reeve.audit.inventory import Inventory, groups_of_accounts
from reeve.audit.roles import danger
from reeve.install import shipped
from reeve.install.parts import SERVICES, Service
from reeve.install.receiver import SECRETS_RULE, TEMPLATES_RULE
from reeve.sandbox import access

# The API server adds these defaults to a policy, so they do not count as alterations.
DEFAULTS = {"matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {}, "scope": "*"}
COMMON_POD_LABELS = {names.TASK_UID: "", names.TASK: "", names.JOB: "", "app.kubernetes.io/managed-by": "reeve"}


class Severity(StrEnum):
    SERIOUS = "serious"
    WARNING = "warning"


class AuditFinding(Model):
    """One problem that a check found. `namespace` is None if the problem is cluster-wide."""

    severity: Severity
    check: str
    namespace: str | None
    message: str


def _serious(check: str, namespace: str | None, message: str) -> AuditFinding:
    return AuditFinding(severity=Severity.SERIOUS, check=check, namespace=namespace, message=message)


def _warning(check: str, namespace: str, message: str) -> AuditFinding:
    return AuditFinding(severity=Severity.WARNING, check=check, namespace=namespace, message=message)


def pod_labels(name: str, spec: WorkerSpec) -> dict[str, str]:
    """Return the labels that a NetworkPolicy can select this Worker's pods by. Per-Task values are empty."""
    return COMMON_POD_LABELS | {names.WORKER: label_value(name)} | access.labels(spec)


def _without_defaults(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_defaults(item) for key, item in value.items() if (key, item) not in DEFAULTS.items()}
    return [_without_defaults(item) for item in value] if isinstance(value, list) else value


def _missing_or_altered(
    found: Object | None, wanted: Object, namespace: str | None, fix: str
) -> Iterator[AuditFinding]:
    title = f"{wanted['kind']} {wanted['metadata']['name']}"
    if found is None:
        yield _serious("PolicyMissing", namespace, f"{title} is missing; {fix}")
    elif _without_defaults(found["spec"]) != wanted["spec"]:
        yield _serious("PolicyAltered", namespace, f"{title} is not as this version of Reeve ships it; {fix}")


def admission_policies(inventory: Inventory) -> Iterator[AuditFinding]:
    """Find shipped admission policies and bindings that are missing or were altered."""
    for kind in (Kind.POLICY, Kind.POLICY_BINDING):
        for name, wanted in shipped.objects("policies", kind).items():
            yield from _missing_or_altered(
                inventory.named(kind).get(name), wanted, None, "recreate it from `reeve manifests`"
            )


def single_rights(rule: Object) -> Iterator[tuple[str, ...]]:
    """Expand an RBAC rule into (verb, group, resource, name) tuples."""
    fields = (rule.get(key) or () for key in ("verbs", "apiGroups", "resources"))
    # "" stands for any name: no object has that name, so only a rule without resourceNames allows it.
    return product(*fields, rule.get("resourceNames") or ("",))


def operator_with_extra_rights(inventory: Inventory, only: str | None) -> Iterator[AuditFinding]:
    """Find bindings that give the operator more than the shipped roles and the namespaces' grants do.

    If `only` names a namespace, the bindings in other workload namespaces are skipped.
    """
    everywhere = shipped.objects("", Kind.CLUSTER_ROLE)["reeve-namespaces"]["rules"]
    at_home = [rule | {"resourceNames": None} for rule in shipped.objects("", Kind.ROLE)["reeve-lease"]["rules"]]
    at_home += shipped.objects("", Kind.ROLE)["reeve-find-files"]["rules"]
    elsewhere = shipped.objects("namespace", Kind.ROLE)["reeve-operator"]["rules"]
    for binding in inventory.operator_bindings:
        place = binding.namespace
        if binding.is_stock or (only and place not in (None, only, shipped.HOME)):
            continue
        expected = everywhere if place is None else at_home if place == shipped.HOME else elsewhere
        is_grants = binding.role == GRANTS_ROLE and place is not None
        extra = [
            f"{verb} {resource}" + (" of any name" if is_grants and not name else "")
            for rule in binding.rules
            for verb, group, resource, name in single_rights(rule)
            if not any(allows(allowed, verb, group, resource, name) for allowed in expected)
            if not (is_grants and name and (verb, group, resource) in (kind.value for kind in Grantable))
        ]
        if extra:
            message = f"{binding.title} lets the operator {', '.join(list(dict.fromkeys(extra))[:5])}; remove that"
            yield _serious("OperatorOverprivileged", place, message)


def _shipped_rights(inventory: Inventory, service: Service, place: str | None) -> list[Object]:
    """Return the rules that a service is meant to have in a namespace, or cluster-wide if `place` is None."""
    if place is None:
        return list(shipped.objects(service.base, Kind.CLUSTER_ROLE)[service.account]["rules"])
    bases = (part.base for part in service.parts if inventory.has_label(place, part.label))
    return [rule for base in bases for role in shipped.objects(base, Kind.ROLE).values() for rule in role["rules"]]


def service_with_extra_rights(inventory: Inventory, only: str | None) -> Iterator[AuditFinding]:
    """Find bindings that give a service more than the shipped roles do, such as one left by a part that is now off."""
    for service in SERVICES:
        for binding in inventory.service_bindings(service.account):
            if only and binding.namespace not in (None, only, shipped.HOME):
                continue
            expected = _shipped_rights(inventory, service, binding.namespace)
            if binding.role == hooks.TRIGGERS_ROLE and inventory.has_label(binding.namespace or "", hooks.LABEL):
                named = [name for rule in binding.rules for name in rule.get("resourceNames") or ()]
                expected += [rule | {"resourceNames": named} for rule in (SECRETS_RULE, TEMPLATES_RULE) if named]
            rights = (right for rule in binding.rules for right in single_rights(rule))
            extra = [f"{one[0]} {one[2]}" for one in rights if not any(allows(rule, *one) for rule in expected)]
            if extra:
                listed = ", ".join(list(dict.fromkeys(extra))[:5])
                message = f"{binding.title} lets {service.account} {listed}; remove that"
                yield _serious("ServiceOverprivileged", binding.namespace, message)


def service_network_altered(inventory: Inventory, namespace: str) -> Iterator[AuditFinding]:
    """Find a missing or altered NetworkPolicy of one of the parts that the namespace has."""
    parts = (part for service in SERVICES for part in service.parts if inventory.has_label(namespace, part.label))
    for part in parts:
        for name, wanted in shipped.objects(part.base, Kind.NETWORK_POLICY).items():
            found = inventory.named(Kind.NETWORK_POLICY, namespace).get(name)
            yield from _missing_or_altered(found, wanted, namespace, "run reeve enable --add again")


def pod_security_not_enforced(inventory: Inventory, namespace: str) -> Iterator[AuditFinding]:
    label = "pod-security.kubernetes.io/enforce"
    if inventory.named(Kind.NAMESPACE)[namespace]["metadata"].get("labels", {}).get(label) != "restricted":
        yield _serious("PodSecurityNotEnforced", namespace, f"label the namespace {label}=restricted")


def network_not_closed(inventory: Inventory, namespace: str) -> Iterator[AuditFinding]:
    """Find a missing or altered deny-all policy, and NetworkPolicies that allow workers too much."""
    policies = inventory.named(Kind.NETWORK_POLICY, namespace)
    deny = shipped.objects("namespace", Kind.NETWORK_POLICY)["reeve-deny-all"]
    yield from _missing_or_altered(policies.get("reeve-deny-all"), deny, namespace, "run reeve enable again")
    for name in inventory.policies_selecting(namespace, COMMON_POD_LABELS):
        if policies[name]["spec"].get("egress") or policies[name]["spec"].get("ingress"):
            message = (
                f"NetworkPolicy {name} allows traffic for every worker; make it skip pods labelled {names.TASK_UID}"
            )
            yield _serious("NetworkOpenToAll", namespace, message)
    egress = policies.get("reeve-api-server", {}).get("spec", {}).get("egress") or ()
    peers = [peer.get("ipBlock", {}).get("cidr") for rule in egress for peer in rule.get("to") or [{}]]
    if any(cidr is None or ipaddress.ip_network(cidr, strict=False).num_addresses > 256 for cidr in peers):
        message = "NetworkPolicy reeve-api-server allows more than the API server; reeve enable writes its address"
        yield _warning("NetworkWide", namespace, message)


def dangerous_role_granted(inventory: Inventory, namespace: str) -> Iterator[AuditFinding]:
    """Find granted Roles that would let a worker out of its sandbox."""
    for name in inventory.named(Kind.ROLE, namespace):
        offered = any(allows(rule, *Grantable.ROLE.value, name) for rule in inventory.grants(namespace))
        if offered and (harm := danger(inventory.rules(name, namespace))):
            message = f"Role {name} {harm}, and {GRANTS_ROLE} offers it to Workers; narrow it"
            yield _serious("DangerousRole", namespace, message)


def dangerous_account_granted(inventory: Inventory, namespace: str) -> Iterator[AuditFinding]:
    """Find granted ServiceAccounts with a binding that would let a worker out of its sandbox."""
    rules = (rule for rule in inventory.grants(namespace) if allows(rule, *Grantable.SERVICE_ACCOUNT.value))
    for account in dict.fromkeys(name for rule in rules for name in rule.get("resourceNames") or ()):
        for binding in inventory.account_bindings(namespace, account):
            if harm := danger(binding.rules):
                place = f" in {binding.namespace}" if binding.namespace else ""
                message = (
                    f"ServiceAccount {account} {harm} through {binding.title}{place}, "
                    f"and {GRANTS_ROLE} offers it to Workers; remove that binding"
                )
                yield _serious("DangerousAccount", namespace, message)


def binding_for_every_worker(inventory: Inventory, namespace: str) -> Iterator[AuditFinding]:
    """Find bindings to a group that every worker's ServiceAccount belongs to."""
    groups = groups_of_accounts(namespace)
    for binding in inventory.bindings_of(groups):
        if not binding.is_stock:
            place = f" in {binding.namespace}" if binding.namespace else ""
            group = min(binding.subjects & groups)
            message = f"{binding.title}{place} gives {binding.role} to {group}, which every worker is in; name accounts"
            yield _serious("BindingForEveryWorker", namespace, message)


def unused_grant(inventory: Inventory, namespace: str) -> Iterator[AuditFinding]:
    workers = (worker for worker in inventory.workers(namespace).values() if not worker.problem)
    used = {grant for worker in workers for grant in grants.needed(worker.spec)} | {
        grants.FILES_GRANT,
        grants.HOOKS_GRANT,
        grants.WEB_GRANT,
    }
    used |= set(Platform.of(inventory.grants(namespace)).settings)
    # Any inline step may ask for requirements, so the grants of a package index are never unused.
    has_index = PackageIndex.granted_by(inventory.grants(namespace))
    kinds = [kind for kind in Grantable if not (has_index and kind in INDEX_GRANTS)]
    for rule, kind in product(inventory.grants(namespace), kinds):
        for name in rule.get("resourceNames") or () if allows(rule, *kind.value) else ():
            if Grant(kind, name) not in used:
                yield _warning("UnusedGrant", namespace, f"no Worker asks for {kind.resource}/{name}; remove the grant")


def trigger_secret_shared(inventory: Inventory, namespace: str) -> Iterator[AuditFinding]:
    """Find Secrets that both the receiver and Workers can have, so that each could use the other's credentials."""
    for name in inventory.granted_to_triggers(namespace, "secrets"):
        if any(allows(rule, *Grantable.SECRET.value, name) for rule in inventory.grants(namespace)):
            message = f"Secret {name} is granted to both Triggers and Workers; give the Triggers a Secret of their own"
            yield _warning("TriggerSecretShared", namespace, message)


def index_without_tls(inventory: Inventory, namespace: str) -> Iterator[AuditFinding]:
    source = PackageIndex.granted_by(inventory.grants(namespace))
    if source and source.secret and source.index.startswith("http:"):
        message = f"the login in Secret {source.secret} goes to {source.index} unencrypted; use an https URL"
        yield _warning("IndexWithoutTLS", namespace, message)


def worker_problems(inventory: Inventory, namespace: str) -> Iterator[AuditFinding]:
    """Find Workers that are invalid, run an image with no digest, or ask for something that is not granted."""
    for name, worker in inventory.workers(namespace).items():
        if worker.problem:
            yield _warning("InvalidWorker", namespace, f"Worker {name} cannot be read: {worker.problem}")
            continue
        if (image := worker.spec.run.image) and "@sha256:" not in image:
            yield _warning("UnpinnedImage", namespace, f"Worker {name} runs {image}, whose tag can move; add @sha256:…")
        for kind, wanted in dict.fromkeys(grants.missing(worker.spec, inventory.grants(namespace))):
            yield _warning("NotGranted", namespace, f"Worker {name} asks for {kind.resource}/{wanted}; it cannot run")


IN_EACH_NAMESPACE: tuple[Callable[[Inventory, str], Iterator[AuditFinding]], ...] = (
    pod_security_not_enforced,
    network_not_closed,
    service_network_altered,
    dangerous_role_granted,
    dangerous_account_granted,
    binding_for_every_worker,
    unused_grant,
    trigger_secret_shared,
    index_without_tls,
    worker_problems,
)


def findings(inventory: Inventory, namespaces: Sequence[str], only: str | None) -> Iterator[AuditFinding]:
    """Run the cluster-wide checks, and then every other check in each of the namespaces."""
    yield from admission_policies(inventory)
    yield from operator_with_extra_rights(inventory, only)
    yield from service_with_extra_rights(inventory, only)
    for namespace, check in product(namespaces, IN_EACH_NAMESPACE):
        yield from check(inventory, namespace)
