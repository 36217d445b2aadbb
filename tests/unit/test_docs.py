"""The manual agrees with the product. The commands that need a cluster are run by tests/cluster/test_tutorial.py."""

import re

import pytest

from reeve.api.v1alpha1.status import Reason
from reeve_worker.testing import run_worker
from tests.support import pages
from tests.support.commands import reeve
from tests.support.manifests import ROOT

DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "examples/README.md", *sorted(DOCS.glob("**/*.md"))]
EXAMPLES = sorted(ROOT.glob("examples/**/*.yaml"))
API_VERSION = "apiVersion: reeve.dev/"


def for_each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: str(path.relative_to(ROOT)))


def manifests_in(path):
    return "---\n".join(pages.blocks(path, "yaml")) if path.suffix == ".md" else path.read_text()


def prose(page):
    return pages.FENCED.sub("", page.read_text())


def links(page):
    """Return the file and the anchor of each link to something in the repository."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / target).resolve() if target else page, anchor) for target, anchor in found]


def anchors(page):
    """Return the anchors that GitHub makes from the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


# The manifest in CONTRIBUTING.md needs the step kind that the page adds, so the test of that page lints it.
@for_each([path for path in (*PAGES, *EXAMPLES) if API_VERSION in manifests_in(path) and path.stem != "CONTRIBUTING"])
def test_every_manifest_in_the_docs_and_examples_passes_lint(path, tmp_path):
    text = manifests_in(path)
    (tmp_path / "all.yaml").write_text(text)
    said = reeve("lint", "--strict", tmp_path / "all.yaml")
    assert (said.code, said.out.partition(" object")[0]) == (0, f"No problems in {text.count(API_VERSION)}")


def test_links_lead_to_a_file_and_anchors_to_a_heading():
    found = [(page, target, anchor) for page in PAGES for target, anchor in links(page)]
    assert any(anchor for _, _, anchor in found)
    assert [(page.name, target) for page, target, _ in found if not target.exists()] == []
    assert [(page.name, anchor) for page, target, anchor in found if anchor and anchor not in anchors(target)] == []


def test_the_index_links_every_page():
    index = DOCS / "README.md"
    assert set(DOCS.glob("**/*.md")) - {target for target, _ in links(index)} == {index}


def test_every_command_is_in_the_reference():
    commands = re.findall(r"^(?:│ |  )([a-z]+)  ", reeve("--help").out, re.MULTILINE)
    page = (DOCS / "reference/cli.md").read_text()
    assert {"run", "operator"} <= set(commands)
    assert [name for name in commands if f"`reeve {name}" not in page] == []


def test_every_reason_is_in_the_reference():
    page = (DOCS / "reference/status.md").read_text()
    assert [reason for reason in Reason if f"| `{reason}` |" not in page] == []


def test_an_example_that_a_page_shows_is_the_same_as_its_file():
    shown = [(pages.file_name(block), block) for page in PAGES for block in pages.blocks(page, "yaml")]
    copies = [(name, block) for name, block in shown if name and name.startswith("examples/")]
    assert copies
    for name, block in copies:
        without_opening_comment = re.sub(r"\A(#.*\n)+", "", (ROOT / name).read_text())
        assert block == f"# {name}\n{without_opening_comment}"


def test_the_tutorial_starts_with_the_command_that_make_demo_runs():
    (command, _), *_ = pages.commands(pages.blocks(pages.TUTORIAL, "console")[0])
    assert command in (ROOT / "hack/demo.sh").read_text().splitlines()


@for_each(pages.GUIDES)
def test_a_guide_opens_with_an_example_that_its_commands_run(path):
    typed = [command for block in pages.blocks(path, "console") for command, _ in pages.commands(block)]
    shown = [pages.file_name(block) for block in pages.blocks(path, "yaml")]
    # A guide that shows no manifest must run an example. The one on installing shows only the chart's values.
    opening = shown[0] if shown and path.stem != "install" else "examples/"
    assert any(word.startswith(opening) for command in typed for word in command.split())


@for_each([guide for guide in pages.GUIDES if not pages.needs_cluster(guide)])
def test_a_guide_that_needs_no_cluster_prints_what_it_shows(path, tmp_path):
    pages.check(path, tmp_path)


def test_the_worker_test_in_the_guide_passes():
    (source,) = pages.blocks(DOCS / "guides/write-a-worker.md", "python")
    defined = {}
    exec(source, defined)
    defined["test_it_goes_on_where_it_was_killed"]()


def test_a_page_that_shows_the_wrong_output_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```console\n$ echo 2 attempts in 5s\n3 attempts in 5s\n```\n")
    with pytest.raises(AssertionError, match=r"printed:\s+2 attempts"):
        pages.check(page, tmp_path)


def test_the_outline_of_a_planner_holds_a_conversation():
    (source,) = pages.blocks(DOCS / "guides/own-agent.md", "python")
    exec(source, defined := {})

    def ask(messages, tools):
        calls = [(tool.name, {"n": 1}) for tool in tools if len(messages) == 1]
        return {"tokens": 5, "calls": calls, "text": messages[-1].get("result")}

    given = {"objective": "Go.", "workers": [{"name": "a.b", "description": "", "inputSchema": None}], "history": []}
    plan = run_worker(defined["planner"](ask), given).output
    assert plan.pop("calls") == [{"worker": "a.b", "input": {"n": 1}}]
    given |= plan | {"history": [{"worker": "a.b", "output": "12"}]}
    assert run_worker(defined["planner"](ask), given).output == {"done": "12"}
