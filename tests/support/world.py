"""The in-memory cluster with the operator in it, on a clock of its own."""

from datetime import timedelta

from reeve.api import names
from reeve.api.fields import earliest
from reeve.api.kinds import Kind
from tests.support.api_server import KINDS, ApiServer
from tests.support.invariants import has_finished
from tests.support.manifests import manifest
from tests.support.node import Node
from tests.support.operator import Crash, Operator, Wire


class World:
    def __init__(self):
        self.api = ApiServer()
        self.node, self.wire, self.notices = Node(self.api), Wire(self.api), []
        self.operator = None
        # Called whenever the cluster moves, to decide on what waits.
        self.people = lambda world: None
        self.start_operator()

    def start_operator(self):
        self.stop_operator()
        self.operator = Operator(self.api, self.wire, self.notices)

    def stop_operator(self):
        if self.operator:
            self.operator.end()
        self.operator = None

    def apply(self, *bodies):
        for body in bodies:
            self.api.apply(body)
        self.subject = KINDS[bodies[-1]["kind"]], bodies[-1]["metadata"]["name"]

    def edit(self, **spec):
        self.api.patch(*self.subject, {"spec": spec})

    @property
    def status(self):
        """Of the object applied last."""
        return self.api.get(*self.subject).get("status", {})

    def tasks(self, step=None):
        found = self.api.all(Kind.TASK)
        return [task for task in found if step in (None, task["metadata"].get("labels", {}).get(names.STEP))]

    def delete_task(self, step):
        self.api.delete(Kind.TASK, self.tasks(step)[-1]["metadata"]["name"])

    @property
    def waiting(self):
        """The Tasks with an open request."""
        return [task for task in self.tasks() if "review" in task.get("status", {})]

    def review(self):
        self.run_until(lambda: self.waiting)
        self.settle()
        return self.waiting[0]["status"]["review"]

    def decide(self, decision="Approve", by="dana", task=None, **spec):
        task = task or (self.review() and self.waiting[0])
        asked = {"task": task["metadata"]["name"], "request": task["status"]["review"]["id"]}
        body = manifest("Approval", f"approval-{self.api.version}", asked | {"decision": decision, "by": by} | spec)
        return self.api.apply(body)

    @property
    def ran(self):
        """The step of each container that has started, in order."""
        return [run.step for run in self.node.runs]

    def finish(self, *bodies):
        if bodies:
            self.apply(*bodies)
        self.run_until(lambda: has_finished(self.api.get(*self.subject)))
        self.settle()
        return self.status

    def run_until(self, done):
        deadline = self.api.now + timedelta(days=1)
        while self.settle(done) and not done():
            upcoming = self.next_event()
            assert upcoming and upcoming < deadline, f"stuck: {self.status}"  # noqa: PT018
            self.api.now = upcoming

    def run_until_running(self, count=1):
        self.run_until(lambda: len(self.node.running) >= count)
        self.settle()
        return self.node.running[-1]

    def wait(self, seconds):
        end = self.api.now + timedelta(seconds=seconds)
        while self.settle() and self.api.now < end:
            self.api.now = earliest([self.next_event(), end])

    def next_event(self):
        upcoming = earliest([self.node.next_event(), *(self.operator.due.values() if self.operator else ())])
        return upcoming and max(upcoming, self.api.now)

    def settle(self, done=lambda: False):
        """Lets all happen that takes no time."""
        for _ in range(10_000):
            before = self.api.version
            self._drain_operator()
            if done():
                return True
            self.tick_cluster()
            if self.api.version == before:
                return True
        raise AssertionError("the operator never comes to rest")

    def tick_cluster(self):
        self.api.collect_garbage()
        self.node.tick()
        self.people(self)

    def step_operator(self, key):
        try:
            self.operator.step(key)
        except Crash:
            self.start_operator()

    def _drain_operator(self):
        for _ in range(1_000_000):
            if self.operator is None:
                return
            for kind in self.operator.undelivered():
                while self.api.events[kind]:
                    self.operator.deliver(kind)
            operator, keys = self.operator, self.operator.runnable()
            if not keys:
                return
            for key in keys:
                if self.operator is operator:
                    self.step_operator(key)
        raise AssertionError("the operator never comes to rest")
