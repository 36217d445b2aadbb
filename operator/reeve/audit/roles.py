"""This module says which roles every account has anyway, and which rights would let a worker out of its sandbox."""

from collections.abc import Sequence

from reeve.api import names
from reeve.api.data import Object
from reeve.api.grants import allows
from reeve.api.kubernetes.kinds import Kind

EVERYONES_ROLES = {
    # Kubernetes gives these to every account. They allow only discovery, and asking about oneself.
    "system:basic-user",
    "system:discovery",
    "system:public-info-viewer",
    "system:service-account-issuer-discovery",
    "system:cluster-trust-bundle-discovery",
    # OpenShift adds these. The first lets a namespace's pods pull that namespace's images.
    "system:image-puller",
    "basic-user",
    "cluster-status",
    "console-extensions-reader",
    "helm-chartrepos-viewer",
    "self-access-reviewer",
    "system:build-strategy-docker",
    "system:build-strategy-jenkinspipeline",
    "system:build-strategy-source",
    "system:oauth-token-deleter",
    "system:openshift:discovery",
    "system:openshift:public-info-viewer",
    "system:openshift:scc:restricted-v2",
    "system:scope-impersonation",
    "system:webhook",
}
WRITE = ("create", "update", "patch")
DANGERS: dict[str, list[tuple[Sequence[str], str, Sequence[str]]]] = {
    "reads Secrets": [(("get", "list", "watch"), "", ("secrets",))],
    "can use all of the namespace's files": [(("create",), names.GROUP, ("filetickets",))],
    "can run or enter other pods": [
        (WRITE, "", ("pods", "pods/ephemeralcontainers", "replicationcontrollers")),
        (("create", "get"), "", ("pods/exec", "pods/attach")),
        (WRITE, "batch", ("jobs", "cronjobs")),
        (WRITE, "apps", ("deployments", "statefulsets", "daemonsets", "replicasets")),
    ],
    "can gain other rights": [
        (("create",), "", ("serviceaccounts/token", "secrets")),
        (("impersonate",), "", ("serviceaccounts",)),
        (("restore",), names.GROUP, ("backups",)),
        (("bind", "escalate"), Kind.ROLE.group, ("roles", "clusterroles")),
        (WRITE, Kind.NETWORK_POLICY.group, ("networkpolicies",)),
        (
            WRITE,
            names.GROUP,
            (
                "workers",
                "triggers",
                "idempotencyrecords",
                "workflows/status",
                "workflowtemplates/status",
                "tasks/status",
            ),
        ),
    ],
}


def danger(rules: Sequence[Object]) -> str | None:
    """Return how the rules would let a worker out of its sandbox, or None if they would not."""
    if any("*" in (rule.get(key) or ()) for rule in rules for key in ("verbs", "apiGroups", "resources")):
        return "has a wildcard"
    for harm, ways in DANGERS.items():
        rights = (
            (verb, group, resource) for verbs, group, resources in ways for verb in verbs for resource in resources
        )
        if any(allows(rule, *right) for right in rights for rule in rules):
            return harm
    return None
