"""`make chaos`: workflows on the real cluster while the operator, the API server and pods are killed.

Each worker tells a server in the namespace when it starts and when it has done its work. That record, which Reeve
never sees, is then compared with the Workflows' status.
"""

import json
import random
import sys
import time
from collections import Counter, defaultdict
from datetime import datetime

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from tests.support import invariants, outages
from tests.support.cluster import OPERATOR, Refused, Space, eventually, kubectl
from tests.support.manifests import plain, step, worker, workflow

WORKFLOWS, KILLS, PATIENCE_SECONDS = 30, 10, 600
WITNESS = """
import http.server, time

class Witness(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        open("/tmp/record", "a").write(f"{time.time()} {self.path[1:]}\\n")
        self.send_response(200)
        self.end_headers()

server = http.server.HTTPServer(("", 8000), Witness, bind_and_activate=False)
server.request_queue_size = 256
server.server_bind(), server.server_activate()
print("holding")
server.serve_forever()
"""
SHELL = """
tell() { wget -qO /dev/null "http://$INPUT_WITNESS:8000/$1/$REEVE_IDEMPOTENCY_KEY/$REEVE_ATTEMPT" || exit 1; }
trap 'echo -1 >"$REEVE_OUTPUT"; exit 0' TERM
tell start; sleep 3 & wait; tell done
echo $((INPUT_N * 2)) >"$REEVE_OUTPUT"
"""
PYTHON = """
import time, urllib.request

def run(input, task):
    def tell(what):
        urllib.request.urlopen(f"http://{input['witness']}:8000/{what}/{task.idempotency_key}/{task.attempt}")

    tell("start")
    state = task.checkpoint or {"done": 0, "sum": 0}
    for number in input["numbers"][state["done"]:]:
        time.sleep(1)
        state = {"done": state["done"] + 1, "sum": state["sum"] + number}
        task.save(state)
    tell("done")
    return state["sum"]
"""
PYTHON_DOUBLE = (
    PYTHON[: PYTHON.index("    state =")] + '    time.sleep(3)\n    tell("done")\n    return input["n"] * 2\n'
)
# It has no network, so that its pod is started ahead. It cannot reach the witness either.
CHECK = "def run(input, task): return input"


def flow(number, witness):
    common = {"retry": {"limit": 5}}
    return workflow(
        step(
            "first", worker="warm-double" if number % 2 else "double", input={"n": number, "witness": witness}, **common
        ),
        step(
            "each",
            worker="double",
            forEach=[1, 2],
            input={"n": "<% steps.first.output + item %>", "witness": witness},
            **common,
        ),
        step("sum", worker="add", input={"numbers": "<% steps.each.output %>", "witness": witness}, **common),
        step("check", run={"python": CHECK}, input="<% steps.sum.output %>", **common),
        name=f"flow-{number}",
        output="<% steps.check.output %>",
    )


def start_witness(space):
    """A plain pod, so that nothing done to Reeve's own touches it."""
    confined = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}, "runAsNonRoot": True}
    container = {
        "name": "worker",
        "image": "reeve-python:0.1.0",
        "command": ["python3", "-c", WITNESS],
        "securityContext": confined | {"seccompProfile": {"type": "RuntimeDefault"}},
    }
    spec = {"containers": [container], "terminationGracePeriodSeconds": 0, "automountServiceAccountToken": False}
    eventually(lambda: space.all(Kind.SERVICE_ACCOUNT), "the default ServiceAccount")
    space.apply(plain("Pod", "witness", spec=spec))
    address = space.get(Kind.POD, space.pod_saying("holding"))["status"]["podIP"]
    selector, peer = {"matchLabels": {"network.reeve.dev/witness": "true"}}, {"ipBlock": {"cidr": f"{address}/32"}}
    policy = {"podSelector": selector, "policyTypes": ["Egress"], "egress": [{"to": [peer]}]}
    space.apply(plain("NetworkPolicy", "witness", "networking.k8s.io/v1", spec=policy))
    space.grant(network=["witness"])
    return address


def strike_pods(space, rng, claimed=()):
    """Strike a live pod, a waiting standby pod, a pod of any kind, and one of the `claimed` Jobs' pods."""
    pods = [pod for pod in space.all(Kind.POD) if names.TASK in pod["metadata"].get("labels", {})]
    live = [pod for pod in pods if pod["status"]["phase"] in ("Pending", "Running")]
    groups = {
        "working": [pod for pod in live if pod["metadata"]["labels"][names.TASK]],
        "waiting": [pod for pod in live if not pod["metadata"]["labels"][names.TASK]],
        "any": pods,
        "claimed": [pod for pod in live if pod["metadata"]["labels"][names.JOB] in claimed],
    }
    struck = Counter()
    for group, pod in ((group, rng.choice(found)) for group, found in groups.items() if found):
        name, blow = pod["metadata"]["name"], rng.choice(["delete", "force", "evict"])
        try:
            space.evict(name) if blow == "evict" else space.delete(
                Kind.POD, name, gracePeriodSeconds=30 * (blow == "delete")
            )
            struck[group] += 1
        except Refused:  # it went meanwhile
            pass
    return struck


def allow_assignments(space, *, allowed):
    """Take away or give back the operator's right to assign, so that a kill finds claims recorded but not delivered."""
    rules = space.get(Kind.ROLE, "reeve-operator")["rules"]
    at = next(index for index, rule in enumerate(rules) if rule["resources"] == ["taskreports"])
    verbs = [verb for verb in rules[at]["verbs"] if verb != "patch"] + ["patch"] * allowed
    space.patch(Kind.ROLE, "reeve-operator", [{"op": "replace", "path": f"/rules/{at}/verbs", "value": verbs}])


def undelivered_claims(space):
    attempts = (attempt for task in space.all(Kind.TASK) for attempt in task["status"].get("attempts", ()))
    unassigned = {one["metadata"]["name"] for one in space.all(Kind.TASK_REPORT) if "assignment" not in one["spec"]}
    return {
        attempt["job"] for attempt in attempts if attempt.get("standby") and "finishedAt" not in attempt
    } & unassigned


def seconds_to_take_over(stop):
    old, began = outages.leader(), time.monotonic()
    stop(old)
    eventually(lambda: outages.leader() not in (old, "", None), "a new leader")
    return time.monotonic() - began


def run_again(record, tasks):
    """Starts of a piece of work after an attempt at it had been recorded as its success."""
    starts = defaultdict(list)
    for line in record.splitlines():
        moment, what, work, attempt = line.replace("/", " ").split()
        starts[work] += [(float(moment), int(attempt))] if what == "start" else []
    again = 0
    for task in tasks:
        status = task["status"]
        if status["phase"] == "Succeeded" and "worker" in task["spec"]:
            own, last = starts[task["metadata"]["annotations"][names.WORK]], status["attempts"][-1]["number"]
            recorded_at = datetime.fromisoformat(status["finishedAt"]).timestamp()
            assert own, "a step succeeded that no worker ran"
            again += sum(moment > recorded_at or attempt > last for moment, attempt in own)
            again += len(own) - len({attempt for _, attempt in own})
    return again + len(tasks) - len({task["metadata"]["annotations"][names.WORK] for task in tasks})


def main(seed):
    rng, struck, takeovers, caught = random.Random(seed), Counter(), [], set()
    outages.wait_for_operator()
    with Space("chaos") as space:
        witness = start_witness(space)
        reach = {"access": {"networks": ["witness"]}}
        space.apply(worker("double", SHELL, **reach), worker("add", run={"python": PYTHON}, standby=2, **reach))
        space.apply(worker("warm-double", run={"python": PYTHON_DOUBLE}, standby=3, **reach))
        for kill in range(KILLS):
            if kill % 2:
                eventually(lambda: space.get(Kind.WORKER, "warm-double")["status"].get("standby", {}).get("ready"))
                allow_assignments(space, allowed=False)
            space.apply(*(flow(number, witness) for number in range(kill, WORKFLOWS, KILLS)))
            for _ in range(rng.randint(2, 4)):
                time.sleep(rng.uniform(0.5, 2))
                struck += strike_pods(space, rng)
            if kill == KILLS // 2:
                print("restarting the API server", flush=True)
                outages.restart_api_server()
            outages.wait_for_operator()

            def kill_and_strike(_):
                nonlocal struck
                outages.kill_leader()
                caught.update(claimed := undelivered_claims(space))
                allow_assignments(space, allowed=True)
                time.sleep(rng.uniform(0, 5))
                struck += strike_pods(space, rng, claimed)

            takeovers.append(seconds_to_take_over(kill_and_strike))
            print(f"kill {kill + 1} of {KILLS}: a new leader after {takeovers[-1]:.1f} s", flush=True)
        outages.wait_for_operator()
        handover = seconds_to_take_over(lambda old: kubectl(*OPERATOR, "delete", "pod", old, "--wait=false"))
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not all(map(invariants.has_finished, found := space.all(Kind.WORKFLOW))) and time.monotonic() < deadline:
            time.sleep(1)
        ended = {int(one["metadata"]["name"][5:]): one["status"] for one in found if invariants.has_finished(one)}
        tasks, record = space.all(Kind.TASK), space.kubectl("exec", "witness", "--", "cat", "/tmp/record")
    faults = {
        "stuck workflows": WORKFLOWS - len(ended),
        "wrong results": sum(status.get("output") != 8 * number + 6 for number, status in ended.items()),
        "recorded steps run again": run_again(record, tasks),
    }
    attempts = Counter(attempt.get("reason") for task in tasks for attempt in task["status"].get("attempts", []))
    print(f"\n{WORKFLOWS} workflows, {len(tasks)} Tasks, {KILLS} kills, 1 API server restart")
    print(f"pods struck: {json.dumps(struck)}; claims that a kill caught before their assignment: {len(caught)}")
    warm = sum(attempt.get("standby", False) for task in tasks for attempt in task["status"].get("attempts", []))
    print(f"attempts on standby pods: {warm}")
    assert caught, "no kill came between a claim and its assignment"
    print(f"attempts: {json.dumps(attempts)}")
    print(f"the workers' own record: {record.count('start/')} starts, {record.count('done/')} completions")
    print(f"new leader after a kill: {min(takeovers):.1f} to {max(takeovers):.1f} s; after SIGTERM: {handover:.1f} s")
    print(", ".join(f"{count} {fault}" for fault, count in faults.items()))
    return any(faults.values())


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 0))
