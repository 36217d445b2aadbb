"""An in-memory Job controller and kubelet. A worker's script is a few words that say how it behaves:

    sleep N     take N seconds          exit N     end with that code       flaky N   fail before attempt N
    say TEXT    write TEXT as output    trap       exit 0 when stopped      save      checkpoint its attempt number
    fail-on N   fail if input.n is N    resumed    output its checkpoint    spend     report 10 tokens and 0.1
    drafts      output its revision     answers L  output the item of the JSON list L for this round or revision

Unless it says something, its output is its input.
"""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta

from reeve.api import names
from reeve.api.kinds import Kind


@dataclass
class Run:
    """One container's life, as only the node knows it."""

    pod: str
    labels: dict
    words: dict
    input: object
    about: dict
    started: datetime
    ends: datetime
    stopped: bool = False
    ended: datetime | None = None
    code: int | None = None

    @property
    def step(self):
        return self.labels.get(names.STEP)

    @property
    def key(self):
        return self.about["idempotencyKey"]


class Node:
    def __init__(self, api):
        self.api = api
        self.runs = []
        self.observers = []
        # A node that is down reports nothing.
        self.down = False
        self._alive = {}

    @property
    def running(self):
        return list(self._alive.values())

    def tick(self):
        for job in self.api.all(Kind.JOB):
            self._control(job)
        if self.down:
            return
        for run in self.running:
            self._supervise(run)
        for pod in self.api.all(Kind.POD):
            self._sync(pod)

    def next_event(self):
        return None if self.down else min((run.ends for run in self.running), default=None)

    def evict(self, pod):
        target = {"type": "DisruptionTarget", "status": "True", "reason": "EvictionByEvictionAPI"}
        if "conditions" not in self.api.get(Kind.POD, pod)["status"]:
            self._status(pod, conditions=[target | {"lastTransitionTime": self.api.stamp()}])
        self.api.delete(Kind.POD, pod)

    def _control(self, job):
        name, status = job["metadata"]["name"], job.get("status", {})
        if job["spec"]["suspend"] or "conditions" in status:
            return
        if status:
            pod = self.api.objects[Kind.POD].get(f"{name}-pod")
            if pod is None or pod["status"]["phase"] in ("Succeeded", "Failed"):
                verdict = "Complete" if pod and pod["status"]["phase"] == "Succeeded" else "Failed"
                self.api.patch(Kind.JOB, name, {"status": {"conditions": [{"type": verdict, "status": "True"}]}})
        elif name in self.api.objects[Kind.ACCOUNT] and f"{name}-pod" not in self.api.objects[Kind.POD]:
            template = job["spec"]["template"]
            owner = {"name": f"{name}-pod", "ownerReferences": [{"uid": job["metadata"]["uid"], "controller": True}]}
            pod = {"metadata": template["metadata"] | owner, "spec": template["spec"], "status": {"phase": "Pending"}}
            self.api.create(Kind.POD, pod)
            self.api.patch(Kind.JOB, name, {"status": {"active": 1}})

    def _sync(self, pod):
        name, phase = pod["metadata"]["name"], pod["status"]["phase"]
        if phase in ("Succeeded", "Failed"):
            if "deletionTimestamp" in pod["metadata"]:
                self.api.delete(Kind.POD, name, grace=0)
        elif "nodeName" not in pod["spec"]:
            self.api.patch(Kind.POD, name, {"spec": {"nodeName": "node"}})
        elif phase == "Pending" and _told_to_stop(pod):
            self._state(name, "Failed", terminated={"exitCode": 137, "reason": "ContainerStatusUnknown"})
        elif pod["spec"]["containers"][0]["image"] == "missing":
            self._state(name, "Pending", waiting={"reason": "ErrImagePull", "message": "no such image"})
        elif phase == "Pending":
            self._start(pod)

    def _start(self, pod):
        meta, now = pod["metadata"], self.api.now
        files = {key.partition("/")[2]: text for key, text in meta["annotations"].items()}
        words = dict(line.strip().partition(" ")[::2] for line in files["script"].split(";"))
        given, about = json.loads(files["input.json"]), json.loads(files["task.json"])
        ends = now + timedelta(seconds=float(words.get("sleep", 1)))
        run = Run(meta["name"], meta["labels"], words, given, about, now, ends)
        for observer in self.observers:
            observer(run)
        self.runs.append(run)
        self._alive[meta["uid"]] = run
        self._state(run.pod, "Running", running={"startedAt": self.api.stamp()})
        if "save" in words:
            self._report(run, checkpoint=json.dumps(about["attempt"]))
        if "spend" in words:
            self._report(run, usage={"tokens": 10, "cost": "0.1"})

    def _supervise(self, run):
        uid = next(uid for uid, alive in self._alive.items() if alive is run)
        pod = self.api.objects[Kind.POD].get(run.pod)
        pod = pod if pod and pod["metadata"]["uid"] == uid else None
        if not run.stopped and self.api.now < run.ends and (pod is None or _told_to_stop(pod)):
            run.stopped, run.ends = True, min(run.ends, self.api.now + timedelta(seconds=1))
        if self.api.now < run.ends:
            return
        del self._alive[uid]
        run.ended, (run.code, message) = self.api.now, _result(run)
        if run.code == 0 and not run.stopped and self._report(run, output=message):
            message = ""
        if pod:
            started = pod["status"]["containerStatuses"][0]["state"]["running"]["startedAt"]
            end = {"exitCode": run.code, "reason": "Error" if run.code else "Completed", "message": message}
            times = {"startedAt": started, "finishedAt": self.api.stamp()}
            self._state(run.pod, "Failed" if run.code else "Succeeded", terminated=end | times)

    def _report(self, run, **status):
        job = run.labels[names.JOB]
        return job in self.api.objects[Kind.REPORT] and self.api.patch(Kind.REPORT, job, {"status": status})

    def _state(self, pod, phase, **state):
        self._status(pod, phase=phase, containerStatuses=[{"name": "worker", "state": state}])

    def _status(self, pod, **status):
        self.api.patch(Kind.POD, pod, {"status": status})


def _told_to_stop(pod):
    return "deletionTimestamp" in pod["metadata"] or "activeDeadlineSeconds" in pod["spec"]


def _result(run):
    words = run.words
    if run.stopped:
        return (0, '"half done"') if "trap" in words else (137, "")
    is_the_bad_one = "fail-on" in words and run.input.get("n") == int(words["fail-on"])
    if is_the_bad_one or run.about["attempt"] < int(words.get("flaky", 0)):
        return 1, "it broke"
    if "answers" in words:  # one for each round, or revision of the output that it is handed
        answers = json.loads(words["answers"])
        turn = run.input.get("round", 1) - 1 + (run.input.get("output") or {}).get("revision", 0)
        return 0, json.dumps(answers[min(turn, len(answers) - 1)])
    if "drafts" in words:
        return 0, json.dumps({"revision": run.about["revision"]})
    output = json.dumps(run.about["checkpoint"] if "resumed" in words else run.input)
    return int(words.get("exit", 0)), words.get("say", output)
