"""This module simulates the Job controller and the kubelet. A subclass decides what each container does."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.launch import INPUT_FILE, SCRIPT_FILE, TASK_FILE
from reeve.simulator.api_server import ApiServer
from reeve.simulator.file_service import SimulatedFileService


@dataclass
class ContainerRun:
    """One run of a worker's container, as the node sees it. `about` is the content of the attempt's task file."""

    pod: str
    labels: dict[str, str]
    script: str
    input: Any
    about: Object
    started: datetime
    ends: datetime
    # True if the program would mark its report final.
    may_be_final: bool = False
    stopped: bool = False
    ended: datetime | None = None
    code: int | None = None

    @property
    def step(self) -> str | None:
        return self.labels.get(names.STEP)

    @property
    def is_builder(self) -> bool:
        return names.ENVIRONMENT in self.labels

    def built_output(self, *packages: str) -> str:
        """Return what a builder writes once it has stored an environment with these packages."""
        platform = {"python": "3.11", "architecture": self.input.get("architecture", "amd64")}
        return json.dumps({"digest": f"sha256:{self.labels[names.ENVIRONMENT]:0>64}", "packages": packages} | platform)

    @property
    def key(self) -> str:
        return str(self.about["idempotencyKey"])


class SimulatedNode(ABC):
    """Creates a pod for each Job, and runs the pod's container to its end."""

    # How long after a final report its container is seen to have ended.
    exit_delay = timedelta(0)

    def __init__(self, api: ApiServer) -> None:
        self.api, self.files = api, SimulatedFileService()
        self.runs: list[ContainerRun] = []
        self._alive: dict[str, ContainerRun] = {}
        # By UID, the standby pods that wait for an assignment, and those pods that exit at the given time.
        self._waiting: set[str] = set()
        self._exiting: dict[str, datetime] = {}

    @abstractmethod
    def begin(self, run: ContainerRun) -> float:
        """Start the container's work, and return the seconds that it will take."""

    @abstractmethod
    def result(self, run: ContainerRun) -> tuple[int, str]:
        """Return the container's exit code, and its output or error text."""

    @property
    def running(self) -> list[ContainerRun]:
        return list(self._alive.values())

    def tick(self) -> None:
        """Let the Job controller and then the kubelet act once."""
        for job in self.api.all(Kind.JOB):
            self._control(job)
        self.tend_pods()

    def tend_pods(self) -> None:
        """Act as the kubelet once: end the containers that are due, and move each pod one state on."""
        for uid, run in list(self._alive.items()):
            self._supervise(uid, run)
        due = [uid for uid, at in self._exiting.items() if at <= self.api.now]
        for pod in self.api.all(Kind.POD):
            if pod["metadata"]["uid"] in due:
                self._terminate(pod, names.CONTAINER, 0, "")
        self._exiting = {uid: at for uid, at in self._exiting.items() if uid not in due}
        for pod in self.api.all(Kind.POD):
            self._sync(pod)

    def next_event(self) -> datetime | None:
        """Return the time at which the next container ends, or None if none is running."""
        return min([*(run.ends for run in self.running), *self._exiting.values()], default=None)

    def report(self, run: ContainerRun, **status: Any) -> bool:
        """Patch the status of the attempt's TaskReport. Return False if the attempt has no report."""
        job = run.labels[names.JOB]
        return job in self.api.objects[Kind.TASK_REPORT] and bool(
            self.api.patch(Kind.TASK_REPORT, job, {"status": status})
        )

    def write_files(self, run: ContainerRun, output: Any) -> Any:
        """Have the worker write the files in its output. Return the part of the output that it delivers itself."""
        pod = self.api.objects[Kind.POD].get(run.pod)
        return self.files.write(pod, output) if pod else output

    def set_state(self, pod: str, phase: str, container: str = names.CONTAINER, **state: Object) -> None:
        body = self.api.get(Kind.POD, pod)
        is_last = container == _containers(body)[-1]
        field = "containerStatuses" if is_last else "initContainerStatuses"
        others = [one for one in body["status"].get(field, ()) if one["name"] != container]
        status = {"phase": phase if is_last or phase == "Failed" else "Pending"}
        self.api.patch(Kind.POD, pod, {"status": status | {field: [*others, {"name": container, "state": state}]}})

    def run_helper(self, pod: Object, container: str) -> tuple[int, str] | None:
        """Return a helper container's exit code and error text, or None while it goes on running."""
        return self.files.run_helper(pod, container)

    def start(self, pod: Object) -> None:
        """Start the worker's container, which either begins its work or waits for an assignment."""
        meta = pod["metadata"]
        self.set_state(meta["name"], "Running", running={"startedAt": self.api.stamp()})
        if names.STANDBY in meta["labels"]:
            self._waiting.add(meta["uid"])
            if meta["labels"][names.JOB] in self.api.objects[Kind.TASK_REPORT]:
                self.api.patch(Kind.TASK_REPORT, meta["labels"][names.JOB], {"status": {"waiting": meta["name"]}})
        else:
            files = {key.partition("/")[2]: text for key, text in meta["annotations"].items()}
            self._begin_work(meta, files, [one["name"] for one in pod["spec"]["containers"][0]["env"]])

    def _wait_for_assignment(self, pod: Object) -> None:
        meta = pod["metadata"]
        report = self.api.objects[Kind.TASK_REPORT].get(meta["labels"][names.JOB])
        if report and (assignment := report["spec"].get("assignment")):
            self._waiting.remove(meta["uid"])
            self._begin_work(meta, assignment["files"], assignment["variables"])
        elif report is None or _told_to_stop(pod):
            self._waiting.remove(meta["uid"])
            self._terminate(pod, names.CONTAINER, 75, "Unassigned: it was stopped")

    def _begin_work(self, meta: Object, files: Mapping[str, str], variables: Collection[str]) -> None:
        now = self.api.now
        given, about = json.loads(files[INPUT_FILE]), json.loads(files[TASK_FILE])
        run = ContainerRun(meta["name"], meta["labels"], files.get(SCRIPT_FILE, ""), given, about, now, now)
        run.may_be_final = "REEVE_FINAL" in variables
        run.ends += timedelta(seconds=self.begin(run))
        self.runs.append(run)
        self._alive[meta["uid"]] = run

    def _control(self, job: Object) -> None:
        """Act as the Job controller: create the Job's pod, or mark the Job finished once its pod has ended."""
        name, status = job["metadata"]["name"], job.get("status", {})
        if job["spec"]["suspend"] or "conditions" in status:
            return
        pod, template = self.api.objects[Kind.POD].get(f"{name}-pod"), job["spec"]["template"]
        account = template["spec"]["serviceAccountName"]
        if status and (pod is None or pod["status"]["phase"] in ("Succeeded", "Failed")):
            verdict = "Complete" if pod and pod["status"]["phase"] == "Succeeded" else "Failed"
            self.api.patch(Kind.JOB, name, {"status": {"conditions": [{"type": verdict, "status": "True"}]}})
        elif not status and pod is None and account in self.api.objects[Kind.SERVICE_ACCOUNT]:
            owner = {"name": f"{name}-pod", "ownerReferences": [{"uid": job["metadata"]["uid"], "controller": True}]}
            pod = {"metadata": template["metadata"] | owner, "spec": template["spec"], "status": {"phase": "Pending"}}
            self.api.create(Kind.POD, pod)
            self.api.patch(Kind.JOB, name, {"status": {"active": 1}})

    def _sync(self, pod: Object) -> None:
        name, phase = pod["metadata"]["name"], pod["status"]["phase"]
        if phase in ("Succeeded", "Failed"):
            if "deletionTimestamp" in pod["metadata"]:
                self.api.delete(Kind.POD, name, grace=0)
        elif "nodeName" not in pod["spec"]:
            self.api.patch(Kind.POD, name, {"spec": {"nodeName": "node"}})
        else:
            self._advance(pod, next(one for one in _containers(pod) if "terminated" not in _state(pod, one)))

    def _advance(self, pod: Object, container: str) -> None:
        """Start the container whose turn it is, or end it if it is a helper. A helper takes no time."""
        name, is_worker = pod["metadata"]["name"], container == names.CONTAINER
        if pod["metadata"]["uid"] in self._waiting:
            self._wait_for_assignment(pod)
        elif "running" in _state(pod, container):
            if not is_worker and (result := (143, "") if _told_to_stop(pod) else self.run_helper(pod, container)):
                self._terminate(pod, container, *result)
        elif _told_to_stop(pod):
            self.set_state(name, "Failed", container, terminated={"exitCode": 137, "reason": "ContainerStatusUnknown"})
        elif is_worker:
            self.start(pod)
        else:
            self.set_state(name, "Running", container, running={"startedAt": self.api.stamp()})

    def _supervise(self, uid: str, run: ContainerRun) -> None:
        """Stop the container if its pod is gone or told to stop, and record its exit once its time is up."""
        pod = self.api.objects[Kind.POD].get(run.pod)
        pod = pod if pod and pod["metadata"]["uid"] == uid else None
        if not run.stopped and self.api.now < run.ends and (pod is None or _told_to_stop(pod)):
            run.stopped, run.ends = True, min(run.ends, self.api.now + timedelta(seconds=1))
        if self.api.now < run.ends:
            return
        del self._alive[uid]
        run.ended, (run.code, message) = self.api.now, self.result(run)
        if run.code == 0 and not run.stopped and self.report(run, output=message):
            message = ""
            if run.may_be_final:
                self.report(run, final=True)
                self._exiting[uid] = self.api.now + self.exit_delay
                return
        if pod:
            self._terminate(pod, names.CONTAINER, run.code, message)

    def _terminate(self, pod: Object, container: str, code: int, message: str) -> None:
        end = {"exitCode": code, "reason": "Error" if code else "Completed", "message": message}
        times = {"startedAt": _state(pod, container)["running"]["startedAt"], "finishedAt": self.api.stamp()}
        self.set_state(pod["metadata"]["name"], "Failed" if code else "Succeeded", container, terminated=end | times)


def _containers(pod: Object) -> list[str]:
    return [one["name"] for one in (*pod["spec"].get("initContainers", ()), *pod["spec"]["containers"])]


def _state(pod: Object, container: str) -> Object:
    statuses = (*pod["status"].get("initContainerStatuses", ()), *pod["status"].get("containerStatuses", ()))
    return next((one["state"] for one in statuses if one["name"] == container), {})


def _told_to_stop(pod: Object) -> bool:
    return "deletionTimestamp" in pod["metadata"] or "activeDeadlineSeconds" in pod["spec"]
