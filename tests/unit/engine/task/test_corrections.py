import pytest

from reeve.api.kubernetes.kinds import Kind
from tests.support.manifests import run, step, task, worker, workflow

ECHO = "sleep 1"  # a simulated worker gives its input back
SCHEMA = {"type": "object", "properties": {"amount": {"type": "integer", "maximum": 1000}}}
EDITS = {"users": ["dana", "eli", "fay"], "editable": ["amount", "note"]}
ASKED = {"order": "A1", "amount": 900}
LESS = {"amount": 500}
FILE = {"reeve.dev/file": "sha256:" + "a" * 64, "name": "x", "size": 1}


def inputs(world):
    return [one.input for one in world.node.runs]


def refund(**spec):
    return worker("refund", ECHO, **{"inputSchema": SCHEMA, "approval": EDITS} | spec)


def test_the_worker_gets_the_correction_and_both_versions_stay_on_record(world):
    world.apply(refund(), task(worker="refund", input=ASKED))
    assert world.review()["editable"] == ["amount", "note"]
    world.decide(set=LESS | {"order": "A1"})
    status = world.finish()
    assert (inputs(world), world.tasks()[0]["spec"]["input"]) == ([ASKED | LESS], ASKED)
    assert (status["correction"], status["requests"]) == ({"values": LESS, "by": ["dana"]}, 1)
    assert [(one["kind"], one["reasons"]) for one in status["decisions"]] == [
        ("Approval", ["amount: 900 → 500"]),
        ("Correction", ["amount: 900 → 500"]),
    ]


@pytest.mark.parametrize(
    ("values", "why"),
    [
        ({"order": "B2"}, 'only "amount", "note" can be corrected in this request, and not "order"'),
        ({"amount": 5000}, "input.amount fails inputSchema"),
        ({"amount": "500"}, "input.amount is a string, but inputSchema wants an integer"),
        ({"note": {"attached": [FILE]}}, "a correction may add no file"),
        ({"note": FILE | {"size": -1}}, "input.note is not a valid file value"),
        ({"note": "x" * 40_000}, "over the limit of 32 KiB"),
    ],
)
def test_a_correction_that_is_not_allowed_leaves_the_request_open(world, values, why):
    world.apply(refund(), task(worker="refund", input=ASKED))
    world.decide(set=values)
    world.wait(5)
    assert (why in world.status["review"]["ignored"][0], inputs(world)) == (True, [])
    world.decide(set={"note": None})
    assert (world.finish()["phase"], inputs(world)) == ("Succeeded", [ASKED | {"note": None}])


def test_a_gate_without_editable_takes_no_correction(world):
    world.apply(task(ECHO, input=ASKED, approval={"users": ["dana"]}))
    world.decide(set=LESS)
    world.wait(5)
    assert "no field can be corrected" in world.status["review"]["ignored"][0]


def test_a_quorum_must_agree_on_the_same_values_and_people_can_change_over(world):
    world.apply(refund(approval=EDITS | {"quorum": 2}), task(worker="refund", input=ASKED))
    for person, values in (("dana", LESS), ("eli", {}), ("fay", {"amount": 600}), ("dana", {"amount": 400})):
        world.decide(by=person, set=values)
        world.wait(5)
    review, writes = world.review(), world.api.version
    assert (review["approvedBy"], inputs(world)) == (["eli"], [])
    assert {one["by"][0]: one["values"] for one in review["proposals"]} == {
        "dana": {"amount": 400},
        "fay": {"amount": 600},
    }
    world.stop_operator()
    world.start_operator()
    world.wait(5)
    assert (world.api.version, len(world.status["decisions"])) == (writes, 4)
    world.decide(by="eli", set={"amount": 600})
    assert (sorted(world.finish()["correction"]["by"]), inputs(world)) == (["eli", "fay"], [ASKED | {"amount": 600}])


def test_later_gates_see_the_correction(world):
    rule = {"check": "<% output.amount == stepInput.amount %>"}
    validate = {"rules": [rule], "approval": {"users": ["dana"], "message": "Sent <% stepInput.amount %>"}}
    pay = step("pay", worker="refund", input=ASKED, approval=EDITS, validate=validate)
    world.apply(refund(approval=EDITS | {"message": "Refund <% input.amount %>?"}), workflow(pay))
    world.decide(set=LESS)
    assert (world.review()["message"], world.review()["input"]) == ("Refund 500?", ASKED | LESS)
    world.decide(by="eli", set={"amount": 400})
    world.wait(30)
    assert (world.review()["message"], world.review()["input"]["amount"]) == ("Sent 400", 400)
    world.decide()
    assert (world.finish()["phase"], world.tasks()[0]["status"]["correction"]["by"]) == ("Succeeded", ["dana", "eli"])


def test_an_authors_later_correction_does_not_ride_on_the_workers_earlier_approval(world):
    mine = {"users": ["author"], "editable": ["amount"]}
    guarded = worker("refund", "flaky 9", approval={"users": ["dana"]})
    world.apply(guarded, worker("other", "flaky 9"))
    world.apply(
        task(worker="refund", input={"amount": 1}, approval=mine, fallback=["other"], escalate={"users": ["author"]})
    )
    for person, values in (("author", {}), ("dana", {}), ("author", {"amount": 999}), ("author", {}), ("author", {})):
        world.decide(by=person, set=values)
        world.wait(30)
    assert (world.review()["users"], world.review()["input"]) == (["dana"], {"amount": 999})
    assert inputs(world) == [{"amount": 1}, {"amount": 999}]


def test_the_workers_key_is_made_from_the_corrected_input(world):
    world.apply(refund(idempotencyKey="<% input.order %>-<% input.amount %>"), task(worker="refund", input=ASKED))
    world.decide(set=LESS)
    world.finish()
    assert [one.key for one in world.node.runs] == ["A1-500"]
    assert [one["spec"]["key"] for one in world.api.all(Kind.IDEMPOTENCY_RECORD)] == ["A1-500"]


@pytest.mark.parametrize("of_step", [False, True])
@pytest.mark.parametrize(("amount", "reason"), [(900, None), (500, None), (700, "IdempotencyConflict")])
def test_a_key_stands_for_both_versions(world, of_step, amount, reason):
    key = {"idempotencyKey": "A1"}
    world.apply(refund(**{} if of_step else key), task(worker="refund", input=ASKED, **key if of_step else {}))
    world.decide(set=LESS)
    world.finish()
    again = task(worker="refund", input=ASKED | {"amount": amount}, **key if of_step else {})
    again["metadata"]["name"] = "again"
    status = world.finish(again)
    assert (status.get("reason"), inputs(world)) == (reason, [ASKED | LESS])
    assert status.get("correction") == ({"values": LESS, "by": ["dana"]} if amount == 900 else None)


def test_compensation_undoes_what_was_really_done(world):
    undo = {"amount": "<% input.amount %>", "sum": "<% stepInput.amount %>", "order": "<% input.order %>"}
    pay = step("pay", worker="refund", input="<% input %>", compensate={"run": run(ECHO), "input": undo})
    world.apply(refund(), workflow(pay, step("ship", "flaky 9", needs=["pay"]), input=ASKED))
    world.decide(set=LESS)
    world.finish()
    assert inputs(world)[-1] == {"amount": 500, "sum": 500, "order": "A1"}


def test_an_approval_alone_gives_the_input_as_it_was_approved(world):
    world.apply(workflow(step("ask", input=ASKED, approval=EDITS), output="<% steps.ask.output.input %>"))
    world.decide(set=LESS)
    assert world.finish()["output"] == ASKED | LESS


def test_a_resumed_step_is_asked_about_afresh(world):
    world.apply(workflow(step("pay", "flaky 9", input=ASKED, approval=EDITS)))
    world.decide(set=LESS)
    world.finish()
    world.edit(resumes=1)
    assert world.review()["input"] == ASKED


@pytest.mark.parametrize(
    ("first", "second", "why"),
    [
        ("sso:dana@example.com", "sso:eli@example.com", None),
        ("dana", "sso:eli@example.com", "could be the same person as dana"),
        ("sso:dana@example.com", "eli", "could be the same person as sso:dana@example.com"),
        ("sso:dana@example.com", "sso:Author@example.com", "is in excludeUsers"),
        ("dana", "intern", "is in excludeUsers"),
    ],
)
def test_people_who_sign_in_and_kubernetes_users_are_never_taken_for_two(world, first, second, why):
    gate = {"groups": ["leads", "sso:leads"], "quorum": 2, "excludeUsers": ["author@example.com", "sso:intern"]}
    world.apply(task(ECHO, approval=gate))
    for person in (first, second):
        world.decide(by=person, groups=["sso:leads" if person.startswith("sso:") else "leads"])
    world.wait(30)
    assert why in world.status["review"]["ignored"][0] if why else world.status["phase"] == "Succeeded"


@pytest.mark.parametrize("is_served", [True, False])
def test_a_notifier_gets_the_link_where_the_web_server_serves_the_namespace(world, is_served):
    if is_served:
        world.enable_web("https://reeve.example.com/")
    world.apply(worker("tell", ECHO), task(ECHO, approval=EDITS | {"notify": "tell"}))
    request, name = world.review()["id"], world.waiting[0]["metadata"]["name"]
    world.wait(30)
    link = f"https://reeve.example.com/ns/default/tasks/{name}/requests/{request}"
    assert inputs(world)[0].get("url") == (link if is_served else None)
