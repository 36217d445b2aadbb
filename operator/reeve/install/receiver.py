"""This module renders the receiver's manifests, and the rules that say what a namespace's Triggers may name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import yaml

from reeve.api import hooks
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.names import GROUP
from reeve.api.schema.fields import DNS_SUBDOMAIN
from reeve.api.text import quote
from reeve.install import shipped

URL = r"^https?://([A-Za-z0-9.-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~/-]*)?$"
# The rules of the Role reeve-triggers, without their names.
SECRETS_RULE: Object = {"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]}
TEMPLATES_RULE: Object = {"apiGroups": [GROUP], "resources": ["workflowtemplates"], "verbs": ["get", "use"]}


@dataclass(frozen=True)
class TriggerGrants:
    """The Secrets and templates that a namespace's Triggers may name."""

    secrets: Sequence[str] = ()
    templates: Sequence[str] = ()

    @classmethod
    def parse(cls, rules: Sequence[Object]) -> "TriggerGrants":
        """Read the grants from the Role's rules. Raise ValueError if a rule says anything else."""
        found: list[list[str]] = [[], []]
        for rule in rules:
            shape = {key: value for key, value in rule.items() if key != "resourceNames"}
            if shape not in (SECRETS_RULE, TEMPLATES_RULE) or not rule.get("resourceNames"):
                raise ValueError(f"the Role {hooks.TRIGGERS_ROLE} has a rule that --add would drop; edit it by hand")
            found[shape == TEMPLATES_RULE] += rule["resourceNames"]
        return cls(*found)

    def __add__(self, other: "TriggerGrants") -> "TriggerGrants":
        return TriggerGrants([*self.secrets, *other.secrets], [*self.templates, *other.templates])

    def rules(self) -> list[Object]:
        """Return the Role's rules. Raise ValueError for a bad name."""
        for name in (*self.secrets, *self.templates):
            if len(name) > 253 or not re.fullmatch(DNS_SUBDOMAIN, name):
                raise ValueError(f"{quote(name)} is not the name of a Secret or template; repeat the option for each")
        pairs = ((SECRETS_RULE, self.secrets), (TEMPLATES_RULE, self.templates))
        # A rule with no names would grant them all.
        return [rule | {"resourceNames": list(dict.fromkeys(names))} for rule, names in pairs if names]


def objects(url: str) -> list[Object]:
    """Return the receiver's objects. `url` is its address from outside, or empty. Raise ValueError for a bad one."""
    if url and not re.fullmatch(URL, url):
        raise ValueError("--hooks-url takes a URL like https://hooks.example.com, with no login and no query")
    found = [body for path in shipped.files("hooks") for body in yaml.safe_load_all(path.read_text(encoding="utf-8"))]
    for body in found if url else ():
        if body["kind"] == Kind.SERVICE.title:
            body["metadata"]["annotations"] = {hooks.URL_ANNOTATION: url}
        elif body["kind"] == Kind.DEPLOYMENT.title:
            body["spec"]["template"]["spec"]["containers"][0]["args"].append(f"--url={url}")
    return found
