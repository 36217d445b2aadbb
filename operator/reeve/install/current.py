"""This module reads back how a namespace is enabled, so that `reeve enable --add` can start from there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reeve.api.data import Object
from reeve.api.grants import GRANTS_ROLE
from reeve.api.kubernetes.kinds import Kind
from reeve.api.names import SHARD
from reeve.install.parts import FILES_PART, HOOKS_PART, KEEP_LOGS_PART, WEB_PARTS
from reeve.install.receiver import TriggerGrants

API_SERVER_POLICY = "reeve-api-server"
# Beside the Namespace itself, these objects hold its settings.
SOURCES = {Kind.ROLE: GRANTS_ROLE, Kind.NETWORK_POLICY: API_SERVER_POLICY, Kind.CILIUM_POLICY: API_SERVER_POLICY}


@dataclass(frozen=True)
class Current:
    """A namespace's settings. The defaults are those of a namespace that is not enabled."""

    # The rules of reeve-grants as they stand, so that one which was written by hand is kept too.
    rules: Sequence[Object] = ()
    shard: str | None = None
    # Each is ADDRESS:PORT.
    api_server: Sequence[str] = ()
    cilium: bool = False
    helm_release: str | None = None
    files: bool = False
    keep_logs: bool = False
    # None if the receiver does not serve the namespace.
    hooks: TriggerGrants | None = None
    # The web server's level, or None if it does not serve the namespace.
    web: str | None = None

    @classmethod
    def parse(cls, found: Mapping[Kind, Object], triggers_role: Object | None = None) -> "Current":
        """Read the settings from those of the objects that exist. Raise ValueError if one would be lost."""
        role, policy = found.get(Kind.ROLE, {}), found.get(Kind.NETWORK_POLICY)
        labels = found.get(Kind.NAMESPACE, {}).get("metadata", {}).get("labels", {})
        return cls(
            files=labels.get(FILES_PART.label) == "true",
            keep_logs=labels.get(KEEP_LOGS_PART.label) == "true",
            hooks=TriggerGrants.parse((triggers_role or {}).get("rules") or ())
            if labels.get(HOOKS_PART.label) == "true"
            else None,
            web=next((level for level, part in reversed(WEB_PARTS.items()) if labels.get(part.label) == "true"), None),
            rules=role.get("rules") or (),
            shard=labels.get(SHARD),
            api_server=_addresses(policy["spec"].get("egress") or [{}]) if policy else (),
            cilium=Kind.CILIUM_POLICY in found,
            helm_release=role.get("metadata", {}).get("annotations", {}).get("meta.helm.sh/release-name"),
        )


def _addresses(egress: Sequence[Object]) -> list[str]:
    """Return each ADDRESS:PORT that the rules allow. Raise ValueError if the rules say anything else."""
    pairs = [(peer, port) for rule in egress for peer in rule.get("to") or [{}] for port in rule.get("ports") or [{}]]
    for peer, port in pairs:
        is_plain_port = isinstance(port.get("port"), int) and port.get("protocol", "TCP") == "TCP"
        if not is_plain_port or "endPort" in port or peer.get("ipBlock", {}).keys() != {"cidr"}:
            raise ValueError(
                f"the NetworkPolicy {API_SERVER_POLICY} was changed in a way that --add would undo; move the change to "
                f"a policy of your own, or edit the Role {GRANTS_ROLE} by hand"
            )
    return [f"{peer['ipBlock']['cidr']}:{port['port']}" for peer, port in pairs]
