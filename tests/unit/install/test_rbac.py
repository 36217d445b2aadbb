"""The operator's rules are exactly the calls that it makes."""

import asyncio
import re
from itertools import pairwise, product

import aiohttp

from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.controller.cache.store import PARSERS
from reeve.controller.telemetry.events import EventRecorder
from reeve.engine.decision import Event
from reeve.install import shipped
from reeve.kube.cluster import ApiError
from reeve.kube.connection import Connection
from reeve.kube.http_cluster import HttpCluster
from tests.support import local_server
from tests.support.manifests import run, step, template, worker, workflow
from tests.support.operator_process import MockApi, operator_process, until
from tests.support.standby import chain
from tests.support.world import World

# RBAC lets the operator hand a worker only a right that it holds itself. A policy refuses its own use of it.
ONLY_HANDED_ON = {("patch", "reeve.dev", "taskreports/status")}


def rights(*roles):
    rules = (rule for role in roles for rule in role["rules"])
    return {right for rule in rules for right in product(rule["verbs"], rule["apiGroups"], rule["resources"])}


def calls_of_the_reconciler():
    """Of a run that meets everything once, with the reply to each first write of a kind lost."""
    world, lost = World(), set()

    def lose_reply(moment):
        if moment == "after" and world.wire.writes[-1] not in lost:
            lost.add(world.wire.writes[-1])
            raise ApiError(0, "NoAnswer", "lost")

    def namesake_appears(kind, body):
        if (
            ("get", kind.group, kind.plural) not in world.wire.calls
            and kind is not Kind.POD
            and world.operator.in_progress
        ):
            world.api.admission = lambda *_: None
            if body["metadata"]["name"] not in world.api.objects[kind]:
                world.api.create(kind, body)
            world.api.admission = namesake_appears

    steps = step("once", worker="once"), step("slow", "sleep 999"), step("stuck", "x")
    world.apply(worker("once", run=run("sleep 1", reports=True), atMostOnce=True), workflow(*steps[:2], timeout="1m"))
    world.wire.fault, world.api.admission = lose_reply, namesake_appears
    world.finish()
    keyed = step("keyed", "sleep 1", idempotencyKey="k", idempotencyTTL="1s")
    world.finish(workflow(keyed, name="keyed"))
    world.finish(
        template("child", step("a", "sleep 9")), workflow(step("a", template="child"), name="parent", timeout="5s")
    )
    world.apply(workflow(step("a", wait={"signal": {}}), name="signalled"))
    world.signal("a", workflow="signalled")
    world.finish()
    world.enable_files()
    world.finish(workflow(*chain(2), name="python"))
    world.node.down = True
    world.finish(workflow(steps[2], name="other", timeout="1m", retention={"tasks": "0s", "workflow": "1s"}))
    world.wait(5)
    return world.wire.calls


def calls_around_the_reconciler(folder):
    """Return the calls of the real process (kopf, the watches and the Lease) and of its Event recorder."""
    api = MockApi()
    api.enable("served")

    def all_watched():
        watched = {plural for verb, _, plural in api.calls if verb == "watch"}
        return watched >= {kind.plural for kind in (Kind.NAMESPACE, *PARSERS)}

    async def scenario():
        async with api.serving(), operator_process(api, folder) as operator, aiohttp.ClientSession() as session:
            recorder = EventRecorder(HttpCluster(Connection(f"http://127.0.0.1:{api.port}", session)))
            recorder.add(Kind.TASK, Meta("a", "served"), Event("Reason", "message"))
            sending = asyncio.create_task(recorder.run())
            await until(lambda: all_watched() and ("create", "", "events") in api.calls)
            sending.cancel()
            operator.process.terminate()
            await operator.exit_code()

    local_server.run(scenario)
    return api.calls


def test_the_operator_makes_every_call_that_it_may_and_no_other(tmp_path):
    roles = (
        shipped.objects("namespace", Kind.ROLE)["reeve-operator"],
        shipped.objects("", Kind.ROLE)["reeve-lease"],
        shipped.objects("", Kind.ROLE)["reeve-find-files"],
        shipped.objects("", Kind.CLUSTER_ROLE)["reeve-namespaces"],
    )
    assert calls_of_the_reconciler() | calls_around_the_reconciler(tmp_path) == rights(*roles) - ONLY_HANDED_ON


def test_every_rule_says_why_it_exists_and_none_has_a_wildcard():
    bases = ("", "namespace", "files", "namespace-files", "namespace-keep-logs")
    for path in (path for base in bases for path in shipped.files(base)):
        lines = path.read_text().splitlines()
        rules = [(before, line) for before, line in pairwise(lines) if re.match(r"- \{?apiGroups", line)]
        assert [line for before, line in rules if not before.startswith("# ")] == []
        assert not rules or "*" not in "".join(lines)


def test_only_the_restorer_writes_a_status_and_only_it_and_the_admin_write_workers():
    for name, role in shipped.objects("", Kind.CLUSTER_ROLE).items():
        written = {resource for verb, _, resource in rights(role) if verb not in ("get", "list", "watch")}
        assert any("/" in resource for resource in written) == (name == "reeve-restorer")
        assert ("workers" in written) == (name in ("reeve-worker-admin", "reeve-restorer"))
        assert "workers" not in written or "labels" not in role["metadata"]
