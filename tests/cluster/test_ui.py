"""`reeve ui` in a real browser. Starting one is slow, so each test is a person's whole visit."""

import base64
import io
import re
import tarfile
from pathlib import Path

from playwright.sync_api import expect

from reeve.api.kubernetes.kinds import Kind
from tests.support.browser import check_screen, ui
from tests.support.cluster import ECHO, HOLD, command, eventually, say
from tests.support.example_services import refund_agent, refunded, serve
from tests.support.manifests import changed, load, manifest, phases, run, step, template, worker, workflow

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'
FILE_NAME = '<img src=x onerror="alert(3)">.html'
HOSTILE = f"""
import pathlib, tempfile

def run(input, task):
    folder = pathlib.Path(tempfile.mkdtemp(), "site")
    folder.mkdir()
    (page := folder / {FILE_NAME!r}).write_text(input["text"])
    print(input["text"], "\\x1b[31mred\\x1b[0m \\u202egnp.exe")
    task.save({{"so far": input["text"]}})
    return {{input["text"]: input["text"], "page": page, "site": folder}}
"""
ADMINS = {"groups": ["system:masters", "kubeadm:cluster-admins"]}


def link(page, name):
    return page.get_by_role("link", name=name, exact=True).first


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def node(page, name):
    return page.locator(f"#node-{name}")


def downloaded(page, name):
    with page.expect_download() as waiting:
        link(page, name).click()
    return Path(waiting.value.path()).read_bytes()


def test_the_example_is_started_from_its_form_followed_and_approved_with_a_correction(files_space, new_page):
    page, (payer, claim) = new_page(), load("examples/web.yaml")
    hook = {"template": "refund-claim", "secret": {"name": "shop"}, "verify": "Bearer"}
    yearly = {"name": "yearly", "cron": "0 0 29 2 *", "input": {"order": 1, "amount": 1}}
    with ui("-n", files_space.name) as url:
        page.goto(url)
        expect(page.get_by_text("There are no runs yet")).to_be_visible()
        assert "token" not in page.url
        check_screen(page, "no-runs")
        link(page, "Templates").click()
        files_space.apply(payer, changed(claim, "spec.schedules.+", yearly), manifest("Trigger", "shop", hook))
        expect(page.locator("#templates")).to_contain_text("shop")
        check_screen(page, "templates")

        link(page, "refund-claim").click()
        expect(page.locator("#schedules time", has_text="29 Feb")).to_have_count(3)
        expect(page.locator("#triggers")).to_contain_text("Bearer")
        page.get_by_label("Order number").fill("4711")
        page.get_by_label("Amount").fill('"a lot"')
        page.get_by_label("Problem").select_option("late")
        page.get_by_label("Photo").set_input_files({"name": "teapot.png", "mimeType": "image/png", "buffer": PIXEL})
        button(page, "Start").click()
        expect(page.get_by_role("alert")).to_have_text("input.amount is a string, but inputSchema wants a number")
        check_screen(page, "template")
        page.get_by_label("Amount").fill("900")
        button(page, "Start").click()

        expect(node(page, "pay")).to_contain_text("Waiting")
        expect(node(page, "reply")).to_contain_text("Pending")
        expect(link(page, "Inbox 1")).to_be_visible()
        check_screen(page, "run")
        run_url, (started,) = page.url, files_space.all(Kind.WORKFLOW)
        assert started["spec"]["input"].keys() == {"order", "amount", "problem", "photo"}
        link(page, "Input and output").click()
        page.get_by_alt_text("The image teapot.png").scroll_into_view_if_needed()
        expect(page.get_by_alt_text("The image teapot.png")).to_have_js_property("naturalWidth", 1)
        assert downloaded(page, "teapot.png") == PIXEL
        check_screen(page, "run-data")

        page.goto(run_url)
        node(page, "check").click()
        expect(page.locator("#tasks tbody tr")).to_have_count(3)
        check_screen(page, "items")
        link(page, "item 2").click()
        expect(page.locator(".log")).to_have_text("The fraud check has passed")

        link(page, "Inbox 1").click()
        check_screen(page, "inbox")
        link(page, "May pay-refund run?").click()
        expect(page.locator("#message")).to_have_text("Refund 900 euros for order 4711?")
        check_screen(page, "request")
        page.get_by_label("Amount").fill("5000")
        page.get_by_label("Amount").press("Enter")
        expect(page.get_by_role("alert")).to_be_empty()
        button(page, "Approve").click()
        expect(page.get_by_role("alert")).to_contain_text("greater than the maximum of 1000")
        page.get_by_label("Amount").fill("450.5")
        button(page, "Approve").click()
        expect(page.locator("#closed")).to_contain_text("amount: 900 → 450.5")
        check_screen(page, "closed-request")

        page.goto(run_url)
        expect(page.locator("main h1")).to_contain_text("Succeeded")
        assert files_space.get(Kind.WORKFLOW, started["metadata"]["name"])["status"]["output"] == {"paid": 450.5}
        link(page, "Timeline").click()
        paying = page.locator(".timeline tr", has_text="pay")
        assert (paying.locator(".waiting").count(), paying.locator(".working").count()) == (1, 1)
        check_screen(page, "timeline")
        link(page, "pay").click()
        expect(page.locator("#asked")).to_contain_text("900")
        expect(page.locator("#access")).to_contain_text("made for that attempt alone")
        expect(page.locator(".log")).to_have_text("Paying 450.5 for order 4711")
        check_screen(page, "step")


def confirm(page, control, says, label=None):
    link(page, control).click()
    expect(page.get_by_role("dialog")).to_contain_text(says)
    button(page, label or control).click()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_failed_run_opens_on_its_cause_and_each_control_says_what_it_will_do(space, new_page):
    page, answer = new_page(), {"type": "object", "required": ["seats"], "properties": {"seats": {"type": "integer"}}}
    space.apply(worker("booker", "echo 'no seats left' >&2; exit 3"), template("book", step("ask", worker="booker")))
    flow = workflow(
        step("reserve", say("1"), compensate={"run": run("true")}),
        step("booking", template="book"),
        step("answer", needs=["booking", "reserve"], wait={"signal": {"schema": answer}}),
        step("hold", f"{HOLD}; echo going on; sleep 600", needs=["answer"]),
    )
    space.finish(workflow(step("ask", approval=ADMINS | {"timeout": "1s"}), name="other"))
    space.finish(flow)
    with ui("-n", space.name) as url:
        page.goto(url)
        expect(page.locator("#runs tbody tr")).to_have_count(2)
        page.get_by_label("Child runs").check()
        expect(page.locator("#runs tbody tr")).to_have_count(3)
        check_screen(page, "runs")
        page.get_by_label("Child runs").uncheck()
        page.locator("main h1").click()
        page.keyboard.press("/")
        page.keyboard.type("flo")
        expect(page).to_have_url(re.compile(r"/\?q=flo$"))
        page.reload()
        expect(page.locator("#runs tbody tr")).to_have_count(1)

        link(page, "flow").click()
        expect(page.locator("#cause h2")).to_contain_text(re.compile("Step ask of flow-booking-.*: WorkerFailed"))
        expect(page.locator("#cause")).to_contain_text("What to do: Read the message and the logs; add retry.")
        page.get_by_text("The log of its last attempt").click()
        expect(page.locator(".log")).to_have_text("no seats left")
        check_screen(page, "failed-run")
        run_url, width = page.url, node(page, "hold").bounding_box()["width"]
        button(page, "Zoom in").click()
        for _ in range(2):
            page.locator(".viewport").press("+")
        assert node(page, "hold").bounding_box()["width"] > 1.5 * width
        page.locator(".viewport").evaluate("viewport => viewport.scrollTo(0, 0)")
        node(page, "booking").drag_to(
            node(page, "booking"), source_position={"x": 150, "y": 20}, target_position={"x": 20, "y": 20}
        )
        assert (page.locator(".viewport").evaluate("viewport => viewport.scrollLeft") > 0, page.url) == (True, run_url)

        space.apply(worker("booker", ECHO))
        link(page, "Resume").click()
        expect(page.get_by_role("dialog")).to_contain_text("Runs again: it was compensated")
        check_screen(page, "resume")
        button(page, "Resume").click()
        expect(node(page, "answer")).to_contain_text("Running")
        assert node(page, "hold").bounding_box()["width"] > 1.5 * width
        confirm(page, "Suspend", "No new attempt starts")
        link(page, "Signal answer").click()
        page.get_by_label("seats").fill("2")
        check_screen(page, "signal")
        button(page, "Send").click()
        expect(page.get_by_role("dialog")).to_be_hidden()
        expect(page.locator("main h1")).to_contain_text("Suspended")
        confirm(page, "Resume", "keep what they have done")

        link(page, "hold").click()
        expect(page.locator(".log")).to_have_text("holding")
        page.locator(".log").select_text()
        space.release(space.pod("running", step="hold"))
        expect(page.locator(".log")).to_have_text("holding going on")
        assert page.evaluate("getSelection().toString()").startswith("holding")

        page.goto(f"{run_url}/steps/reserve")
        confirm(page, "Rerun", "accepts repeating side effects")
        space.subject = Kind.WORKFLOW, "flow"
        space.until(lambda status: status.get("reruns") == {"reserve": 1} and phases(status)["reserve"] == "Succeeded")
        page.goto(run_url)
        link(page, "Cancel").click()
        expect(page.get_by_role("dialog")).to_contain_text("Then these are compensated: reserve")
        space.patch(Kind.WORKFLOW, "flow", {"spec": {"timeout": "1h"}})
        button(page, "Cancel the run").click()
        expect(page.get_by_role("alert")).to_contain_text("the run was changed or replaced meanwhile")
        link(page, "Go back").click()
        confirm(page, "Cancel", "No further step starts", "Cancel the run")
        eventually(lambda: space.get(Kind.WORKFLOW, "flow")["spec"].get("cancel"))
        link(page, "child run").click()
        expect(page.locator("main h1")).to_contain_text("flow-booking-")
        page.goto(f"{run_url}-gone")
        expect(page.locator("main")).to_contain_text('there is no Workflow "flow-gone"')
        check_screen(page, "missing")
        page.goto(run_url)
    expect(page.locator("#connection")).to_contain_text("Disconnected")
    check_screen(page, "disconnected")


def test_markup_stays_text_and_a_live_page_keeps_what_is_being_typed(files_space, new_page):
    page, gate = new_page(), ADMINS | {"message": "<% input.text %>"}
    making = step(
        "make", run={"python": HOSTILE}, input={"text": MARKUP}, validate={"approval": gate, "maxRevisions": 1}
    )
    files_space.apply(workflow(making, input={"text": MARKUP}))
    with ui("-n", files_space.name) as url:
        page.goto(url)
        link(page, "Inbox 1").click()
        expect(page.locator("#requests")).to_contain_text(MARKUP)
        link(page, "May this output be used?").click()
        expect(page.locator("#output dt").first).to_have_text(MARKUP)
        expect(page.locator("#output [data-source] pre")).to_have_text(MARKUP)
        expect(link(page, FILE_NAME)).to_be_visible()
        check_screen(page, "output-request")
        button(page, "Revise").click()
        expect(page.get_by_role("alert")).to_contain_text("say in the comment what to change")

        comment, first_request = page.get_by_label("Comment"), page.url
        comment.press_sequentially("<b>Half a")
        scrolled = page.evaluate("scrollY")
        files_space.apply(workflow(step("ask", approval=ADMINS), name="other"))
        expect(link(page, "Inbox 2")).to_be_attached()
        page.keyboard.type(" thought")
        assert (comment.input_value(), page.evaluate("scrollY"), scrolled > 0) == ("<b>Half a thought", scrolled, True)
        button(page, "Revise").click()
        link(page, "Open the newer request").click()
        origin = {"Origin": url.partition("/?")[0]}
        late = page.request.post(first_request, data={"decision": "Approve"}, headers=origin)
        assert (late.status, "has changed or ended" in late.json()["message"]) == (409, True)
        button(page, "Approve").click()
        assert phases(files_space.finish(name="flow")) == {"make": "Succeeded"}

        link(page, "Step make").click()
        expect(page.locator(".log")).to_have_text(f"{MARKUP} red \\u202egnp.exe")
        expect(page.locator("#checkpoint")).to_contain_text(MARKUP)
        expect(page.locator("#decisions")).to_contain_text("<b>Half a thought")
        assert page.locator("main :is(img, script)").count() == 0
        served = page.request.get(origin["Origin"] + link(page, FILE_NAME).get_attribute("href")).headers
        assert (served["content-type"], served["x-content-type-options"]) == ("application/octet-stream", "nosniff")
        assert served["content-disposition"].startswith("attachment; filename*=UTF-8''%3Cimg%20src")
        with tarfile.open(fileobj=io.BytesIO(downloaded(page, "site"))) as archive:
            assert archive.extractfile(f"site/{FILE_NAME}").read().decode() == MARKUP
        check_screen(page, "task-with-files")


def test_an_agents_transcript_and_what_its_workers_may_reach(files_space, new_page):
    page = new_page()
    serve(files_space, "ledger", "model")
    files_space.apply(*refund_agent(gated=True))
    with ui() as url:
        page.goto(f"{url}&namespace={files_space.name}")
        link(page, "refund").click()
        link(page, "Review").click()
        expect(page.locator("#refusal")).to_contain_text("is not among the reviewers")
        assert (button(page, "Approve").count(), refunded(files_space)) == (0, [])
        link(page, "refund").click()
        node(page, "agent").click()
        expect(page.locator("#round-1")).to_contain_text("My parcel")
        command("reeve", "approve", "refund", "-n", files_space.name, "--as", "lead", "--as-group", "reviewers")
        expect(page.locator("#round-2")).to_contain_text("Done: ")
        expect(page.locator("#round-1")).to_contain_text(
            re.compile(r'110 tokens.*refund {"order": 4711}.*by lead', re.S)
        )
        check_screen(page, "agent")

        link(page, "Workers").click()
        page.get_by_label("Search Workers").fill(f"{files_space.name}/")
        expect(page.locator("#workers section")).to_have_count(2)
        expect(page.locator("#workers section").first).to_contain_text(
            re.compile(r"Networks\s*services.*reviewers", re.S)
        )
        expect(page.locator("#findings")).to_contain_text("This is at most a minute old")
        check_screen(page, "workers")
