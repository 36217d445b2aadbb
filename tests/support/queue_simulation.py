"""The fault simulation with rivals: other Workflows that arrive at random, with the same concurrency key."""

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from tests.support.invariants import has_finished
from tests.support.manifests import step, workflow
from tests.support.random_workflows import RUN_KEY
from tests.support.simulation import Simulation

RIVALS = 5


class WithRivals(Simulation):
    def __init__(self, seed):
        super().__init__(seed)
        self.limit, self.rivals, self.started = self.rng.choice([1, 1, 2]), [], set()
        self.policies = self.rng.choice([["Queue"], ["Queue"], ["Queue", "Replace", "Forbid"]])
        self.manifest["spec"]["concurrency"] = {"key": RUN_KEY, "limit": self.limit}
        self.manifest["spec"].pop("budget", None)  # its check counts every container in the namespace

    def _move(self):
        while len(self.rivals) < RIVALS and self.rng.random() < (0.02 if self.rivals else 0.5):
            self.rivals.append(name := f"rival-{len(self.rivals)}")
            concurrency = {"key": RUN_KEY, "limit": self.limit, "policy": self.rng.choice(self.policies)}
            steps = {"finally_": [step("last", "sleep 1")], "name": name, "concurrency": concurrency}
            self.world.api.apply(workflow(step("work", "sleep 1"), **steps))
        super()._move()

    def _finish_and_compare(self):
        api = self.world.api
        self.world.wait(0)
        if self.world.finish().get("reason") == "EditRefused":
            self._resume()  # a held run keeps its slot
            return
        self.world.run_until(lambda: all(has_finished(api.get(Kind.WORKFLOW, name)) for name in ("flow", *self.rivals)))
        self.reasons |= {"Cancelled"} if "Replaced" in self.reasons else set()  # the result may be another
        assert self.policies != ["Queue"] or set(self.rivals) <= self.started, "a queued run was lost"
        super()._finish_and_compare()

    def _on_write(self, kind, event, old, new):
        super()._on_write(kind, event, old, new)
        name = new["metadata"]["name"]
        if kind is not Kind.WORKFLOW or _state(new) != "Holding" or _state(old) == "Holding":
            return
        holders = [body for body in self.world.api.all(Kind.WORKFLOW) if _state(body) == "Holding"]
        assert len(holders) <= self.limit, "too many runs hold the key"
        if name in self.rivals and self.policies == ["Queue"] and self.limit == 1 and not self.faults["reorder"]:
            assert set(self.rivals[: self.rivals.index(name)]) <= self.started, "a run jumped the queue"
        self.started.add(name)

    def _on_start(self, started):
        super()._on_start(started)
        running = [run for run in (*self.world.node.running, started) if not run.stopped]
        roots = {self.tasks[run.labels[names.TASK_UID]]["metadata"]["labels"][names.ROOT_UID] for run in running}
        assert len(roots) <= self.limit, "runs with one key overlap"


def _state(body):
    return body.get("status", {}).get("concurrency", {}).get("state")
