"""Write crds/ from the models."""

from pathlib import Path

import yaml

from reeve.api.crds import DEFINITIONS, crd

FOLDER = Path(__file__).parent.parent / "crds"
HEADER = "# Generated from operator/reeve/api by `make crds`. Do not edit.\n"


class PlainDumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def files() -> dict[str, str]:
    documents = {f"{definition.kind.plural}.yaml": crd(definition) for definition in DEFINITIONS}
    index = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", "resources": list(documents)}
    return {
        name: HEADER + yaml.dump(document, Dumper=PlainDumper, sort_keys=False, width=120, allow_unicode=True)
        for name, document in (documents | {"kustomization.yaml": index}).items()
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, text in files().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
