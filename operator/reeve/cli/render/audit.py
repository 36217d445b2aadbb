"""Prints an audit's report as tables."""

from collections.abc import Iterator

from reeve.api.data import Object
from reeve.audit.report import Report, Rights, WorkerReach
from reeve.cli.render.tables import print_table


def _rule_text(rule: Object) -> str:
    """Return an RBAC rule as one line, such as `get,list jobs.batch [name]`."""
    groups, resources = rule.get("apiGroups") or (), rule.get("resources") or ()
    targets = [f"{resource}.{group}" if group else resource for group in groups for resource in resources]
    only = f" [{', '.join(rule['resourceNames'])}]" if rule.get("resourceNames") else ""
    return f"{','.join(rule['verbs'])} {', '.join(targets or rule.get('nonResourceURLs') or ())}{only}"


def _grants(worker: WorkerReach) -> Iterator[str]:
    """Yield a line for each thing that the Worker is given."""
    lists = {
        "Secret": worker.secrets,
        "ConfigMap": worker.config_maps,
        "claim": worker.claims,
        "network": worker.networks,
    }
    yield from (f"{kind} {name}" for kind, names in lists.items() for name in names)
    for role, rules in worker.roles.items():
        yield from [f"Role {role}: {_rule_text(rule)}" for rule in rules] or [f"Role {role}: missing or empty"]
    yield from (f"identity {key}={value}" for key, value in worker.service_account_annotations.items())
    if worker.service_account:
        yield f"shared ServiceAccount {worker.service_account}"
    for rights in worker.service_account_bindings:
        through = rights.binding + (f" in {rights.namespace}" if rights.namespace else "")
        yield from [f"{through}: {_rule_text(rule)}" for rule in rights.rules] or [f"{through}: missing or empty"]
    if worker.standby:
        yield f"{worker.standby} standby pod{'s' * (worker.standby != 1)}, even while nothing runs"


def _approvers(worker: WorkerReach) -> list[str]:
    gate = worker.approval or {}
    people = [
        *(f"User {user}" for user in gate.get("users", ())),
        *(f"Group {group}" for group in gate.get("groups", ())),
    ]
    return people + ([f"quorum {gate['quorum']}"] if gate.get("quorum", 1) > 1 else [])


def _print_rights(title: str, given: list[Rights]) -> None:
    # Namespaces with the same binding and rules share a row.
    namespaces: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for rights in given:
        access = (rights.binding, tuple(map(_rule_text, rights.rules)))
        namespaces.setdefault(access, []).append(rights.namespace or "(cluster)")
    print_table(title, ("in", "through", "may"), ((where, *access) for access, where in namespaces.items()))


def print_report(report: Report) -> None:
    _print_rights("The operator", report.operator)
    for account, rights in report.services.items():
        _print_rights(f"The service {account}", rights)
    print_table(
        "Workers",
        ("namespace", "worker", "image", "is given", "network policies", "approved by"),
        (
            (
                one.namespace,
                one.name,
                one.image or "(Python)",
                list(_grants(one)),
                one.network_policies,
                _approvers(one),
            )
            for one in report.workers
        ),
    )
    if report.builders:
        print_table(
            "Builders of Python environments",
            ("namespace", "index", "network", "secret", "network policies"),
            (
                (one.namespace, one.index, one.network or "", one.secret or "", one.network_policies)
                for one in report.builders
            ),
        )
    print_table(
        "Who may write",
        ("namespace", "kind", "who"),
        ((one.namespace, one.resource, one.subjects) for one in report.writers),
    )
    print_table(
        "Findings",
        ("severity", "check", "namespace", "what to do"),
        ((one.severity, one.check, one.namespace or "(cluster)", one.message) for one in report.findings),
    )
