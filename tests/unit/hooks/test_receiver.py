"""The receiver's routes on loopback, against the in-memory API server."""

import asyncio
import json
import logging
from datetime import UTC, datetime, timedelta

import pytest
from aiohttp.test_utils import TestClient as Client
from aiohttp.test_utils import TestServer as Server
from prometheus_client import CollectorRegistry

from reeve.api.data import Payload
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.trigger import Trigger
from reeve.expressions.operations import InProcess
from reeve.hooks import deliveries, settings
from reeve.hooks.server import application
from reeve.hooks.triggers import Triggers
from reeve.kube.cluster import ApiError
from tests.support import hooks, local_server
from tests.support.backups import PersonsWire, back_up, bring_back, lose_everything
from tests.support.manifests import file_of, step, template, workflow

URL = "/webhooks/default/orders"
NOW = datetime.now(UTC)


def triggers_of(world, *bodies):
    triggers = Triggers(PersonsWire(world.api), "default", InProcess(), "https://hooks.test")
    for body in bodies:
        stored = world.api.apply(body)
        if body["kind"] == "Trigger":
            triggers.put(stored)
    triggers.listed()
    return triggers


def post(triggers, *requests):
    """Send each (path, body, headers) in turn, and return each answer's code and body."""

    async def scenario():
        async with Client(Server(application({"default": triggers}, CollectorRegistry()), host="127.0.0.1")) as client:
            answers = []
            for path, body, headers in requests:
                answer = await client.post(path, data=body, headers=headers)
                answers.append((answer.status, await answer.json()))
            return answers

    return local_server.run(scenario)


def delivery(data, event="one", **headers):
    body = data if isinstance(data, str) else json.dumps(data)
    return URL, body, hooks.signed(event, body) | headers


def inputs(world):
    return [body["spec"]["input"] for body in world.api.all(Kind.WORKFLOW)]


def test_a_delivery_is_filtered_mapped_and_deduplicated(world):
    spec = {"when": "<% body.paid %>", "input": {"id": "<% body.id %>"}, "deduplicateBy": "order-<% body.id %>"}
    sent = [
        delivery({"id": id_, "paid": paid}, f"event-{at}")
        for at, (id_, paid) in enumerate([(1, False), (1, True), (1, True), (2, True)])
    ]
    answers = post(triggers_of(world, hooks.SECRET, hooks.trigger(**spec)), *sent)
    assert [(code, body["result"]) for code, body in answers] == [
        (200, "Filtered"),
        (202, "Started"),
        (200, "Duplicate"),
        (202, "Started"),
    ]
    assert inputs(world) == [{"id": 1}, {"id": 2}]


def test_a_bearer_delivery_is_always_new_and_no_expression_sees_a_credential(world):
    secret = hooks.SECRET | {"data": {"secret": "dG9rZW4="}}
    headers = {"Authorization": "Bearer token", "Cookie": "a=b", "X-Hub-Signature": "c", "X-Event": "push"}
    post(triggers_of(world, secret, hooks.trigger(verify="Bearer", input="<% headers %>")), *[(URL, "", headers)] * 2)
    first, second = inputs(world)
    assert (first, first["x-event"]) == (second, "push")
    assert not first.keys() & {"authorization", "cookie", "x-hub-signature"}


@pytest.mark.parametrize(
    ("sent", "spec", "code", "message"),
    [
        ((URL, "{}", hooks.signed("one", "{}", key=b"other")), {}, 401, "has no v1 signature"),
        (("/webhooks/default/other", "{}", {}), {}, 404, "nothing receives"),
        (("/webhooks/other/orders", "{}", {}), {}, 404, "nothing receives"),
        ((URL, " " * (settings.BODY_BYTES + 1), {}), {}, 413, "over the limit of 1 MiB"),
        ({"text": "x" * 260_000}, {}, 413, "over the limit of 250 KiB"),
        ("payload=%7B%7D", {}, 400, "must be JSON"),
        ('{"id": 99999999999999999999}', {}, 400, "outside int64"),
        ({"a": [file_of("x")]}, {"input": {}}, 422, "body.a[0] is a file value"),
        (
            {"text": json.dumps(file_of("x"))},
            {"input": {"f": "<% fromJSON(body.text) %>"}},
            422,
            "input.f is a file value",
        ),
        ({}, {"input": "<% body.id %>"}, 422, 'body has no field "id"'),
        ({"id": None}, {"deduplicateBy": "<% body.id %>"}, 422, "deduplicateBy gives null"),
        ({}, {"secret": {"name": "absent"}}, 503, "its status says why"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_delivery_is_refused_and_stores_nothing(world, sent, spec, code, message):
    request = sent if isinstance(sent, tuple) else delivery(sent)
    ((answered, body),) = post(triggers_of(world, hooks.SECRET, hooks.trigger(**spec)), request)
    assert (answered, message in body["message"]) == (code, True), body
    assert not world.api.all(Kind.WORKFLOW) + world.api.all(Kind.DELIVERY)


def test_a_flood_is_refused_and_bad_signatures_use_up_no_senders_share(world, monkeypatch):
    monkeypatch.setattr(settings, "DELIVERIES_A_SECOND", 0.001)
    monkeypatch.setattr(settings, "DELIVERY_BURST", 2.5)
    sent = [*[(URL, "{}", {})] * 5, *(delivery({}, f"event-{number}") for number in range(3))]
    answers = post(triggers_of(world, hooks.SECRET, hooks.trigger()), *sent)
    assert [code for code, _ in answers] == [401] * 5 + [202, 202, 429]


def start(world, wire=None, at=NOW):
    trigger = Trigger.parse(world.api.apply(hooks.trigger()))
    return asyncio.run(deliveries.start_once(wire or PersonsWire(world.api), trigger, Payload.of({}), "key", at))


def failing_after(world, writes):
    left = iter(range(writes - 1))

    def fail():
        if next(left, None) is None:
            raise ApiError(0, "NoAnswer", "lost")

    return PersonsWire(world.api, fail)


@pytest.mark.parametrize("writes", [1, 2, 3])
def test_a_delivery_that_is_cut_short_after_any_write_gives_one_run_when_it_is_tried_again(world, writes):
    with pytest.raises(ApiError):
        start(world, failing_after(world, writes))
    assert [start(world).workflow] == list(world.api.objects[Kind.WORKFLOW])


def test_the_sweep_completes_a_record_that_a_crash_left_and_deletes_it_after_a_day(world):
    with pytest.raises(ApiError):
        start(world, failing_after(world, 2))
    asyncio.run(deliveries.sweep(PersonsWire(world.api), "default", NOW))
    world.api.delete(Kind.WORKFLOW, *world.api.objects[Kind.WORKFLOW])
    assert not start(world).is_new
    asyncio.run(deliveries.sweep(PersonsWire(world.api), "default", NOW + timedelta(hours=24)))
    assert not world.api.all(Kind.DELIVERY)


def test_an_event_is_remembered_for_a_day_and_across_a_restore(world):
    first, backup = start(world), back_up(world)
    lose_everything(world)
    assert "Trigger/orders" in bring_back(world, backup).created
    assert not start(world, at=NOW + timedelta(hours=23, minutes=59)).is_new
    again = start(world, at=NOW + timedelta(hours=24))
    assert again.is_new
    assert again.workflow != first.workflow


@pytest.mark.parametrize(
    ("spec", "reason", "message"),
    [
        ({}, None, ""),
        ({"secret": {"name": "absent"}}, "SecretUnusable", "Secret absent: not found"),
        ({"secret": {"name": "sender", "key": "token"}}, "SecretUnusable", 'has no key "token"'),
        ({"template": "absent"}, "TemplateNotFound", "template absent: not found"),
        ({"when": "<% bdoy.ok %>"}, "InvalidSpec", 'did you mean "body"'),
        ({"when": "<% headers['X-Event'] == 'a' %>"}, "InvalidSpec", "in lower case"),
        ({"input": "<% headers.authorization %>"}, "InvalidSpec", "no expression sees a credential"),
        ({"deduplicateBy": "body.id"}, "InvalidSpec", "all deliveries would be one event"),
    ],
)
def test_the_status_shows_the_url_and_whether_the_trigger_is_usable(world, spec, reason, message):
    triggers = triggers_of(world, hooks.SECRET, template("sync", step("a", "x")), hooks.trigger(**spec))
    assert asyncio.run(triggers.update_status(triggers.all["orders"])) is (reason is None)
    status = world.api.get(Kind.TRIGGER, "orders")["status"]
    assert (status["url"], status.get("reason")) == (f"https://hooks.test{URL}", reason)
    assert message in status.get("message", "")


def callback_path(world):
    world.enable_hooks()
    steps = step("start", "x", input="<% callback('done') %>"), step("done", needs=["start"], wait={"signal": {}})
    world.apply(workflow(*steps, step("other", wait={"signal": {}}), output="<% steps.done.output %>"))
    world.run_until_running()
    return world.tasks("start")[0]["spec"]["input"].partition(":8080")[2]


def test_a_callback_opens_only_its_step_and_its_token_is_never_logged(world, caplog):
    caplog.set_level(logging.INFO, "reeve")
    path = callback_path(world)
    wrong = [path.replace("/done/", "/other/"), path[:-1], path.replace("/flow/", "/..%2Fx/"), f"{path}/", f"/in{path}"]
    sent = [*((one, "{}", {}) for one in wrong), (path, json.dumps(file_of("x")), {}), (path, "[1]", {})]
    assert [code for code, _ in post(triggers_of(world), *sent)] == [404] * 5 + [422, 202]
    assert path[-20:-1] not in caplog.text
    world.signal("other")
    assert world.finish()["output"] == [1]
    assert post(triggers_of(world), (path, "[2]", {})) == [(200, {"result": "Duplicate"})]
    assert not world.api.all(Kind.SIGNAL)


def test_a_callback_is_refused_while_too_many_signals_are_stored(world):
    path = callback_path(world)
    for _ in range(100):
        world.signal("done")
    world.wait(0.5)
    assert post(triggers_of(world), (path, "{}", {}))[0][0] == 429
