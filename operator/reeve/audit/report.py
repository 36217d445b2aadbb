"""This module builds the audit's report. `reeve audit -o json` prints these models as they are."""

from reeve.api import files, names
from reeve.api.data import Object
from reeve.api.environments import PackageIndex
from reeve.api.grants import secret_names
from reeve.api.schema.base import Model
from reeve.api.v1alpha1.access import Access
from reeve.api.v1alpha1.worker import WorkerSpec
from reeve.audit.findings import COMMON_POD_LABELS, AuditFinding, findings, pod_labels
from reeve.audit.inventory import Binding, Inventory
from reeve.audit.roles import WRITE
from reeve.install.parts import SERVICES

WRITTEN = ("workflows", "workflowtemplates", "tasks", "workers", "approvals", "signals", "triggers", "backups", "files")


class Rights(Model):
    """The rules that one binding gives to the operator, a service, or a ServiceAccount that Workers share."""

    # None for a cluster-wide binding.
    namespace: str | None
    binding: str
    rules: list[Object]


class WorkerReach(Model):
    """Everything that one Worker's pods are given access to."""

    namespace: str
    name: str
    # None if the Worker runs in the operator's Python image.
    image: str | None
    secrets: list[str]
    config_maps: list[str]
    claims: list[str]
    roles: dict[str, list[Object]]
    networks: list[str]
    network_policies: list[str]
    service_account_annotations: dict[str, str]
    # None if each attempt has a ServiceAccount of its own.
    service_account: str | None
    service_account_bindings: list[Rights]
    approval: Object | None
    # How many pods hold all of this while no attempt runs.
    standby: int


class BuilderReach(PackageIndex):
    """What the Tasks that install `run.requirements` are given in one namespace."""

    namespace: str
    network_policies: list[str]


class Writers(Model):
    """The subjects that may create or change one of Reeve's resources in a namespace, or for `backups`, restore one."""

    namespace: str
    resource: str
    subjects: list[str]


class Report(Model):
    operator: list[Rights]
    # By the service's ServiceAccount. A service that is not installed is left out.
    services: dict[str, list[Rights]]
    workers: list[WorkerReach]
    builders: list[BuilderReach]
    writers: list[Writers]
    findings: list[AuditFinding]


def audit(inventory: Inventory, only: str | None = None) -> Report:
    """Return the report for all enabled namespaces, or only for the namespace `only`."""
    namespaces = [name for name in inventory.enabled if only in (None, name)]
    return Report(
        operator=_own_rights(inventory.operator_bindings, only),
        services={
            service.account: rights
            for service in SERVICES
            if (rights := _own_rights(inventory.service_bindings(service.account), only))
        },
        workers=[
            _reach(inventory, namespace, name, worker.spec)
            for namespace in namespaces
            for name, worker in inventory.workers(namespace).items()
            if not worker.problem
        ],
        builders=[reach for namespace in namespaces if (reach := _builder_reach(inventory, namespace))],
        writers=[_writers(inventory, namespace, resource) for namespace in namespaces for resource in WRITTEN],
        findings=sorted(findings(inventory, namespaces, only), key=lambda finding: finding.severity),
    )


def _own_rights(bindings: list[Binding], only: str | None) -> list[Rights]:
    shown = (binding for binding in bindings if only is None or binding.namespace in (None, only))
    return [_rights(binding) for binding in shown if binding.rules and not binding.is_stock]


def _rights(binding: Binding) -> Rights:
    return Rights(namespace=binding.namespace, binding=binding.title, rules=list(binding.rules))


def _reach(inventory: Inventory, namespace: str, name: str, spec: WorkerSpec) -> WorkerReach:
    access = spec.access or Access()
    bindings = inventory.account_bindings(namespace, access.service_account) if access.service_account else []
    return WorkerReach(
        namespace=namespace,
        name=name,
        image=spec.run.image,
        secrets=sorted(set(secret_names(access))),
        config_maps=sorted({one.name for one in access.config_maps or ()}),
        claims=sorted({one.claim for one in access.volumes or ()}),
        roles={role.name: inventory.rules(role.name, namespace) for role in access.roles or ()},
        networks=list(access.networks or ()),
        network_policies=inventory.policies_selecting(namespace, pod_labels(name, spec)),
        service_account_annotations=access.service_account_annotations or {},
        service_account=access.service_account,
        service_account_bindings=list(map(_rights, bindings)),
        approval=spec.approval.to_json() if spec.approval else None,
        standby=spec.standby or 0,
    )


def _builder_reach(inventory: Inventory, namespace: str) -> BuilderReach | None:
    if (source := PackageIndex.granted_by(inventory.grants(namespace))) is None:
        return None
    own = [names.ENVIRONMENT, names.API_SERVER, files.LABEL]
    own += [names.NETWORK_PREFIX + source.network] if source.network else []
    policies = inventory.policies_selecting(namespace, COMMON_POD_LABELS | dict.fromkeys(own, "true"))
    return BuilderReach(**dict(source), namespace=namespace, network_policies=policies)


def _writers(inventory: Inventory, namespace: str, resource: str) -> Writers:
    verbs = ("restore",) if resource == "backups" else WRITE
    subjects = {
        subject
        for binding in inventory.bindings
        if binding.namespace in (None, namespace)
        if any(binding.allows(verb, names.GROUP, resource) for verb in verbs)
        for subject in binding.subjects
    }
    return Writers(namespace=namespace, resource=resource, subjects=sorted(subjects))
