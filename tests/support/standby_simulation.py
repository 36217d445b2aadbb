"""The random graphs in Python, so that their pods are started ahead, and are struck while they wait or are claimed."""

from datetime import timedelta

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from tests.support.manifests import changed
from tests.support.operator import Crash
from tests.support.random_workflows import CONCURRENCY, WORKERS
from tests.support.simulation import Simulation

KEPT_READY = {"spare": 2, "keyed": 1, "planner": 1}


def in_python(value):
    """Return the manifest with each script as run.python. The in-memory node reads both alike."""
    if isinstance(value, dict):
        return {"python": value["script"]} if "script" in value else {key: in_python(one) for key, one in value.items()}
    return [in_python(one) for one in value] if isinstance(value, list) else value


def _with_standby(body):
    count = KEPT_READY.get(body["metadata"]["name"])
    return changed(body, "spec.standby", count) if count else body


def _claims(body):
    return {attempt["job"] for attempt in body.get("status", {}).get("attempts", ()) if attempt.get("standby")}


class WithStandby(Simulation):
    workers = tuple(_with_standby(in_python(body)) for body in WORKERS)

    def __init__(self, seed):
        super().__init__(seed)
        self.manifest = in_python(self.manifest)
        self.world.node.exit_delay = timedelta(seconds=self.rng.choice([0, 1, 3]))
        self.possible += [self._strike_standby, self._change_worker]
        # A claim takes few moves, so a fault that came at a random one would seldom meet it.
        self.claim_fault_rate, self.just_claimed = self.rng.choice([0, 0.3, 0.6]), None

    def _unassigned(self, kind):
        return [one["metadata"] for one in self.world.api.all(kind, f"{names.STANDBY},{names.TASK_UID}=")]

    def _strike_standby(self, job=None):
        api, kind = self.world.api, self.rng.choice([Kind.POD, Kind.POD, Kind.POD, Kind.JOB, Kind.TASK_REPORT])
        if not (found := [one["name"] for one in self._unassigned(kind) if job in (None, one["labels"][names.JOB])]):
            return False
        if kind is Kind.POD and self.rng.random() < 0.5:
            return self.world.node.evict(self.rng.choice(found))
        return api.delete(kind, self.rng.choice(found), grace=self.rng.choice([0, 30]))

    def _change_worker(self):
        name = self.rng.choice(list(KEPT_READY))
        self.world.api.patch(Kind.WORKER, name, {"spec": {"description": str(self.rng.random())}})

    def _on_call(self, moment):
        if self.just_claimed and self.rng.random() < self.claim_fault_rate:
            job, self.just_claimed = self.just_claimed, None
            if self.rng.random() < 0.5 and self._strike_standby(job) is not False:
                self.faults["claimed pod struck"] += 1
            self.faults["crash in a claim"] += 1
            self._forget_failures()
            raise Crash
        super()._on_call(moment)

    def _on_write(self, kind, event, old, new):
        for job in _claims(new) - _claims(old or {}):
            self.faults["claim"] += 1
            self.just_claimed = job
            # A Task that is deleted while the operator is down leaves no trace of a pod that it has not touched.
            alive = (
                task for task in self.world.api.all(Kind.TASK) if task["metadata"]["uid"] != new["metadata"]["uid"]
            )
            assert all(job not in _claims(task) for task in alive), "two attempts have one pod"
        if old and names.STANDBY in (labels := old["metadata"].get("labels", {})):
            kept = {key: value for key, value in labels.items() if value}
            assert kept.items() <= new["metadata"]["labels"].items(), "a standby pod's label was changed"
            assert old.get("spec", {}).get("assignment") in (None, new.get("spec", {}).get("assignment")), "reassigned"
        super()._on_write(kind, event, old, new)

    def _on_start(self, started):
        super()._on_start(started)
        attempt, runs = (started.labels[names.TASK_UID], started.about["attempt"]), self.world.node.runs
        assert all((run.labels[names.TASK_UID], run.about["attempt"]) != attempt for run in runs), (
            "an attempt ran twice"
        )
        assert all(run.pod != started.pod for run in runs), "a pod was used twice"
        pods = self.world.api.objects[Kind.POD]
        exiting = [
            run for run in runs if run.code == 0 and pods.get(run.pod, {}).get("status", {}).get("phase") == "Running"
        ]
        is_limited = started.labels.get(names.WORKER) == "limited"
        assert not is_limited or sum(run.labels.get(names.WORKER) == "limited" for run in exiting) < CONCURRENCY, (
            "concurrency was exceeded by a pod that had yet to stop"
        )
        meta = self.tasks[attempt[0]]["metadata"]
        if names.UNBUDGETED in meta.get("annotations", {}) and meta["labels"][names.WORKFLOW] == "flow":
            steps = (self.tasks[run.labels[names.TASK_UID]]["metadata"].get("annotations", {}) for run in exiting)
            assert all(names.UNBUDGETED in one for one in steps), "clean-up began before a step's pod had stopped"

    def _let_it_rest(self):
        self.world.wait(200)
        waiting = [pod["labels"].get(names.WORKER) for pod in self._unassigned(Kind.POD)]
        assert {name: waiting.count(name) for name in waiting} == KEPT_READY, "other standby pods than were asked for"
        for name in KEPT_READY:
            self.world.api.patch(Kind.WORKER, name, {"spec": {"standby": None}})
        super()._let_it_rest()
        assert not self._unassigned(Kind.JOB) + self.world.api.all(Kind.TASK_REPORT), "a standby pod was left behind"
