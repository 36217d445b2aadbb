"""This module renders the whole installation, which is what `kubectl apply -k manifests` applies."""

import copy
import json
import re
from collections.abc import Sequence

import yaml

from reeve import VERSION
from reeve.api import names
from reeve.api.crds import DEFINITIONS, crd
from reeve.api.kubernetes.kinds import Kind
from reeve.api.schema.fields import DNS_LABEL, DNS_SUBDOMAIN
from reeve.api.text import quote
from reeve.install import file_service, receiver, shipped, web_server

OPERATOR_IMAGE, PYTHON_IMAGE = f"reeve-operator:{VERSION}", f"reeve-python:{VERSION}"
IMAGE = r"[A-Za-z0-9][-A-Za-z0-9._/:@\[\]]*"
SHARD_LENGTH = 40
# The first operator's objects, of which each shard has a copy.
SHARDED = (
    (Kind.DEPLOYMENT, "reeve"),
    (Kind.DISRUPTION_BUDGET, "reeve"),
    (Kind.ROLE, "reeve-lease"),
    (Kind.ROLE_BINDING, "reeve-lease"),
)


class _PlainDumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def as_yaml(document: object) -> str:
    return yaml.dump(document, Dumper=_PlainDumper, sort_keys=False, width=120, allow_unicode=True)


def check_shard(name: str) -> None:
    """Raise ValueError if the name cannot be a shard's name."""
    if len(name) > SHARD_LENGTH or not re.fullmatch(DNS_LABEL, name):
        advice = f"use at most {SHARD_LENGTH} lower-case letters, digits and hyphens"
        raise ValueError(f"{quote(name)} is not a shard's name; {advice}")


def manifests(
    operator_image: str,
    python_image: str,
    shards: list[str],
    pull_secrets: Sequence[str] = (),
    files: file_service.FileStore | None = None,
    hooks_url: str | None = None,
    web: web_server.SignIn | None = None,
) -> str:
    """Return the YAML for the CRDs, the admission policies, the operators, and any services.

    `files` adds the file service. `hooks_url` adds the receiver, and is empty if only the cluster is to reach that.
    `web` adds the web server.
    """
    for image in (operator_image, python_image):
        if not re.fullmatch(IMAGE, image):
            raise ValueError(f"{quote(image)} is not an image; write it like registry.example.com/{OPERATOR_IMAGE}")
    documents = [as_yaml(crd(definition)) for definition in DEFINITIONS]
    documents += (path.read_text(encoding="utf-8") for base in ("policies", "") for path in shipped.files(base))
    documents += (text for shard in dict.fromkeys(shards) for text in _shard(shard))
    documents += map(as_yaml, file_service.objects(files) if files else ())
    documents += map(as_yaml, () if hooks_url is None else receiver.objects(hooks_url))
    documents += map(as_yaml, web_server.objects(web) if web else ())
    images = {OPERATOR_IMAGE: operator_image, PYTHON_IMAGE: python_image}
    text = re.sub(r"(?<=image: )reeve-\S+", lambda found: json.dumps(images[found[0]]), "---\n".join(documents))
    return _with_pull_secrets(text, pull_secrets)


def _with_pull_secrets(text: str, secrets: Sequence[str]) -> str:
    """Add the pull secrets to the pod of every Deployment in the text, beside its ServiceAccount."""
    for name in secrets:
        if len(name) > 253 or not re.fullmatch(DNS_SUBDOMAIN, name):
            raise ValueError(f"{quote(name)} is not a Secret's name; repeat --image-pull-secret for each")
    listed = json.dumps([{"name": name} for name in dict.fromkeys(secrets)])
    line = f"      imagePullSecrets: {listed}\n" if secrets else ""
    return re.sub(r"(?m)^(?=      serviceAccountName: reeve)", line, text)


def _shard(shard: str) -> list[str]:
    """Return the manifests of an extra operator, which serves the namespaces that are labelled with the shard.

    It differs from the main operator only in its namespace selector and its Lease.
    """
    check_shard(shard)
    name = f"reeve-shard-{shard}"
    bodies = [copy.deepcopy(shipped.objects("", kind)[first]) for kind, first in SHARDED]
    deployment, budget, role, binding = bodies
    for body in bodies:
        body["metadata"]["name"] = name
    pod = deployment["spec"]["template"]
    spread = pod["spec"]["topologySpreadConstraints"][0]
    selectors = (deployment["spec"]["selector"], budget["spec"]["selector"], spread["labelSelector"])
    for labels in (pod["metadata"]["labels"], *(selector["matchLabels"] for selector in selectors)):
        labels["app.kubernetes.io/instance"] = name
    selector = f"{names.ENABLED}=true,{names.SHARD}={shard}"
    pod["spec"]["containers"][0]["args"] += [f"--lease={name}", f"--namespace-selector={selector}"]
    role["rules"] = [rule | {"resourceNames": [name]} for rule in role["rules"] if "resourceNames" in rule]
    binding["roleRef"]["name"] = name
    return [as_yaml(body) for body in bodies]
