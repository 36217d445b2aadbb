import asyncio
import json
import re

import pytest

from reeve.api.kubernetes.kinds import Kind
from reeve.web import settings
from tests.support.api_server import NOON
from tests.support.local_server import run
from tests.support.manifests import ROOT, manifest, step, task, template, worker, workflow
from tests.support.simulation import Simulation
from tests.support.web_site import crawl, post, site_of, text_of

ECHO = "sleep 1"  # a simulated worker gives its input back
RUN = "/ns/default/runs/flow"
MARKUP = '"><script>alert(1)</script>'


def visit(world, scenario, **options):
    async def browsing():
        async with site_of(world, **options) as browser:
            return await scenario(browser)

    return run(browsing)


def request_path(world):
    return (
        f"/ns/default/tasks/{world.review() and world.waiting[0]['metadata']['name']}/requests/{world.review()['id']}"
    )


def version_of(world, kind, name):
    return {key: world.api.get(kind, name)["metadata"][key] for key in ("uid", "generation")}


def assert_every_link_opens(world):
    pages = visit(world, crawl)
    assert {path: status for path, (status, _) in pages.items() if status != 200} == {}
    assert len(pages) > 5
    return pages


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/stored/*.json")), ids=lambda path: path.stem)
def test_every_page_of_a_run_that_a_release_stored_opens(world, path):
    world.api.restore(json.loads(path.read_text())["objects"])
    assert_every_link_opens(world)


@pytest.mark.parametrize("seed", range(6))
def test_every_page_of_a_random_run_opens(seed):
    assert_every_link_opens(Simulation(seed).run().world)


def test_an_authors_and_a_workers_text_is_never_markup(world):
    schema = {"properties": {MARKUP: {"title": MARKUP, "description": MARKUP, "enum": [MARKUP]}}}
    gate = {"users": ["dana", MARKUP], "message": MARKUP, "editable": [MARKUP]}
    route = {"rules": [{"label": MARKUP, "when": True}], "default": "other"}
    world.apply(worker("echo", ECHO, description=MARKUP, inputSchema=schema), task(ECHO, input=MARKUP, approval=gate))
    world.apply(template("form", step("a", ECHO), inputSchema=schema, input={"text": f"</textarea>{MARKUP}\n"}))
    world.apply(
        workflow(
            step("pick", route=route),
            step("each", worker="echo", forEach=[MARKUP], input={MARKUP: "<% item %>"}),
            step("all", aggregate={"from": ["each"]}),
            step("ask", needs=["all"], worker="echo", input={MARKUP: MARKUP}, approval=gate),
            step("hear", wait={"signal": {"schema": schema}}),
            input={MARKUP: MARKUP},
        )
    )
    world.wait(30)
    pages = assert_every_link_opens(world)
    assert [path for path, (_, markup) in pages.items() if "<script>alert" in markup] == []
    assert sum("&lt;script&gt;alert" in markup for _, markup in pages.values()) >= 12
    searched = visit(
        world, lambda browser: text_of(browser, "/?q=%22><b>x&phase=<b>&template=<b>y&page=-1&path=x&visit=y")
    )
    assert "the template <b>y" in searched[1]


def test_broken_objects_have_pages_that_say_what_is_wrong(world):
    world.apply(manifest("Worker", "bad", {"run": {}}), manifest("WorkflowTemplate", "bad", {"steps": []}))
    world.apply(manifest("Workflow", "empty", {}), manifest("Workflow", "lost", {"template": "none"}))
    world.finish(workflow(step("a", ECHO, needs=["b"])))
    pages = visit(world, crawl)
    refused = {path: status for path, (status, _) in pages.items() if status != 200}
    assert refused == {f"{RUN}/controls/resume": 409, "/ns/default/templates/none": 404}
    assert "Fix the field that the message names" in pages[RUN][1]
    assert "Apply the template" in pages["/ns/default/runs/lost"][1]


def test_data_that_the_cache_leaves_out_is_still_shown(world):
    large = "x" * settings.CACHED_DATA_BYTES + "end"
    world.finish(workflow(step("a", ECHO, input=large), step("all", aggregate={"from": ["a"]})))

    async def look(browser):
        texts = [(await text_of(browser, f"{RUN}/steps/{name}"))[1] for name in ("a", "all")]
        (cached,) = browser.cache.namespaces["default"].tasks.by_name.values()
        return cached.task.status.output, [text.count(large) for text in texts]

    assert visit(world, look) == (None, [2, 2])


def test_runs_are_paged_and_filtered(world):
    world.apply(*(workflow(step("a", ECHO), name=f"run-{number:03}") for number in range(120)))

    async def names(browser):
        queries = ("", "page=3", "page=99", "q=RUN+11", "phase=Failed", "namespace=other")
        return [re.findall(r"run-\d+", (await text_of(browser, f"/?{query}"))[1]) for query in queries]

    first, last, beyond, searched, failed, elsewhere = visit(world, names)
    assert (first[0], len(first), len(last), beyond) == ("run-119", 50, 20, last)
    assert (len(searched), failed, elsewhere) == (11, [], [])


@pytest.mark.parametrize(
    ("right", "path"),
    [
        ("list workflows", RUN),
        ("list tasks", RUN),
        ("list tasks", f"{RUN}/steps/a"),
        ("get pods/log", f"{RUN}/steps/a/logs"),
        ("patch workflows", f"{RUN}/controls/rerun?step=a"),
        ("list workflowtemplates", "/ns/default/templates/form"),
    ],
)
def test_a_page_needs_its_right(world, right, path):
    world.finish(template("form", step("a", ECHO)), workflow(step("a", ECHO)))
    assert visit(world, lambda browser: text_of(browser, path))[0] == 200
    status, text = visit(world, lambda browser: text_of(browser, path), refused=[right])
    assert (status, f"dana may not {right}" in text) == (403, True)


@pytest.mark.parametrize("right", ["create approvals", "create workflows", "patch workflows", "create signals"])
def test_a_change_needs_its_right(world, right):
    world.apply(template("form", step("a", ECHO)))
    world.apply(workflow(step("ask", approval={"users": ["dana"]}), step("hear", wait={"signal": {}})))
    deciding, seen = request_path(world), version_of(world, Kind.WORKFLOW, "flow")
    path, body = {
        "create approvals": (deciding, {"decision": "Approve"}),
        "create workflows": ("/ns/default/templates/form", version_of(world, Kind.TEMPLATE, "form")),
        "patch workflows": (f"{RUN}/controls/suspend", seen),
        "create signals": (f"{RUN}/controls/signal", seen | {"step": "hear"}),
    }[right]
    before = world.api.version
    assert visit(world, lambda browser: post(browser, path, **body), refused=[right])[0] == 403
    assert world.api.version == before
    assert (visit(world, lambda browser: post(browser, path, **body))[0], world.api.version > before) == (200, True)


def test_a_second_reviewer_can_join_a_correction_and_an_expired_request_cannot_be_decided(world):
    gate = {"users": ["dana", "eli"], "quorum": 2, "editable": ["amount"]}
    world.apply(task(ECHO, input={"amount": 900}, approval=gate))
    world.decide(by="eli", set={"amount": 500})
    path = request_path(world)
    forms = {link: markup for link, (_, markup) in visit(world, crawl).items() if link.startswith(path)}
    filled = [
        re.search(r'name="json:amount" data-field(.*) value="(\d+)"', forms[link]).groups() for link in sorted(forms)
    ]
    assert filled == [("", "900"), (" data-suggested", "500")]
    assert visit(world, lambda browser: post(browser, path, decision="Revise", comment="x"))[0] == 409
    assert visit(world, lambda browser: post(browser, path, decision="Approve", fields={"whole:": "[]"}))[0] == 400
    visit(world, lambda browser: post(browser, path, decision="Approve", fields={"json:amount": "500"}))
    assert world.finish()["output"] == {"amount": 500}

    world.api.now = NOON.replace(year=2000)
    world.apply(task(ECHO, name="old", approval={"users": ["dana"]}))
    path = request_path(world)
    assert visit(world, lambda browser: post(browser, path, decision="Approve"))[0] == 409


def test_a_form_of_a_template_that_has_changed_starts_nothing(world):
    world.apply(template("form", step("a", ECHO), input={"amount": 10}))
    seen = version_of(world, Kind.TEMPLATE, "form")
    world.edit(input={"amount": 1000})
    status, said = visit(world, lambda browser: post(browser, "/ns/default/templates/form", **seen))
    assert (status, "has changed" in said, world.api.all(Kind.WORKFLOW)) == (409, True, [])


def test_a_steps_reviewers_are_told_that_the_workers_may_still_correct_the_input(world):
    world.apply(worker("pay", ECHO, approval={"users": ["dana"], "editable": ["amount"]}))
    world.apply(task(worker="pay", approval={"users": ["dana"]}))
    told = []
    for _ in range(2):
        path = request_path(world)
        told.append("may still correct amount" in visit(world, lambda browser, path=path: text_of(browser, path))[1])
        world.decide()
        world.wait(5)
    assert told == [True, False]


def test_a_namespace_that_is_not_listed_yet_is_shown_as_loading(world, monkeypatch):
    monkeypatch.setattr(settings, "LISTING_SECONDS", 0)
    monkeypatch.setattr("reeve.web.cache.KindCache.listed", lambda _: None)
    status, text = visit(world, lambda browser: text_of(browser, RUN))
    assert (status, "default is being read" in text) == (202, True)


def test_many_open_pages_share_one_watch_and_hear_only_of_what_they_may_read(world, monkeypatch):
    monkeypatch.setattr(settings, "SLOWEST_REFRESH_SECONDS", 3600)
    monkeypatch.setattr(settings, "FASTEST_REFRESH_SECONDS", 0)

    async def listen(browser):
        streams = [await browser.get("/events?on=workflows,workers") for _ in range(20)]
        for stream in streams:
            await stream.content.readuntil(b"\n\n")
        changes = browser.cache.changes
        changes.announce("default", "workflows")
        heard = await asyncio.gather(*(stream.content.readuntil(b"\n\n") for stream in streams))
        await text_of(browser, "/workers")  # so that the refusal is known, and takes no further request
        changes.announce("default", "workers")
        await text_of(browser, "/")
        changes.close()
        rest = await asyncio.gather(*(stream.read() for stream in streams))
        return set(heard), set(rest), len(browser.stand_in.watches)

    assert visit(world, listen, refused=["list workers"]) == ({b"retry: 1000\ndata: changed\n\n"}, {b""}, 2)


def test_reeve_ui_needs_its_token_its_host_and_its_own_origin(world):
    async def statuses(browser):
        async def get(path="/", **headers):
            return (await browser.get(path, headers=headers)).status

        page = await browser.get("/")
        assert "default-src 'none'; script-src 'self'" in page.headers["Content-Security-Policy"]
        found = [page.status, await get(Host="localhost:9"), await get(Host="rebound.example:80")]
        for origin in ({}, {"Origin": "http://127.0.0.1:9"}, {"Origin": "null"}):
            found.append((await browser.post("/ns/default/templates/form", headers=origin, data="{}")).status)
        once = "/?" + browser.authenticator.single_use_url().partition("?")[2]
        for path in ("/", "/?token=wrong", "/?token=é", "/events", once, once):
            browser.session.cookie_jar.clear()
            found.append(await get(path))
        return found

    assert visit(world, statuses) == [200, 200, 403, 403, 403, 403, 401, 401, 401, 401, 200, 401]
