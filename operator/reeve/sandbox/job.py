"""Builds an attempt's Job, and so the worker's pod, which meets the restricted Pod Security Standard.

The command, files and variables come in a `Launch`, from `engine/task_stages/attempt/attempt_input.py`. The files
travel as pod annotations, which the downward API mounts. `access.py` adds what the Worker's `access` and `pod` ask for.
"""

from typing import Any

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.launch import FILES, INPUT_FILE, TASK_FILE, Launch
from reeve.api.stored import span_id, trace_id
from reeve.sandbox import access, identity, space, transfers
from reeve.sandbox.settings import SandboxSettings

USER = 65532
OUTPUT = "/dev/termination-log"
# A webhook may add to these parts of a Job or rewrite them, as far as the admission policies allow.
MUTABLE = ("image", "env", "imagePullSecrets", "securityContext", "tolerations", "volumes", "volumeMounts")


def job(launch: Launch, settings: SandboxSettings) -> Object:
    """Return the manifest of the attempt's Job."""
    annotations = {_annotation(name): text for name, text in launch.files.items()}
    annotations |= (launch.worker.pod and launch.worker.pod.annotations) or {}
    annotations |= launch.platform.annotations
    labels = identity.labels(launch) | access.labels(launch.worker) | transfers.labels(launch)
    return identity.manifest(Kind.JOB, launch, launch.task.as_owner(Kind.TASK)) | {
        "spec": {
            # The Task decides on retries. It also enforces time-outs itself, in a way that keeps the pod's logs.
            "backoffLimit": 0,
            "podReplacementPolicy": "Failed",
            "suspend": launch.held,
            "template": {
                "metadata": {"labels": labels, "annotations": annotations | transfers.annotations(launch)},
                "spec": transfers.with_transfers(_pod(launch, settings), launch, settings),
            },
        }
    }


def without_mutable(part: Any) -> Any:
    """Return what must be unchanged in a stored Job, or in a part of one, for it to count as the Job that was sent."""
    if isinstance(part, dict):
        return {key: without_mutable(value) for key, value in part.items() if key not in (*MUTABLE, names.PLATFORM)}
    return [without_mutable(item) for item in part] if isinstance(part, list) else part


def _annotation(file: str) -> str:
    return f"{names.GROUP}/{file}"


def _pod(launch: Launch, settings: SandboxSettings) -> Object:
    files = [
        {"path": name, "fieldRef": {"fieldPath": f"metadata.annotations['{_annotation(name)}']"}}
        for name in launch.files
    ]
    folders, folder_mounts = space.volumes_and_mounts(launch.worker.run)
    volumes, mounts = access.volumes_and_mounts(launch.worker)
    ids = {} if launch.platform.assigns_ids else {"runAsUser": USER, "runAsGroup": USER, "fsGroup": USER}
    return access.pod_fields(launch.worker, launch.platform) | {
        "restartPolicy": "Never",
        "serviceAccountName": identity.account_name(launch),
        "automountServiceAccountToken": access.needs_api_server(launch.worker),
        "enableServiceLinks": False,
        "securityContext": {
            "runAsNonRoot": True,
            **ids,
            "fsGroupChangePolicy": "OnRootMismatch",
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "containers": [_container(launch, settings, [*folder_mounts, *mounts])],
        "volumes": [
            {"name": "reeve", "downwardAPI": {"items": files}},
            *folders,
            *volumes,
        ],
    }


def _container(launch: Launch, settings: SandboxSettings, mounts: list[Object]) -> Object:
    run = launch.worker.run
    program = {"command": list(map(_escape, launch.command)), "args": list(map(_escape, launch.args))}
    written = [{"name": name, "value": value} for name, value in _environment(launch, settings).items()]
    # The variables from the Worker's `access` come last, so that no input can stand in for a Secret.
    variables = {variable["name"]: variable for variable in (*written, *access.variables(launch.worker))}
    return {
        "name": names.CONTAINER,
        "image": run.image or settings.python_image,
        **{key: words for key, words in program.items() if words},
        "env": list(variables.values()),
        "resources": space.resources(run),
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "terminationMessagePath": OUTPUT,
        # The other policy would copy logs, and any secret in them, into status.
        "terminationMessagePolicy": "File",
        "volumeMounts": [
            {"name": "reeve", "mountPath": FILES, "readOnly": True},
            *mounts,
        ],
    }


def _escape(text: str) -> str:
    """Escape each $, because the kubelet would expand $(NAME) and collapse $$."""
    return text.replace("$", "$$")


def attempt_variables(launch: Launch, settings: SandboxSettings) -> dict[str, str]:
    """Return the variables that differ from one attempt of a program to the next."""
    span = f"00-{trace_id(launch.task.root_uid)}-{span_id(launch.job)}-01"
    return ({"TRACEPARENT": span} if settings.traces else {}) | dict(launch.variables)


def _environment(launch: Launch, settings: SandboxSettings) -> dict[str, str]:
    paths = {"REEVE_INPUT": f"{FILES}/{INPUT_FILE}", "REEVE_TASK": f"{FILES}/{TASK_FILE}", "REEVE_OUTPUT": OUTPUT}
    plain = {"HOME": "/tmp", **attempt_variables(launch, settings), **(launch.worker.run.env or {}), **paths}
    environment = {name: _escape(value) for name, value in plain.items()}
    if not launch.worker.run.has_report:
        return environment
    # The URL uses an IP address, so that reporting needs no DNS. It comes first, so no user variable can change it.
    host = "[$(KUBERNETES_SERVICE_HOST)]" if settings.ipv6 else "$(KUBERNETES_SERVICE_HOST)"
    path = Kind.TASK_REPORT.path(launch.task.namespace, launch.job, "status")
    return {"REEVE_REPORT": f"https://{host}:$(KUBERNETES_SERVICE_PORT){path}", **environment}
