"""Deliveries and callbacks while the receiver or the operator is away."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import parse_time
from reeve.install.receiver import TriggerGrants
from tests.support import hooks, outages
from tests.support.cluster import OPERATOR, Refused, Space, eventually, kubectl, request
from tests.support.invariants import has_finished
from tests.support.manifests import step, template

EVENTS, CUSTOMERS = 200, 5


def test_a_callback_that_arrives_while_the_operator_is_down_is_not_lost():
    with Space(hooks=TriggerGrants()) as space:
        hooks.serve_exports(space)
        space.apply(hooks.EXPORT)
        job = hooks.awaited_job(space, "export")
        with outages.operator_down():
            assert [hooks.finish_export(space, job) for _ in range(2)] == ["Stored", "Stored"]
        assert space.finish()["output"] == hooks.EXPORT_OUTPUT
        assert not space.all(Kind.SIGNAL)


def kill_receivers():
    for pod in request("GET", Kind.POD.path("reeve-system"), labelSelector="app.kubernetes.io/name=reeve-hooks")[
        "items"
    ]:
        outages.kill(pod)


def test_each_event_runs_once_and_never_beside_another_of_its_customer_though_both_are_killed():
    sync = template("sync", step("work", wait={"for": "100ms"}), concurrency={"key": "<% input.customer %>"})
    kills, failures = {60: kill_receivers, 140: outages.kill_leader}, []

    def send(event):
        """Try until a 2xx comes, as a sender does."""

        def once():
            try:
                return hooks.deliver(space, f"event-{event}", {"event": event, "customer": event % CUSTOMERS})
            except (Refused, OSError) as error:
                failures.append(error)
                return None

        kills.pop(event, list)()
        return event, eventually(once, lambda: failures[-1])["workflow"]

    with Space(hooks=TriggerGrants(["sender"], ["sync"])) as space:
        space.apply(hooks.SECRET, sync, hooks.trigger())
        space.until(lambda status: "url" in status and "reason" not in status)
        # Half of the repeats race with their first delivery, and the others come at the end.
        order = [*sorted([*range(EVENTS), *range(0, EVENTS, 6)]), *range(3, EVENTS, 6)]
        with ThreadPoolExecutor(4) as senders:
            answers = set(senders.map(send, order))
        assert failures, "no delivery met the dead receiver"
        eventually(lambda: all(map(has_finished, space.all(Kind.WORKFLOW))), "the runs")
        runs = space.all(Kind.WORKFLOW)
    outages.wait_for_operator()
    kubectl(*OPERATOR, "rollout", "status", "deployment", "reeve-hooks", "--timeout=3m")

    assert sorted((run["spec"]["input"]["event"], run["metadata"]["name"]) for run in runs) == sorted(answers)
    assert (len(runs), {run["status"]["phase"] for run in runs}) == (EVENTS, {"Succeeded"})
    times = defaultdict(list)
    for run in runs:
        times[run["spec"]["input"]["customer"]].append(
            [parse_time(run["status"][at]) for at in ("startedAt", "finishedAt")]
        )
    assert all(first[1] <= second[0] for spans in times.values() for first, second in pairwise(sorted(spans)))
