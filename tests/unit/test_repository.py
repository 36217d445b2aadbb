"""What is generated or repeated must agree with its source."""

import re

import pytest
import yaml

from hack.write_crds import FOLDER, files
from reeve.api.crds import DEFINITIONS, crd
from reeve.api.status import Reason
from reeve.api.task import Task
from reeve.api.worker import Worker
from reeve.api.workflow import Workflow
from reeve.engine.program import check_call, check_worker
from reeve.engine.workflow.graph import compile_graph
from reeve.expressions.operations import InProcess
from tests.support.manifests import ROOT, load

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def fields(schema, path):
    for name, field in schema.get("properties", {}).items():
        yield f"{path}.{name}", field
        yield from fields(field.get("items", field), f"{path}.{name}")


def test_crds_are_not_stale():
    assert {path.name: path.read_text(encoding="utf-8") for path in FOLDER.iterdir()} == files(), "run make crds"


@pytest.mark.parametrize("definition", DEFINITIONS, ids=lambda definition: definition.kind.title)
def test_every_field_is_described_and_no_spec_has_a_default(definition):
    found = dict(fields(crd(definition)["spec"]["versions"][0]["schema"]["openAPIV3Schema"], ""))
    assert [path for path, field in found.items() if not field.get("description")] == []
    assert {path for path, field in found.items() if "default" in field} <= {".status", ".status.observedGeneration"}


def test_every_manifest_in_the_docs_and_examples_is_valid():
    blocks = [block for page in PAGES for block in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)]
    documents = [body for block in blocks for body in yaml.safe_load_all(block)]
    documents += [body for path in ROOT.glob("examples/**/*.yaml") for body in load(path)]
    ours = [body for body in documents if isinstance(body, dict) and body.get("apiVersion") == "reeve.dev/v1alpha1"]
    assert len(ours) > 5
    for body in ours:
        parsed = {one.kind.title: one.model for one in DEFINITIONS}[body["kind"]].parse(body)
        assert parsed.problem is None
        if isinstance(parsed, Workflow):
            compile_graph(parsed, InProcess())
        elif isinstance(parsed, Worker | Task):
            (check_worker if isinstance(parsed, Worker) else check_call)(parsed.spec, InProcess())


def test_every_reason_is_in_the_docs():
    page = (ROOT / "docs/status.md").read_text()
    assert [reason for reason in Reason if f"`{reason}`" not in page] == []


def test_links_between_pages_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
