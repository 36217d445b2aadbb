"""Random pipelines with files or Python requirements, for the fault simulation."""

import json
from collections import Counter

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from tests.support.manifests import file_of, run, step, workflow
from tests.support.simulation import FAULT_REASONS, Simulation, clean_run

# The file of some other run, which no worker here is given or stores.
FORGED = file_of("somebody else's")
FILE = {"file": "File"}


def random_file_step(rng, name, earlier):
    given = {"n": "<% input.salt %>" if rng.random() < 0.5 else 0}
    given |= {other: f"<% steps.{other}.output %>" for other in rng.sample(earlier, min(len(earlier), 2))}
    program = rng.choice(
        [
            {"run": {"python": f"writes {name}"}},
            {"run": {"python": f"saves half; sleep 3; trap; writes {name}"}},
            {"run": run(f"writes {name}; trap", outputFiles=FILE)},
            {"run": run(f"writes {name}", outputFiles=FILE, reports=True), "forEach": [1, 2]},
            {"run": {"python": "sleep 1"}, "compensate": {"run": run("sleep 1"), "input": "<% output %>"}},
            {"run": run("sleep 1")},
            {"worker": "once"},
            {"run": {"python": f"say {json.dumps(FORGED)}"}, "fallback": ["spare"]},
        ]
    )
    return step(name, input=given, **program)


def random_file_workflow(rng):
    names = [f"s{index}" for index in range(rng.randint(2, 4))]
    steps = [random_file_step(rng, name, names[:index]) for index, name in enumerate(names)]
    return workflow(*steps, input={"salt": 0}, output={name: f"<% steps.{name}.output %>" for name in names})


def random_requirements_workflow(rng):
    names, steps = [f"s{index}" for index in range(rng.randint(1, 3))], []
    for index, name in enumerate(names):
        wanted = rng.choice([["a"], ["a"], ["a", "b"], ["b", "a"], ["absent"]])
        given = {other: f"<% steps.{other}.output %>" for other in rng.sample(names[:index], rng.randint(0, index))}
        more = rng.choice([{}, {"forEach": [1, 2, 3]}, {"fallback": ["spare"]}, {"approval": {"users": ["dana"]}}])
        steps.append(step(name, run={"python": "sleep 1", "requirements": wanted}, input=given, **more))
    return workflow(*steps, input={"salt": 0}, output={name: f"<% steps.{name}.output %>" for name in names})


class WithFiles(Simulation):
    """Steps pass files, one of them may forge a file, and the file service comes and goes."""

    def __init__(self, seed):
        super().__init__(seed)
        self.manifest = random_file_workflow(self.rng)
        # This holds only before the edits, since one may add a step that is meant to fail.
        assert clean_run(self.manifest)["phase"] == "Succeeded"
        self.possible += [self._file_outage] * 2
        self.world.enable_files()

    def _file_outage(self):
        service = self.world.node.files
        service.is_down = not service.is_down
        return service.is_down

    def _recover(self):
        self.world.node.files.is_down = False
        return super()._recover()

    def _on_write(self, kind, event, old, new):
        if kind in (Kind.TASK, Kind.WORKFLOW):
            kept = (new.get("status"), new["spec"].get("input"))
            assert FORGED["reeve.dev/file"] not in json.dumps(kept), "a forged file was passed on"
        super()._on_write(kind, event, old, new)


class WithRequirements(Simulation):
    """Steps share Python environments, one of which cannot be built, and the store loses them all once."""

    def __init__(self, seed):
        super().__init__(seed)
        self.manifest = random_requirements_workflow(self.rng)
        self.possible += [self._lose_environments]
        self.world.enable_files()
        self.built = Counter()

    def _lose_environments(self):
        # A Task that meets a second loss may fail.
        if self.faults["lose_environments"] or not self.world.node.environments:
            return False
        return self.world.node.environments.clear()

    def _on_write(self, kind, event, old, new):
        meta, status = new["metadata"], new.get("status", {})
        if kind is not Kind.TASK or names.ENVIRONMENT not in meta["labels"]:
            return super()._on_write(kind, event, old, new)
        self.tasks[meta["uid"]] = new
        # Its pods can be evicted until it gives up, like any other Task's.
        self.reasons |= {status.get("reason")} & FAULT_REASONS
        if event != "DELETED" and status.get("phase") == "Succeeded" != old["status"]["phase"]:
            self.built[meta["name"]] += 1
        needed = 1 + self.faults["lose_environments"] + self.faults["delete_task"] + self.faults["outage"]
        assert self.built[meta["name"]] <= needed, "an environment was built again for no reason"
        return None

    def _on_start(self, started):
        super()._on_start(started)
        task = self.tasks[started.labels[names.TASK_UID]]
        if names.WORKER not in started.labels and (wanted := task["spec"]["run"].get("requirements")):
            installed = task["status"]["environment"]["installed"]["packages"]
            assert installed == [f"{name}==1.0" for name in sorted(wanted)], "a step got another environment"
