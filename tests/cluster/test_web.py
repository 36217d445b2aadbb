"""The web server in its pod, under its own RBAC and the admission policies, with people who sign in through OIDC."""

import secrets
from contextlib import contextmanager

import pytest
import yaml
from playwright.sync_api import expect

from reeve.api.kubernetes.kinds import KINDS, Kind
from reeve.install import web_server
from tests.support import oidc_provider
from tests.support.browser import PHONE, check_screen, free_port, started
from tests.support.cluster import OPERATOR, Refused, Space, command, eventually, kubectl, request
from tests.support.manifests import ROOT, binding, changed, load, manifest, plain, role, run, step, templated, workflow

SERVER = "system:serviceaccount:reeve-system:reeve-web"
ANA = "sso:ana@example.com"


def start_provider(space, port):
    """Return the issuer. The provider runs in the operator's image, which has the library that signs tokens."""
    source = (ROOT / "tests/support/oidc_provider.py").read_text()
    confined = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}, "runAsNonRoot": True}
    container = {
        "name": "provider",
        "image": "reeve-operator:0.1.0",
        "command": ["/opt/venv/bin/python", "-c", source, f"http://127.0.0.1:{port}"],
        "readinessProbe": {"tcpSocket": {"port": 8080}, "periodSeconds": 1},
        "securityContext": confined | {"seccompProfile": {"type": "RuntimeDefault"}},
    }
    space.create(plain("Pod", "provider", spec={"containers": [container], "terminationGracePeriodSeconds": 0}))
    space.kubectl("wait", "--for=condition=Ready", "--timeout=3m", "pod/provider")
    return f"http://{space.get(Kind.POD, 'provider')['status']['podIP']}:8080"


@contextmanager
def web_server_beside(space):
    """Install the web server with a provider in the namespace, and give the address at which a browser reaches it."""
    port, provider_port = free_port(), free_port()
    sign_in = web_server.SignIn(f"http://127.0.0.1:{port}", start_provider(space, provider_port), "reeve")
    keys = {"client-secret": oidc_provider.CLIENT_SECRET, "session-key": secrets.token_hex(32)}
    secret = changed(plain("Secret", "reeve-web", stringData=keys), "metadata.namespace", "reeve-system")
    parts = [
        changed(one, "spec.replicas", 1) if one["kind"] == "Deployment" else one for one in web_server.objects(sign_in)
    ]
    text = yaml.safe_dump_all([secret, *parts])
    try:
        kubectl("apply", "--server-side", "--force-conflicts", "-f", "-", stdin=text)
        kubectl(*OPERATOR, "rollout", "status", "--timeout=3m", "deployment/reeve-web")
        with (
            started("kubectl", *OPERATOR, "port-forward", "service/reeve-web", f"{port}:8080"),
            started("kubectl", "-n", space.name, "port-forward", "provider", f"{provider_port}:8080"),
        ):
            yield sign_in.url
    finally:
        print(command("kubectl", *OPERATOR, "logs", "--tail=200", "deployment/reeve-web", check=False).stdout)
        kubectl("delete", "--wait=false", "--ignore-not-found", "-f", "-", stdin=text)


def sign_in(page, url, email, groups):
    page.goto(url)
    page.get_by_label("Email").fill(email)
    page.get_by_label("Groups").fill(groups)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator(".user")).to_have_text(f"sso:{email}")


def bind(space, group, *roles):
    for name in roles:
        kind = "ClusterRole" if name.startswith("reeve-") else "Role"
        space.apply(binding(f"{group}-{name}", kind, name, {"kind": "Group", "name": f"sso:{group}"}))


def test_a_manager_approves_from_a_link_with_an_edit_and_sees_nothing_of_another_namespace(new_page):
    report = run('echo classified; echo classified >"$OUTPUT_REPORT"', outputFiles={"report": "File"})
    with Space(files=True, web="review") as shop, Space(files=True, web="operate") as payroll:
        payroll.apply(workflow(step("report", run=report), step("pause", wait={"for": "1h"}), name="salaries"))
        payroll.apply(role("logs", ("get", "", "pods/log")))
        bind(payroll, "payroll", "reeve-author", "logs")
        bind(shop, "managers", "reeve-reviewer", "reeve-author")
        with web_server_beside(shop) as url:
            payer, _ = load("examples/web.yaml")
            shop.apply(manifest("Worker", "chat", {"run": run("true")}), changed(payer, "spec.approval.notify", "chat"))
            shop.apply(workflow(step("ask", approval={"groups": ["managers"]}), name="misnamed"))
            shop.apply(
                workflow(
                    step("pay", worker="pay-refund", input={"order": 7, "amount": 900}), output="<% steps.pay.output %>"
                )
            )
            (told,) = eventually(
                lambda: [one["spec"]["input"] for one in shop.all(Kind.TASK) if one["spec"].get("worker") == "chat"]
            )

            ana = new_page(PHONE)
            sign_in(ana, told["url"], "ana@example.com", "managers")
            expect(ana.locator("#message")).to_have_text("Refund 900 euros for order 7?")
            decision = {"decision": "Approve"}
            for origin in ({"Origin": "http://127.0.0.1:1"}, {}):
                assert ana.request.post(told["url"], data=decision, headers=origin).status == 403
            ana.get_by_label("Amount").fill("500")
            ana.get_by_label("Comment").fill("Half of it was fine.")
            ana.get_by_role("button", name="Approve").click()
            expect(ana.locator("#closed")).to_contain_text(f"Approve by {ANA}")
            assert shop.finish()["output"] == {"paid": 500}
            (spec,) = (one["spec"] for one in shop.all(Kind.APPROVAL))
            assert (spec["by"], spec["groups"], spec["set"]) == (ANA, ["sso:managers"], {"amount": 500})
            ana.goto(f"{url}/inbox")
            expect(ana.locator("#misnamed")).to_contain_text("change the gate to name sso:managers")
            check_screen(ana, "misnamed")

            # Her roles would let her cancel, but the namespace lets the server only review.
            own = {"Origin": url}
            refused = ana.request.post(f"{url}/ns/{shop.name}/runs/misnamed/controls/cancel", data={}, headers=own)
            assert (refused.status, "--web operate" in refused.json()["message"]) == (403, True)

            made = eventually(
                lambda: [one for one in payroll.all(Kind.TASK, step="report") if "output" in one["status"]]
            )[0]
            task, digest = made["metadata"]["name"], made["status"]["output"]["report"]["reeve.dev/file"]
            places = {
                "runs/salaries": "salaries",
                "runs/salaries/steps/report": digest,
                "runs/salaries/steps/report/logs": "classified",
                "runs/salaries/controls/cancel": "These steps are stopped",
                f"tasks/{task}": digest,
                f"tasks/{task}/logs/1": "classified",
                f"tasks/{task}/transcript": "No round",
                f"files/{digest}?name=report": "classified",
                f"files/{digest}/preview?name=report": "classified",
            }
            ben = new_page()
            sign_in(ben, url, "ben@example.com", "payroll")
            # Ben asks first, so that whatever can be cached is.
            for place, content in places.items():
                allowed, refused = (one.request.get(f"{url}/ns/{payroll.name}/{place}") for one in (ben, ana))
                assert (allowed.status, content in allowed.text()) == (200, True), place
                assert (refused.status, "classified" in refused.text()) == (403, False), place
            assert ana.request.get(f"{url}/ns/{shop.name}/files/{digest}?name=report").status == 404
            assert ana.request.get(f"{url}/audit").status == 403
            ana.goto(url)
            expect(ana.locator("#runs tbody tr")).to_have_count(2)
            assert payroll.name not in ana.content()
            ana.goto(f"{url}/ns/{payroll.name}/runs/salaries")
            expect(ana.locator("main")).to_contain_text(f"{ANA} may not list workflows.reeve.dev")
            check_screen(ana, "forbidden")

            ben.get_by_role("link", name="salaries").click()
            ben.get_by_role("link", name="Cancel").click()
            ben.get_by_role("button", name="Cancel the run").click()
            expect(ben.locator("main h1")).to_contain_text("Cancelled")
            payroll.delete(Kind.ROLE_BINDING, "payroll-reeve-author")
            expect(ben.locator("main h1")).to_have_text("You may not see this")
            ben.get_by_role("button", name="Sign out").click()
            expect(ben.locator("main h1")).to_have_text("You have signed out")
            forged = {"X-Forwarded-User": ANA, "X-Auth-Request-Email": "ana@example.com", "Impersonate-User": ANA}
            assert ben.request.get(f"{url}/ns/{shop.name}/runs/flow", headers=forged).status == 401

            audited = yaml.safe_load(command("reeve", "audit", "-n", shop.name, "-o", "json", check=False).stdout)
            assert {one["namespace"] for one in audited["services"]["reeve-web"]} == {None, shop.name}
            assert [one for one in audited["findings"] if "reeve-web" in one["message"]] == []


def approval(by, *groups):
    spec = {"task": "any", "request": "any", "decision": "Approve", "by": by}
    return manifest("Approval", "one", spec | ({"groups": list(groups)} if groups else {}))


def test_the_api_server_holds_the_web_server_to_sso_names_templates_and_the_controls():
    def create(body, user=SERVER):
        return space.create(body, user=user, dryRun="All")

    def patch(body):
        return space.patch(Kind.WORKFLOW, "flow", body, user=SERVER, dryRun="All")

    with Space(web="operate") as space:
        space.apply(workflow(step("pause", wait={"for": "1h"}), input={"amount": 1}))
        reviewer, namesake = (space.person(name, "reeve-reviewer") for name in ("lead", ANA))
        assert create(approval(reviewer), reviewer)["spec"]["by"] == reviewer
        assert create(approval(ANA, "sso:managers"))["spec"]["by"] == ANA
        assert create(templated("any", "new", input={"amount": 1}))["spec"]["template"] == "any"
        assert patch({"spec": {"suspend": True, "cancel": True, "resumes": 1, "reruns": {"pause": 1}}})["spec"][
            "cancel"
        ]
        assert patch({"metadata": {"annotations": {"reeve.dev/released": "uid"}}})["metadata"]["annotations"]
        for forbidden in (
            lambda: create(approval("lead")),
            lambda: create(approval(SERVER)),
            lambda: create(approval(ANA, "managers")),
            lambda: create(approval(ANA), reviewer),
            lambda: create(approval(reviewer, "sso:managers"), reviewer),
            lambda: create(approval(ANA), namesake),
            lambda: create(workflow(step("own", "true"), name="new")),
            lambda: create(templated("any", "new", budget={"attempts": 1000})),
            lambda: create(changed(templated("any", "new"), "metadata.labels", {"reeve.dev/trigger": "shop"})),
            lambda: create(changed(approval(ANA), "metadata.finalizers", ["example.com/stay"])),
            lambda: patch({"spec": {"input": {"amount": 1000}}}),
            lambda: patch({"spec": {"input": None}}),
            lambda: patch({"spec": {"steps": [step("own", "true")]}}),
            lambda: patch({"metadata": {"labels": {"team": "other"}}}),
            lambda: patch({"metadata": {"annotations": {"reeve.dev/depth": "0"}}}),
        ):
            with pytest.raises(Refused, match="ValidatingAdmissionPolicy"):
                forbidden()
        for kind in ("Secret", "Approval", "Job"):
            with pytest.raises(Refused, match="403"):
                request("GET", KINDS[kind].path(space.name), user=SERVER)
        assert not space.may(SERVER, "impersonate", "", "users")


def test_a_cluster_whose_own_users_have_the_prefix_keeps_its_approvals_where_there_is_no_web_server(space):
    assert space.create(approval(ANA), user=space.person(ANA, "reeve-reviewer"), dryRun="All")["spec"]["by"] == ANA
