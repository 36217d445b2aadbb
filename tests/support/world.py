"""The in-memory cluster, with short ways for a test to act on it and look at it."""

from datetime import timedelta

from reeve.api import grants, hooks, names, web
from reeve.api.kubernetes.kinds import KINDS, Kind
from reeve.api.schema.fields import earliest
from reeve.controller.delays import HOUSEKEEPING_DELAY
from reeve.expressions.operations import InProcess
from reeve.simulator import file_service, play, world
from tests.support.api_server import ApiServer
from tests.support.invariants import has_finished
from tests.support.manifests import manifest, plain
from tests.support.node import Node
from tests.support.operator import Crash, Wire


class World(world.World):
    def __init__(self):
        api = ApiServer()
        super().__init__(Node(api), Wire(api), InProcess())

    @property
    def events(self):
        return [(change.subject.metadata.name, notice) for change in self.changes for notice in change.events]

    def apply(self, *bodies):
        for body in bodies:
            self.api.apply(body)
        self.subject = KINDS[bodies[-1]["kind"]], bodies[-1]["metadata"]["name"]

    def enable_files(self):
        file_service.install(self.api)
        rules = grants.rules_for([grants.FILES_GRANT, play.SIMULATED_INDEX])
        self.api.apply(plain("Role", grants.GRANTS_ROLE, rules=rules))

    def enable_hooks(self):
        self.api.apply(plain("Service", hooks.SERVICE))
        self.api.apply(plain("Role", grants.GRANTS_ROLE, rules=grants.rules_for([grants.HOOKS_GRANT])))

    def enable_web(self, url):
        service = plain("Service", web.SERVICE)
        service["metadata"]["annotations"] = {hooks.URL_ANNOTATION: url}
        self.api.apply(service)
        self.api.apply(plain("Role", grants.GRANTS_ROLE, rules=grants.rules_for([grants.WEB_GRANT])))

    def signal(self, step, data=None, workflow="flow"):
        """Send a Signal as kubectl would, with no owner."""
        spec = {"workflow": workflow, "step": step} | ({} if data is None else {"data": data})
        return self.api.apply(manifest("Signal", f"signal-{self.api.version}", spec))["metadata"]["name"]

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
        self.wait(HOUSEKEEPING_DELAY)
        return self.status

    def run_until(self, done):
        try:
            super().run_until(done)
        except world.Stuck as stuck:
            raise AssertionError(f"stuck: {stuck} {self.status}") from None

    def run_until_running(self, count=1):
        self.run_until(lambda: len(self.node.running) >= count)
        self.settle()
        return self.node.running[-1]

    def wait(self, seconds):
        end = self.api.now + timedelta(seconds=seconds)
        self.settle()
        while self.api.now < end:
            self.api.now = earliest([self.next_event(), end])
            self.settle()

    def step_operator(self, key):
        try:
            self.operator.step(key)
        except Crash:
            self.start_operator()
