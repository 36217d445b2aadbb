"""Callbacks, signals and webhooks, with the receiver running from its image under its own RBAC."""

import pytest

from reeve.api.kubernetes.kinds import Kind
from reeve.install.receiver import TriggerGrants
from tests.support import hooks
from tests.support.cluster import OPERATOR, Refused, Space, command, eventually, kubectl, request
from tests.support.manifests import binding, changed, manifest, plain, step, template, templated, workflow

SYNC = template("sync", step("nap", wait={"for": "0s"}), output="<% input %>")


@pytest.fixture
def space():
    with Space(hooks=TriggerGrants(["sender"], ["sync"])) as namespace:
        yield namespace


def test_an_export_goes_on_whether_its_callback_is_early_late_or_repeated(space):
    hooks.serve_exports(space)
    early = changed(changed(hooks.EXPORT, "spec.input.early", True), "metadata.name", "early")
    space.apply(early, hooks.EXPORT)
    assert space.until(lambda status: "waiting for early" in status.get("message", ""))["reason"] == "Queued"
    assert space.finish(name="early")["output"] == hooks.EXPORT_OUTPUT
    (start,) = space.all(Kind.TASK, workflow="early", step="start")
    assert start["status"]["output"]["body"]["called"]["result"] == "Stored"

    job = hooks.awaited_job(space, "export")
    assert hooks.finish_export(space, job) == "Stored"
    assert hooks.finish_export(space, job) in ("Stored", "Duplicate")
    status = space.finish()
    assert (status["output"], status["usage"]["attempts"]) == (hooks.EXPORT_OUTPUT, 5)
    assert hooks.finish_export(space, job) == "Duplicate"
    token = start["spec"]["input"]["replyTo"].rpartition("/")[2]
    log = kubectl(*OPERATOR, "logs", "-l", "app.kubernetes.io/name=reeve-hooks", "--tail=-1")
    assert f"/callbacks/{space.name}/early/done" in log
    assert token not in log


def test_a_signaler_can_send_a_signal_and_do_nothing_else(space):
    space.apply(binding("signaler", "ClusterRole", "reeve-signaler", {"kind": "User", "name": "billing"}))
    eventually(lambda: space.may("billing", "create", "reeve.dev", "signals"))
    space.apply(workflow(step("paid", wait={"signal": {}}), output="<% steps.paid.output %>"))
    assert 'did you mean "paid"' in command("reeve", "signal", "flow", "payd", "-n", space.name, check=False).stderr
    signal = manifest("Signal", "by-hand", {"workflow": "flow", "step": "paid", "data": {"cents": 5, "note": None}})
    space.create(signal, user="billing")
    assert space.finish()["output"] == {"cents": 5, "note": None}
    for verb, resource in (("get", "workflows"), ("list", "signals"), ("delete", "signals"), ("create", "approvals")):
        assert not space.may("billing", verb, "reeve.dev", resource)


def test_a_trigger_says_what_it_lacks_and_a_redelivery_starts_nothing_even_after_the_run_is_deleted(space):
    space.apply(hooks.SECRET, plain("Secret", "other", stringData={"secret": "x"}), SYNC)
    space.apply(hooks.trigger("secret", secret={"name": "other"}))
    assert "--trigger-secret other" in space.until(lambda status: status.get("reason") == "AccessDenied")["message"]
    space.apply(hooks.trigger("template", template="other"))
    assert (
        "--trigger-template other" in space.until(lambda status: "--trigger-t" in status.get("message", ""))["message"]
    )
    space.apply(hooks.trigger())
    status = space.until(lambda status: "url" in status and "reason" not in status)
    assert status["url"] == f"http://reeve-hooks.reeve-system.svc:8080/webhooks/{space.name}/orders"

    def accepted(*arguments, **options):
        """The replica that wrote the status may be ahead of the one that is asked."""
        try:
            return hooks.deliver(space, *arguments, **options)
        except Refused as refusal:
            return None if refusal.code in (404, 503) else refusal.code

    assert eventually(lambda: accepted("one", {}, key=b"wrong")) == 401
    with pytest.raises(Refused):
        hooks.deliver(space, "one", {}, "template")
    name = eventually(lambda: accepted("one", {"text": "<% 1 + 1 %>"}))["workflow"]
    space.subject = Kind.WORKFLOW, name
    assert space.finish()["output"] == {"text": "<% 1 + 1 %>"}
    space.delete(Kind.WORKFLOW, name)
    assert eventually(lambda: accepted("one", {})) == {"result": "Duplicate", "workflow": name}
    assert not space.all(Kind.WORKFLOW)


def test_the_receiver_can_start_only_a_granted_template_and_read_only_a_granted_secret(space):
    space.apply(hooks.SECRET, plain("Secret", "other"))
    eventually(lambda: space.may(hooks.RECEIVER_USER, "use", "reeve.dev", "workflowtemplates", "sync"))
    allowed = templated("sync", input={"a": 1})
    assert space.create(allowed, user=hooks.RECEIVER_USER, dryRun="All")
    assert request("GET", Kind.SECRET.path(space.name, "sender"), user=hooks.RECEIVER_USER)
    for body, message in (
        (templated("other"), "not granted to Triggers"),
        (workflow(step("a", "id")), "only a template and an input"),
        (changed(allowed, "spec.retention", {"workflow": "0s"}), "only a template and an input"),
        (changed(allowed, "metadata.annotations", {"reeve.dev/unbudgeted": "true"}), "only reeve.dev/trigger"),
        (changed(allowed, "metadata.finalizers", ["a.test/b"]), "no finalizer"),
        (hooks.trigger(), "cannot create"),
    ):
        with pytest.raises(Refused, match=message):
            space.create(body, user=hooks.RECEIVER_USER, dryRun="All")
    for path in (Kind.SECRET.path(space.name, "other"), Kind.SECRET.path(space.name), Kind.TASK.path(space.name)):
        with pytest.raises(Refused, match="403"):
            request("GET", path, user=hooks.RECEIVER_USER)
    for role, may in (("reeve-worker-admin", True), ("reeve-author", False)):
        assert space.may(space.person(role, role), "create", "reeve.dev", "triggers") is may
