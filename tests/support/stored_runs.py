"""Record runs that are under way, for the stored-format test: python -m tests.support.stored_runs VERSION

Run this once on the commit of a release that stores something new. It never overwrites a file, because a file stands
for what that release left in users' clusters.
"""

import json
import re
import sys
from datetime import datetime

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from tests.support.manifests import ROOT, answering, phases, run, step, template, worker, workflow
from tests.support.world import World

FOLDER = ROOT / "tests/stored"
FINISHED_AT = r'"finishedAt": "([^"]+)"'
PEOPLE = {"users": ["dana"]}
# The fields that are no part of a step's identity are set too, so that moving one into it is noticed.
TUNED = {"timeout": "5m", "retry": {"limit": 2, "backoff": "30s"}}
SIZED = {"resources": {"limits": {"memory": "64Mi"}}, "reports": True}


def has_run(world, step_name, times=1):
    return lambda: world.ran.count(step_name) >= times


def approve_open_requests(world):
    """Give each open request the approvals that it still lacks, and return the Tasks that were waiting."""
    asked = []
    for task in world.waiting:
        review = task["status"]["review"]
        filed = {one["spec"]["by"] for one in world.api.all(Kind.APPROVAL) if one["spec"]["request"] == review["id"]}
        if missing := [user for user in review["users"] if user not in filed]:
            asked.append(task["metadata"]["name"])
        for user in missing:
            world.decide(by=user, task=task)
    return asked


def route_and_aggregate(world):
    rules = [{"label": "big", "when": "<% steps.size.output.n > 1 %>"}]
    world.apply(
        workflow(
            step("size", run=run("sleep 1", **SIZED), input={"n": 2}, **TUNED),
            step("pick", route={"rules": rules, "default": "small"}, input={"n": "<% steps.size.output.n %>"}),
            step("big", "sleep 1", when="<% steps.pick.output.label == 'big' %>", needs=["pick"]),
            step("small", "sleep 1", when="<% steps.pick.output.label == 'small' %>"),
            step("each", "fail-on 2", forEach=[1, 2, 3], input={"n": "<% item %>"}, optional=True),
            step("merge", aggregate={"from": ["each"], "mode": "BestEffort", "merge": "Object", "onConflict": "Last"}),
            step("use", "sleep 1", needs=["merge", "big"], input="<% steps.merge.output %>"),
            step("slow", "sleep 5", needs=["use"]),
            step("last", "sleep 1", needs=["slow", "pick", "merge"], input="<% steps.merge.output.result %>"),
            output=["<% steps.pick.output %>", "<% steps.use.output %>", "<% steps.last.output %>"],
        )
    )
    world.run_until(has_run(world, "slow"))


def approvals(world):
    """One step is approved and done, one is approved twice and waits to retry, and one has half of its quorum."""
    world.people = approve_open_requests
    world.apply(
        worker("gated", "flaky 2", approval=PEOPLE | {"message": "pay <% input.n %>"}),
        worker("pager", "sleep 1"),
        workflow(
            step("ask", approval=PEOPLE | {"message": "go on in <% workflow.name %>?"}),
            step("pay", worker="gated", approval=PEOPLE, needs=["ask"], input={"n": 1}, **TUNED),
            step("pause", "sleep 4", needs=["ask"]),
            step(
                "two", "sleep 1", needs=["pause"], approval={"users": ["dana", "eli"], "quorum": 2, "notify": "pager"}
            ),
            output=["<% steps.ask.output.by %>", "<% steps.pay.output %>", "<% steps.two.output %>"],
        ),
    )
    world.run_until(has_run(world, "pay"))
    world.people = lambda _: None
    world.decide()
    world.wait(2)


def escalation(world):
    failing = step("a", "fail-on 1", input={"n": 1}, fallback=["spare"], escalate=PEOPLE)
    world.apply(worker("spare", "flaky 4"), workflow(failing, output="<% steps.a.output %>"))
    world.review()


def validation(world):
    """One output has passed every gate, and the revision of another is with its validator."""
    rules = [{"check": "<% output.revision >= 0 && workflow.name != '' %>"}]
    gates = {"rules": rules, "worker": "critic", "approval": PEOPLE, "maxRevisions": 2}
    world.people = approve_open_requests
    world.apply(
        answering("critic", {"verdict": "Revise", "reasons": ["again"]}, {"verdict": "Allow"}),
        workflow(
            step("first", "drafts", validate=gates, outputSchema={"type": "object"}),
            step("second", "drafts", validate=gates, needs=["first"], idempotencyKey="draft"),
            output=["<% steps.first.output %>", "<% steps.second.output %>"],
        ),
    )
    world.run_until(has_run(world, "second", 4))


def supervisor(world):
    """One supervisor is done, and another is between the calls of its second round."""
    calls = [{"calls": [{"worker": name, "input": {"n": n}} for name in ("once", "tool")]} for n in (1, 2)]
    loop = {"planner": "planner", "workers": ["once", "tool"], "maxRounds": 4, "budget": {"attempts": 20}}
    world.apply(
        answering("planner", *calls, {"done": "refunded"}),
        worker("once", "sleep 1", atMostOnce=True),
        worker("tool", "sleep 1"),
        workflow(
            step("first", supervise=loop, input={"goal": 1}),
            step("second", supervise=loop | {"maxCalls": 2}, needs=["first"], timeout="1h"),
            output=["<% steps.first.output %>", "<% steps.second.output %>"],
        ),
    )
    world.run_until(has_run(world, "second", 5))


def idempotency_keys(world):
    """The steps after the pause find the stored results of those before it, and so never run."""
    named = {"worker": "charge", "idempotencyKey": "order-<% item %>", "forEach": [1, 2], "input": {"n": "<% item %>"}}
    inline = {"run": run("sleep 1", **SIZED), "idempotencyKey": "mail", "idempotencyTTL": "2h", "input": {"n": 3}}
    world.apply(
        worker("charge", "sleep 1", atMostOnce=True),
        workflow(
            step("charge", **named),
            step("mail", **inline),
            step("pause", "sleep 3", needs=["charge", "mail"]),
            step("charge-again", needs=["pause"], **named),
            step("mail-again", needs=["pause"], **inline),
            step("new-key", needs=["pause"], **inline | {"idempotencyKey": "other"}),
            output=["<% steps.charge_again.output %>", "<% steps.mail_again.output %>"],
        ),
    )
    world.run_until(has_run(world, "pause"))


def compensation(world):
    """A saga has failed. Its last step is undone, its child is undoing itself, and its first step is still owed."""
    undo = {"run": run("sleep 2"), "input": {"undo": "<% output %>"}}
    world.apply(
        template("child", step("inner", "sleep 1", compensate=undo)),
        workflow(
            step("book", "sleep 1", forEach=[1, 2], input="<% item %>", idempotencyKey="<% item %>", compensate=undo),
            step("nested", template="child", needs=["book"]),
            step("pay", "sleep 1", needs=["nested"], compensate=undo),
            step("ship", "exit 1", needs=["pay"]),
            finally_=[step("report", "sleep 1", input="<% workflow.phase %>")],
        ),
    )
    world.run_until(has_run(world, "inner", 2))


def schedule(world):
    first = step("a", "sleep 1", input={"n": "<% input.n %>"})
    steps = (first, step("b", "sleep 2", needs=["a"]), step("c", "sleep 1", needs=["b"]))
    hourly = {"name": "hourly", "cron": "5 * * * *", "timeZone": "Europe/Berlin", "input": {"n": 1}}
    output = ["<% workflow.scheduledAt %>", "<% steps.a.output.n %>"]
    world.apply(template("report", *steps, output=output, schedules=[hourly]))
    world.run_until(has_run(world, "b"))


RUNS = (route_and_aggregate, approvals, escalation, validation, supervisor, idempotency_keys, compensation, schedule)


def resume(objects, *, edited=False, standby=False):
    """Let a new operator finish the stored run, and return what it did and how the run ended.

    In-memory UIDs are a count of the objects made, and a new child Workflow's is part of its steps' keys. So the keys
    are those that the release found only without `standby`, as in a namespace that still has that release's Role.
    """
    world, asked = World(), []
    world.api.admission = lambda _, body: not standby and names.STANDBY in body["metadata"].get("labels", {}) and "no"
    world.stop_operator()
    world.api.restore(objects)
    world.api.now = max(datetime.fromisoformat(stamp) for stamp in re.findall(FINISHED_AT, json.dumps(objects)))
    world.subject = Kind.WORKFLOW, world.api.all(Kind.WORKFLOW)[0]["metadata"]["name"]
    if edited:
        world.edit(input={"unread": 1})
    world.people = lambda _: asked.extend(approve_open_requests(world))
    world.start_operator()
    status = world.finish()
    tasks = [task["metadata"] for task in world.tasks()]
    return {
        "phase": status["phase"],
        "output": status.get("output"),
        "steps": phases(status),
        "still to run": sorted([started.step, started.key] for started in world.node.runs),
        "still to approve": sorted(asked),
        "workflows": sorted(world.api.objects[Kind.WORKFLOW]),
        "tasks": sorted(one["name"] for one in tasks if "reeve.dev/workflow-uid" in one["labels"]),
        "records": sorted(world.api.objects[Kind.IDEMPOTENCY_RECORD]),
    }


def record(begin):
    world = World()
    begin(world)
    world.settle()
    # A container is not an object, so those that run are left to end while the operator is down.
    world.stop_operator()
    world.people = lambda _: None
    world.run_until(lambda: not world.node.running)
    world.settle()
    objects = [body for kind in Kind for body in world.api.all(kind)]
    lines = ",\n".join(map(json.dumps, objects))
    facts = (f"{json.dumps(name)}: {json.dumps(value)},\n" for name, value in resume(objects).items())
    return "{" + "".join(facts) + f'"objects": [\n{lines}\n]}}\n'


if __name__ == "__main__":
    for begin in RUNS:
        path = FOLDER / f"{sys.argv[1]}-{begin.__name__.replace('_', '-')}.json"
        if not path.exists():
            path.write_text(record(begin))
