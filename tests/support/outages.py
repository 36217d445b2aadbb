"""Stopping, killing and restarting the operator and the API server of the local cluster."""

from contextlib import contextmanager

from reeve.api.kubernetes.kinds import Kind
from reeve.install.shipped import HOME
from tests.support.cluster import OPERATOR, Refused, cluster_script, eventually, kubectl, request


def leader():
    return request("GET", Kind.LEASE.path(HOME, "reeve"))["spec"].get("holderIdentity")


def operator_pods():
    pods = request("GET", Kind.POD.path(HOME), labelSelector="app.kubernetes.io/name=reeve")["items"]
    return {pod["metadata"]["name"]: pod for pod in pods}


def _ready_pods():
    return [
        name
        for name, pod in operator_pods().items()
        if "deletionTimestamp" not in pod["metadata"]
        if any(container["ready"] for container in pod["status"].get("containerStatuses", []))
    ]


def wait_for_operator():
    """Until both replicas are up, and one leads."""
    eventually(lambda: len(ready := _ready_pods()) == 2 and leader() in ready, "two replicas and a leader")


@contextmanager
def operator_down():
    kubectl(*OPERATOR, "scale", "deployment", "reeve", "--replicas", "0")
    try:
        eventually(lambda: not operator_pods(), "the operator to stop")
        yield
    finally:
        kubectl(*OPERATOR, "scale", "deployment", "reeve", "--replicas", "2")
        wait_for_operator()


def kill_leader():
    """SIGKILL, with no chance to hand over. The pod is removed too, or the kubelet would just restart it."""
    return kill(operator_pods()[leader()])


def kill(pod):
    name = pod["metadata"]["name"]
    container = pod["status"]["containerStatuses"][0]["containerID"].partition("://")[2]
    cluster_script("enter", "ctr", "-n", "k8s.io", "tasks", "kill", "--signal", "KILL", container)
    request("DELETE", Kind.POD.path(HOME, name), {"gracePeriodSeconds": 0})
    return name


def restart_api_server():
    def answers():
        try:
            return request("GET", Kind.WORKFLOW.path("default"))
        except (OSError, Refused):
            return None

    cluster_script("restart-api-server")
    eventually(lambda: not answers(), "the API server to stop")
    eventually(answers, "the API server to start")
