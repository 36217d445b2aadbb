"""Random graphs under random faults, with the invariants that must hold."""

import copy
import json
import random
from collections import Counter, defaultdict
from datetime import timedelta

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import parse_time
from reeve.controller.cache.store import PARSERS
from reeve.engine.restore.objects import original_uid
from reeve.kube.cluster import ApiError
from tests.support.backups import back_up, bring_back, lose_everything
from tests.support.manifests import phases, step, workflow
from tests.support.operator import Crash
from tests.support.random_workflows import ADMINS, CONCURRENCY, SHARED_ACCOUNT, WORKERS, random_step, random_workflow
from tests.support.troubles import CAUSE, MINUTE, Neighbour, Trouble, random_trouble
from tests.support.world import World

FAULT_REASONS = {
    "OutcomeUnknown",
    "Disrupted",
    "CheckpointLost",
    "EditRefused",
    "Cancelled",
    "ValidatorFailed",
    "BudgetExceeded",
    "FilesUnavailable",
}
CORRECTED = {"checked": True}
START_TIMEOUT = timedelta(minutes=10)


def approve_all(world):
    """Approve every request, with a correction if it takes one, and send a fitting signal to every waiting step."""
    for task in world.waiting:
        request = task["status"]["review"]["id"]
        if all(approval["spec"]["request"] != request for approval in world.api.all(Kind.APPROVAL)):
            world.decide(task=task, **{"set": CORRECTED} if "editable" in task["status"]["review"] else {})
    for task in world.tasks():
        step = task["metadata"].get("labels", {}).get(names.STEP)
        is_listening = "wait" in task["spec"] and task.get("status", {}).get("reason") == "AwaitingSignal"
        sent = (one["spec"] for one in world.api.all(Kind.SIGNAL))
        if is_listening and not any(one["step"] == step and one["data"]["fits"] for one in sent):
            world.signal(step, {"fits": True})


def clean_run(manifest, workers=WORKERS):
    world = World()
    world.enable_files()
    world.people = approve_all
    return world.finish(*workers, manifest)


class Simulation:
    workers = WORKERS

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.world, self.manifest = World(), random_workflow(rng)
        self.faults, self.reasons = Counter(), set()
        self.recorded, self.deleted, self.keys_done = set(), set(), set()
        # The work keys of each loop's turns, and the UIDs of the turns that the operator has said it removes.
        self.turns, self.removed = defaultdict(set), set()
        self.tasks, self.approved, self.deleted_unseen = {}, set(), 0
        self.world.api.observers.append(self._on_write)
        self.world.node.observers.append(self._on_start)
        blows = [self._evict, self._delete_pod, self._delete_job, self._delete_task, self._edit, self._cancel]
        mishaps = [self._relist, self._reorder, self._outage, self._trouble, self._signal]
        self.possible = rng.sample(blows, rng.choice([0, 1, 1, 2, 3])) * 2 + mishaps
        self.crash_rate, self.loss_rate = rng.choice([0, 0.02, 0.2]), rng.choice([0, 0.05, 0.2])

    def with_only(self, fault):
        """Make this the only kind of fault, so that few seeds are needed to meet what it can cause."""
        self.possible = [getattr(self, f"_{fault}")]
        return self

    def run(self):
        world = self.world
        world.apply(*self.workers, self.manifest)
        world.wire.fault = self._on_call
        for _ in range(self.rng.choice([200, 600, 1500])):
            self._move()
            if world.status.get("finishedAt") and self.rng.random() < 0.02:
                break
        return self._recover()

    def _recover(self):
        """With no new faults, the run must end, and leave nothing behind."""
        world = self.world
        world.wire.fault, world.people = lambda moment: None, approve_all
        self._finish_and_compare()
        if world.status["phase"] != "Succeeded" and self.rng.random() < 0.5:
            self._resume()
        self._let_it_rest()
        assert not world.node.running, "a container was left running"
        assert list(world.api.objects[Kind.SERVICE_ACCOUNT]) == [SHARED_ACCOUNT], "an account outlived its attempt"
        assert not world.api.all(Kind.ROLE_BINDING), "the shared ServiceAccount keeps an attempt's right"
        builders = [name for name in world.api.objects[Kind.TASK] if name.startswith(names.BUILDER_PREFIX)]
        expiring = {*world.api.objects[Kind.IDEMPOTENCY_RECORD], *builders}
        assert {key.name for key in world.operator.due} <= expiring, "the operator polls"
        return self

    def _let_it_rest(self):
        self.world.wait(600)

    def _move(self):
        world, rng = self.world, self.rng
        keys, kinds, choice = world.operator.runnable(), world.operator.undelivered(), rng.random()
        if choice < 0.02:
            fault = rng.choice(self.possible)
            self.faults[fault.__name__.lstrip("_")] += fault() is not False
        elif choice < 0.6 and keys:
            world.step_operator(rng.choice(keys))
        elif choice < 0.9 and kinds:
            world.operator.deliver(rng.choice(kinds))
        elif choice > 0.9 or not (keys or kinds):
            world.tick_cluster()
            if rng.random() < 0.2:
                approve_all(world)
            if rng.random() < 0.4:
                world.api.now += timedelta(milliseconds=rng.choice([100, 400, 1000]))

    def _finish_and_compare(self):
        self.world.wait(0)
        uncancelled = self.manifest | {"spec": self.manifest["spec"] | {"cancel": False}}
        status, clean = self.world.finish(), clean_run(uncancelled, self.workers)
        # A workflow that has been compensated, or has ended and is cancelled, takes no more edits.
        closed = self.faults["cancel"] or any("compensation" in record for record in status["steps"])
        edited_too_late = self.faults["edit"] and closed and status["resumes"] == 0
        if not (self.reasons & FAULT_REASONS or edited_too_late or "BudgetExceeded" in str(clean)):
            assert (status["phase"], status.get("output")) == (clean["phase"], clean.get("output")), "another result"
            assert status["phase"] != "Succeeded" or phases(status) == phases(clean), "other steps ran"
        assert "half done" not in str(status.get("output")), "a stopped worker's output was used"

    def _resume(self):
        """With the faults over, resuming must reach the result that a clean run has."""
        self.faults["resume"] += 1
        self.recorded -= self.deleted
        self.reasons = set()
        spec = self.manifest["spec"]
        # An optional forEach keeps the failures that it succeeded with, and a lost output cannot be undone.
        keeps_failures = any(one.get("optional") and "forEach" in one for one in spec["steps"])
        self.reasons |= {"Cancelled"} if keeps_failures else set()
        spec.pop("cancel", None)
        spec["resumes"] = spec.get("resumes", 0) + 1
        self.world.apply(self.manifest)
        self._finish_and_compare()

    def _on_write(self, kind, event, old, new):
        status = new.get("status", {})
        if kind is Kind.WORKFLOW and status:
            works = [work for record in status.get("steps", ()) for work in (record, record.get("compensation", {}))]
            self.reasons |= {source.get("reason") for source in (status, *works)}
            self.removed |= set(status.get("removedTurns", {}).get("uids", ()))
        if kind is Kind.IDEMPOTENCY_RECORD and new["spec"].get("outcome") == "Succeeded":
            undone = new["spec"]["undone"]
            self.keys_done.add(new["spec"]["key"] + (f"-{undone}" if undone else ""))
        if kind is Kind.APPROVAL:
            self.approved.add(new["spec"]["task"])
        if kind is not Kind.TASK:
            return
        self.tasks[new["metadata"]["uid"]] = new
        if "wait" in new["spec"]:
            self._check_wait(old, new)
        elif not (event == "DELETED" and original_uid(new) in self.removed):
            self._on_work(event, old, new)

    def _check_wait(self, old, new):
        status = new.get("status", {})
        assert status.get("output") in (None, {"fits": True}), "a signal that does not fit ended a wait"
        until = (old or {}).get("status", {}).get("wait", {}).get("until")
        assert until in (None, status.get("wait", {}).get("until")), "a wait's clock started again"
        assert not until or status["phase"] != "Succeeded" or parse_time(until) <= self.world.api.now, "it woke early"

    def _on_work(self, event, old, new):
        status, annotations = new.get("status", {}), new["metadata"].get("annotations", {})
        if event == "DELETED":
            self.deleted_unseen += status.get("usage", {}).get("attempts", 0)
        if "supervise" in new["spec"] or names.ROLE in annotations:
            # A plan or a call that was cut short starts again under its key. `Refunds` checks what must not.
            self.reasons.add(status.get("reason") if status.get("phase") == "Failed" else None)
            return
        work = annotations[names.WORK]
        # A loop that starts over, or that has lost its last turns, also runs again those that were removed.
        (same_item := self.turns[annotations.get(names.LOOP, work)]).add(work)
        if names.SUPERSEDED in annotations:
            # One with a head start is withdrawn, before it runs, if the Task that it follows from is deleted.
            ran = any(run.labels[names.TASK_UID] == new["metadata"]["uid"] for run in self.world.node.runs)
            withdrawn = self.deleted and not ran
            assert self.faults["edit"] or self.faults["resume"] or withdrawn, "work was superseded with no edit"
            if names.SUPERSEDED not in old["metadata"]["annotations"]:
                self.recorded -= {work} if status.get("phase") != "Succeeded" else same_item
        elif event == "DELETED":
            self.deleted |= same_item
        elif status.get("phase") == "Succeeded":
            self.recorded.add(work)
        elif status.get("phase") == "Failed":
            self.reasons.add(status["reason"])

    def _on_start(self, started):
        node = self.world.node
        assert started.key not in self.recorded - (self.deleted if self.faults["edit"] else set()), "ran again"
        assert all(other.key != started.key or other.stopped for other in node.running), "two Tasks do the same work"
        same_task = [other for other in node.runs if other.labels[names.TASK] == started.labels[names.TASK]]
        assert all(other.ended for other in same_task), "two attempts of a Task overlap"
        name = started.labels.get(names.WORKER)
        assert name != "once" or not same_task, "an atMostOnce Worker started twice"
        peers = [other for other in node.running if other.labels.get(names.WORKER) == name and not other.stopped]
        self._check_patterns(started, name)
        assert name != "limited" or len(peers) < CONCURRENCY, "concurrency was exceeded"

    def _check_patterns(self, started, name):
        tasks = self.tasks
        task = tasks[started.labels[names.TASK_UID]]
        if name == "gated" or "approval" in task["spec"]:
            assert task["metadata"]["name"] in self.approved, "gated work started before its gate opened"
        assert name != "gated" or CORRECTED.items() <= started.input.items(), "a correction was lost"
        assert '"revision": 0' not in json.dumps(started.input) or name == "critic", "an output got past its validator"
        if name == "keyed":
            assert started.key not in self.keys_done, "one key ran twice"
        budget, runs = self.manifest["spec"].get("budget"), [*self.world.node.runs, started]
        counted = {
            run.labels[names.JOB]
            for run in runs
            if names.UNBUDGETED not in tasks[run.labels[names.TASK_UID]]["metadata"].get("annotations", {})
        }
        # A Task that is deleted just before a crash takes its unrecorded attempts with it.
        assert not budget or len(counted) <= budget["attempts"] + self.deleted_unseen, "the budget was exceeded"

    def _on_call(self, moment):
        if self.rng.random() < self.crash_rate / 2:
            self.faults["crash"] += 1
            self._forget_failures()
            raise Crash
        if self.rng.random() < self.loss_rate / 2:
            self.faults["lost reply" if moment == "after" else "refused call"] += 1
            raise ApiError(0 if moment == "after" else self.rng.choice([409, 429, 500]), "Fault", "planted")

    def _strike(self, kind, blow):
        if not (found := list(self.world.api.objects[kind])):
            return False
        return blow(self.rng.choice(found[-3:]))

    def _evict(self):
        return self._strike(Kind.POD, self.world.node.evict)

    def _delete_pod(self):
        grace = self.rng.choice([0, 30])
        if alive := [run.pod for run in self.world.node.running if run.pod in self.world.api.objects[Kind.POD]]:
            return self.world.api.delete(Kind.POD, self.rng.choice(alive), grace=grace)
        return self._strike(Kind.POD, lambda name: self.world.api.delete(Kind.POD, name, grace=grace))

    def _delete_job(self):
        return self._strike(Kind.JOB, lambda name: self.world.api.delete(Kind.JOB, name))

    def _delete_task(self):
        return self._strike(Kind.TASK, lambda name: self.world.api.delete(Kind.TASK, name))

    def _relist(self):
        self.world.operator.relist(self.rng.choice(list(PARSERS)))

    def _reorder(self):
        if not (kinds := self.world.operator.undelivered()):
            return False
        kind = self.rng.choice(kinds)
        return self.world.operator.deliver(kind, self.rng.randrange(len(self.world.api.events[kind])))

    def _outage(self):
        self.world.stop_operator()
        self.world.wait(self.rng.choice([1, 5]))
        if self.rng.random() < 0.5:
            self.rng.choice([fault for fault in self.possible if fault.__name__.startswith("_delete")] or [list])()
        self._forget_failures()
        self.world.start_operator()

    def _signal(self):
        """Send a signal that may be early, late or unfit."""
        steps = [one["name"] for one in self.manifest["spec"]["steps"] if "signal" in one.get("wait", ())]
        return bool(steps) and self.world.signal(self.rng.choice(steps), {"fits": self.rng.random() < 0.5})

    def _trouble(self):
        self.world.wire.trouble = random_trouble(self.rng, self.world.api.now, self.rng.choice([1, 5, 20]))

    def _forget_failures(self):
        """A new operator process tries everything again at once."""
        if self.world.wire.trouble:
            self.world.wire.trouble.failures.clear()

    def _cancel(self):
        if self.rng.random() < 0.7:  # or few runs would get far
            return False
        self.manifest["spec"]["cancel"] = True
        return self.world.apply(self.manifest)

    def _edit(self):
        self.manifest, rng = copy.deepcopy(self.manifest), self.rng
        spec = self.manifest["spec"]
        target = rng.choice(spec["steps"])
        change = rng.choice(["input", "step", "list", "add", "remove", "rerun", "timeout"])
        if change == "input":
            spec["input"]["salt"] += 1
        elif change == "step" and "idempotencyKey" not in target:
            target["input"]["salt"] = rng.randrange(1000)
        elif change == "list" and "forEach" in target:
            target["forEach"] = rng.sample([*target["forEach"], rng.randint(0, 3)], len(target["forEach"]) + 1)[:3]
        elif change == "add":
            name = f"s{len(spec['steps'])}"
            spec["steps"].append(random_step(rng, name, [one["name"] for one in spec["steps"]]))
        elif change == "remove" and len(spec["steps"]) > 1:
            removed = spec["steps"].pop()["name"]
            spec["output"].pop(removed, None)
            spec.get("reruns", {}).pop(removed, None)
        elif change == "rerun":
            self.faults["rerun"] += 1
            spec.setdefault("reruns", {})[target["name"]] = self.faults["rerun"]
        elif "repeat" in target:
            target["repeat"] |= {"until": "<% iteration >= 3 %>", "limit": 9}
        elif target.keys() & {"run", "worker", "wait"}:
            target["timeout"] = f"{rng.randint(1, 9)}h"
        self.world.apply(self.manifest)


class LastingTrouble(Simulation):
    """One kind of call keeps failing or hanging for minutes, and nothing else goes wrong."""

    def run(self):
        world, rng = self.world, self.rng
        is_crowded = rng.random() < 0.1
        if is_crowded:
            self.manifest["spec"].pop("budget", None)  # its check counts every container in the namespace
        world.apply(*WORKERS, self.manifest)
        world.people, neighbour = approve_all, Neighbour(world)
        if head_start := rng.choice([0, 0, 0.5, 1.5, 3]):
            world.wait(head_start)
        seconds = 30 if is_crowded else rng.choice([150, 150, 900])
        trouble = world.wire.trouble = random_trouble(rng, world.api.now, seconds)
        if is_crowded:
            trouble = world.wire.trouble = Trouble("create", None, trouble.until, hang=10)
            world.apply(
                *(workflow(step("a", "sleep 1"), name=f"crowd-{number}") for number in range(24)), self.manifest
            )
        while world.api.now < trouble.until:
            world.wait(seconds / 6)
            assert neighbour.can_run_a_workflow(), "a neighbour is held up"
            self._check_stall(trouble)
        self.faults["lasting trouble"] += bool(trouble.failures)
        if seconds > START_TIMEOUT.total_seconds() and "CannotStart" in self.reasons:
            self.reasons.add("Cancelled")  # the result may differ from a clean run's
        return self._recover()

    def _check_stall(self, trouble):
        api = self.world.api
        if trouble.verb != "create":  # a status that cannot be written, or read back, can show nothing
            return
        if kinds := trouble.creates_failing_for(MINUTE, api.now):
            assert CAUSE in json.dumps(self.world.status), f"a stalled run names no cause: {kinds}"
        assert not trouble.creates_failing_for(START_TIMEOUT + 2 * MINUTE, api.now), "a stalled run never gives up"


class Restore(Simulation):
    """The namespace is backed up at any instant, even half-way through a reconcile, then lost and restored."""

    def run(self):
        world, rng = self.world, self.rng
        self.possible = [self._relist, self._reorder]
        world.apply(*WORKERS, self.manifest)
        for _ in range(rng.choice([1, 1, 2])):
            world.wire.fault = self._on_call
            for _ in range(rng.randrange(400)):
                self._move()
            world.wire.fault = lambda moment: None
            backup = back_up(world)
            lose_everything(world)
            for body in ADMINS:
                world.api.apply(body)
            self.deleted, self.deleted_unseen = set(), 0
            bring_back(world, backup, resume=True)
            self.faults["restore"] += 1
        return self._recover()
