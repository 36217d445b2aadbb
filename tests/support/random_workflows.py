"""Random graphs of every step kind, and the Workers that they call."""

from reeve.api.grants import Grantable
from tests.support.manifests import answering, plain, run, step, template, worker, workflow

CONCURRENCY = 1
RUN_KEY = "one-at-a-time"
PEOPLE = {"users": ["dana"]}
SHARED_ACCOUNT = "cloud"
# An admin provides these, and no backup holds them.
ADMINS = (
    plain("ServiceAccount", SHARED_ACCOUNT),
    plain("Service", "reeve-hooks"),
    plain(
        "Role",
        "reeve-grants",
        rules=[
            Grantable.SERVICE_ACCOUNT.rule([SHARED_ACCOUNT]),
            Grantable.IMAGE_PULL_SECRET.rule(["registry"]),
            Grantable.SERVICE.rule(["files", "hooks"]),
        ],
    ),
)
WORKERS = (
    *ADMINS,
    worker(
        "limited", run=run("sleep 2", reports=True), access={"serviceAccount": SHARED_ACCOUNT}, concurrency=CONCURRENCY
    ),
    worker("once", "sleep 2; trap", atMostOnce=True),
    worker("spare", "sleep 1"),
    worker("gated", "sleep 1", approval=PEOPLE | {"editable": ["checked"]}),
    worker("keyed", "sleep 2"),
    answering("critic", {"verdict": "Revise", "reasons": ["again"]}, {"verdict": "Allow"}),
    answering(
        "planner", {"calls": [{"worker": name, "input": {}} for name in ("gated", "spare", "once")]}, {"done": 1}
    ),
    template(
        "child",
        step("first", "sleep 1", input={"n": "<% input.n %>"}, compensate={"run": run("sleep 1")}),
        step("second", "fail-on 1", input="<% steps.first.output %>"),
        output="<% steps.second.output %>",
        concurrency={"key": RUN_KEY, "limit": 2},
    ),
)


def random_step(rng, name, earlier):
    def sometimes(chance, **fields):
        return fields if rng.random() < chance else {}

    read = rng.sample(earlier, rng.randint(0, min(2, len(earlier))))
    given = {"n": 0, "salt": "<% input.salt %>" if rng.random() < 0.3 else 0}
    given |= {other: f"<% steps.{other}.output %>" for other in read}
    program = rng.choices(
        [
            {"run": run("sleep 1")},
            {"run": run("sleep 3; trap; save; spend", reports=True)},
            {"run": run("flaky 2"), "retry": {"limit": 2}},
            {"run": run("fail-on 0"), "fallback": ["spare"]},
            {"run": run("fail-on 0")},
            {"worker": "limited"},
            {"worker": "once"},
            {"worker": "gated"},
            {"run": run("sleep 1"), "approval": PEOPLE},
            {"run": run("drafts"), "validate": {"worker": "critic", "approval": PEOPLE, "maxRevisions": 1}},
            {"worker": "keyed", "idempotencyKey": "k<% input.salt %>", "input": {"salt": "<% input.salt %>"}},
            {"supervise": {"planner": "planner", "workers": ["gated", "spare"], "maxRounds": 3}},
            {"template": "child"},
            {"wait": {"for": "<% input.salt + 2 %>s"}},
            {"wait": {"signal": {"when": f"<% signal.fits && callback('{name}') != '' %>"}}},
            {"route": {"rules": [{"label": "even", "when": "<% input.salt % 2 == 0 %>"}], "default": "odd"}},
            {"aggregate": {"from": read or earlier[:1]}} if earlier else {"approval": PEOPLE},
        ],
        weights=[4, 3, 1, 1, 1, 2, 1, 1, 1, 1, 2, 1, 2, 1, 2, 1, 1],
    )[0]
    runs = "run" in program or "worker" in program
    listed = sometimes(
        0.3 * (runs or "supervise" in program or "template" in program),
        forEach=[rng.randint(0, 3) for _ in range(rng.randint(0, 3))],
    )
    if listed and program == {"run": run("sleep 1")}:
        program = {"run": run("sleep 1; echo n"), "batchSize": 2}
    loop = {"until": "<% iteration >= 2 %>", "limit": rng.choice([2, 9, 9, 9])} | sometimes(0.5, every="2s")
    loop |= sometimes(0.7 * ("idempotencyKey" not in program), input={"before": "<% size(output) %>"})
    return step(
        name,
        **sometimes(0.15 * (runs or "template" in program), repeat=loop),
        **{"input": given | ({"n": "<% item %>"} if listed else {})} | program,
        **listed,
        **sometimes(0.3 * bool(earlier), needs=rng.sample(earlier, min(1, len(earlier)))),
        **sometimes(0.15, when="<% input.salt % 2 == 0 %>"),
        **sometimes(0.3, join=rng.choice(["Any", "Always"])),
        **sometimes(0.2, optional=True),
        **sometimes(0.15 * runs, compensate={"run": run("sleep 1"), "input": {"undo": "<% output %>"}}),
    )


def random_workflow(rng):
    step_names = [f"s{index}" for index in range(rng.randint(1, 5))]
    steps = [random_step(rng, name, step_names[:index]) for index, name in enumerate(step_names)]
    output = {name: f"<% steps.{name}.output %>" for name in step_names if rng.random() < 0.7}
    last = {"finally_": [step("last", "sleep 1", input="<% workflow.phase %>")]} if rng.random() < 0.3 else {}
    budget = {"budget": {"attempts": rng.randint(1, 8)}} if rng.random() < 0.15 else {}
    last |= {"concurrency": {"key": RUN_KEY}} if len(steps) % 2 else {}
    return workflow(*steps, input={"salt": 0}, output=output, parallelism=rng.choice([1, 2, 50]), **last, **budget)
