"""The in-memory node, on which a worker's script is a few words that say how it behaves:

    sleep N     take N seconds          exit N     end with that code       flaky N   fail before attempt N
    say TEXT    write TEXT as output    trap       exit 0 when stopped      save      checkpoint its attempt number
    fail-on N   fail if input.n is N    resumed    output its checkpoint    spend     report 10 tokens and 0.1
    drafts      output its revision     answers L  output the item of the JSON list L for this round or revision
    corrects   with `answers`, move on one item each time an answer is sent back
    writes TEXT     make a file of TEXT and input.n, as output.file         saves TEXT   checkpoint such a file

Unless it says something, its output is its input. A builder installs version 1.0 of every package but `absent`.
"""

import json

from reeve.api import files
from reeve.api.kubernetes.kinds import Kind
from reeve.api.v1alpha1.requirements import package_name
from reeve.simulator import node
from tests.support.manifests import file_of


class Node(node.SimulatedNode):
    def __init__(self, api):
        super().__init__(api)
        self.observers = []
        # A node that is down reports nothing.
        self.down = False
        # The helper containers, by name, that never finish.
        self.stalled = set()
        # The digests of the Python environments that the store holds, and the pods that found theirs missing.
        self.environments, self._without_environment = set(), set()

    def tend_pods(self):
        if not self.down:
            super().tend_pods()

    def next_event(self):
        return None if self.down else super().next_event()

    def evict(self, pod):
        target = {"type": "DisruptionTarget", "status": "True", "reason": "EvictionByEvictionAPI"}
        if "conditions" not in self.api.get(Kind.POD, pod)["status"]:
            self.api.patch(
                Kind.POD, pod, {"status": {"conditions": [target | {"lastTransitionTime": self.api.stamp()}]}}
            )
        self.api.delete(Kind.POD, pod)

    def start(self, pod):
        variables = {one["name"]: one.get("value") for one in pod["spec"]["containers"][0]["env"]}
        if variables.get("REEVE_ENVIRONMENT") not in (None, *self.environments):
            self._without_environment.add(pod["metadata"]["name"])
        if pod["spec"]["containers"][0]["image"] != "missing":
            return super().start(pod)
        waiting = {"reason": "ErrImagePull", "message": "no such image"}
        return self.set_state(pod["metadata"]["name"], "Pending", waiting=waiting)

    def run_helper(self, pod, container):
        return None if container in self.stalled else super().run_helper(pod, container)

    def begin(self, run):
        for observer in self.observers:
            observer(run)
        words = {} if run.pod in self._without_environment else _words(run)
        if "save" in words:
            self.report(run, checkpoint=json.dumps(run.about["attempt"]))
        if "saves" in words and files.LABEL in run.labels:
            self.report(run, checkpoint=json.dumps(self.write_files(run, file_of(words["saves"]))))
        if "spend" in words:
            self.report(run, usage={"tokens": 10, "cost": "0.1"})
        return float(words.get("sleep", 1))

    def result(self, run):
        words = _words(run)
        if run.stopped:
            return (0, '"half done"') if "trap" in words else (137, "")
        if run.is_builder:
            return self._build(run)
        if run.pod in self._without_environment:
            return 65, "EnvironmentMissing: it is not in the store"
        is_the_bad_one = "fail-on" in words and run.input.get("n") == int(words["fail-on"])
        if is_the_bad_one or run.about["attempt"] < int(words.get("flaky", 0)):
            return 1, "it broke"
        if "answers" in words:  # one for each round, or revision of the output that it is handed
            answers = json.loads(words["answers"])
            turn = run.input.get("round", 1) - 1 + (run.input.get("output") or {}).get("revision", 0)
            turn += run.about["revision"] * ("corrects" in words)
            return 0, json.dumps(answers[min(turn, len(answers) - 1)])
        if "writes" in words and files.LABEL not in run.labels:
            return 1, "FilesUnavailable: the output holds a Path"
        if "writes" in words:
            made = {"file": file_of(f"{words['writes']}{run.input.get('n', '')}")} | json.loads(words.get("say", "{}"))
            return 0, json.dumps(self.write_files(run, made))
        if "drafts" in words:
            return 0, json.dumps({"revision": run.about["revision"]})
        echoed = run.input[words["echo"]] if "echo" in words else run.input
        output = json.dumps(run.about["checkpoint"] if "resumed" in words else echoed)
        return int(words.get("exit", 0)), words.get("say", output)

    def _build(self, run):
        wanted = list(map(package_name, run.input["requirements"]))
        if "absent" in wanted:
            return 65, "absent was not found in the package registry"
        output = run.built_output(*(f"{name}==1.0" for name in wanted))
        self.environments.add(json.loads(output)["digest"])
        return 0, output


def _words(run):
    return dict(line.strip().partition(" ")[::2] for line in run.script.split(";"))
