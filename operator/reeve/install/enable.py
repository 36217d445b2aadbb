"""This module renders the manifests that enable a namespace.

It fills in manifests/namespace as text, so that the comments in those files reach the user.
"""

import json
import re
from collections.abc import Sequence

from reeve.api.data import Object
from reeve.api.grants import GRANTS_ROLE, Grant, Grantable, rules_for
from reeve.api.hooks import TRIGGERS_ROLE
from reeve.api.names import SHARD
from reeve.api.platform import SETTINGS, check_settings
from reeve.api.schema.fields import DNS_LABEL, DNS_SUBDOMAIN
from reeve.api.text import quote
from reeve.api.v1alpha1.access import check_account
from reeve.install import network, python_index, shipped
from reeve.install.parts import FILES_PART, HOOKS_PART, KEEP_LOGS_PART, web_parts
from reeve.install.receiver import TriggerGrants
from reeve.install.whole import check_shard

# These are granted as KEY=VALUE, and not by name.
PAIRS = (Grantable.ACCOUNT_ANNOTATION, Grantable.POD_LABEL, Grantable.POD_ANNOTATION)
OWN_ROLES = (
    GRANTS_ROLE,
    "reeve-operator",
    "reeve-files",
    "reeve-keep-logs",
    "reeve-hooks",
    "reeve-triggers",
    "reeve-web",
    "reeve-web-review",
    "reeve-web-operate",
)


def name_pattern(kind: Grantable) -> str:
    """Return the pattern that a grant's name must match. The chart's schema uses it too."""
    if kind in SETTINGS:
        return SETTINGS[kind][0]
    if kind in python_index.NAMES:
        return python_index.NAMES[kind][0]
    if kind in PAIRS:
        return r"^[^=\s]+=[\s\S]*$"
    return r"^[^/%*,\s]+$" if kind is Grantable.ROLE else DNS_SUBDOMAIN


def check(namespace: str, grants: Sequence[Grant], shard: str | None) -> None:
    """Raise ValueError if the namespace, a grant or the shard is not acceptable."""
    if shard is not None:
        check_shard(shard)
    if len(namespace) > 63 or not re.fullmatch(DNS_LABEL, namespace):
        raise ValueError(f"{quote(namespace)} is not a namespace's name; use lower-case letters, digits and hyphens")
    if namespace == shipped.HOME:
        raise ValueError(f"{shipped.HOME} is the operator's own namespace, where no worker may run; choose another")
    check_settings(grants)
    python_index.check_index(grants)
    for kind, name in (grant for grant in grants if grant.kind not in SETTINGS):
        if kind is Grantable.SERVICE_ACCOUNT:
            check_account(name)
        if kind in PAIRS and not re.fullmatch(name_pattern(kind), name):
            raise ValueError(f"{quote(name)} is not KEY=VALUE; a label or annotation is granted with its value")
        if kind is Grantable.ROLE and name in OWN_ROLES:
            raise ValueError(f"the Role {name} is Reeve's own, and cannot be given to a worker")
        if not re.fullmatch(name_pattern(kind), name):
            raise ValueError(f"{quote(name)} is not the name of one of {kind.resource}; repeat the option for each")


def manifests(
    namespace: str,
    grants: Sequence[Grant] = (),
    api_server: Sequence[network.Endpoint] = (),
    shard: str | None = None,
    *,
    existing_rules: Sequence[Object] = (),
    cilium: bool = False,
    files: bool = False,
    keep_logs: bool = False,
    hooks: TriggerGrants | None = None,
    web: str | None = None,
) -> str:
    """Return the YAML that enables the namespace with these grants. Raise ValueError for a bad argument.

    With `hooks`, even if it grants nothing, the receiver serves the namespace. `web` is the web server's level.
    """
    check(namespace, grants, shard)
    wanted = {FILES_PART: files or keep_logs, KEEP_LOGS_PART: keep_logs, HOOKS_PART: hooks is not None}
    parts = [part for part in wanted if wanted[part]] + web_parts(web)
    bases = ("namespace", *(part.base for part in parts))
    text = "---\n".join(path.read_text(encoding="utf-8") for base in bases for path in shipped.files(base))
    text = network.narrowed(text, api_server) + (f"---\n{network.cilium_policy(api_server)}" if cilium else "")
    for part in parts:
        text = text.replace("  labels:\n", f'  labels:\n    {part.label}: "true"\n', 1)
        grants = [*grants, *part.grants]
    # Quoted, or YAML would read a namespace named `no` or `123` as something else.
    text = re.sub(r"(?m)(name|namespace): default(?=}|$)", rf'\1: "{namespace}"', text)
    if shard:
        text = text.replace("  labels:\n", f'  labels:\n    {SHARD}: "{shard}"\n', 1)
    kept = python_index.without_replaced(existing_rules, grants)
    text = _with_rules(text, GRANTS_ROLE, rules_for(grants, kept))
    return _with_rules(text, TRIGGERS_ROLE, hooks.rules()) if hooks else text


def _with_rules(text: str, role: str, rules: Sequence[Object]) -> str:
    """Fill in the rules of a Role that the text has with none."""
    before, name, after = text.partition(f"kind: Role\nmetadata: {{name: {role},")
    lines = "".join(f"- {json.dumps(rule)}\n" for rule in rules)
    return before + name + after.replace("rules: []\n", f"rules:\n{lines}", 1) if rules else text
