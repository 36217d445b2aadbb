"""Who an attempt is: a ServiceAccount of its own, and with `reports` one right."""

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kinds import Kind
from reeve.api.launch import Launch
from reeve.api.meta import Meta

INHERITED_LABELS = (names.WORKFLOW, names.STEP, names.WORKFLOW_UID)


def labels(launch: Launch) -> dict[str, str]:
    task = launch.task
    # An author could put these on a standalone Task too; they count only on one that the Workflow owns.
    owned = task.owner_uid is not None and task.owner_uid == task.labels.get(names.WORKFLOW_UID)
    inherited = {key: task.labels[key] for key in INHERITED_LABELS if owned and key in task.labels}
    worker = {names.WORKER: names.label_value(launch.worker_name)} if launch.worker_name else {}
    own = {names.TASK: names.label_value(task.name), names.TASK_UID: task.uid, names.JOB: launch.job}
    return inherited | worker | own | {"app.kubernetes.io/managed-by": "reeve"}


def manifest(kind: Kind, launch: Launch, owner: list[Object]) -> Object:
    metadata = {"name": launch.job, "namespace": launch.task.namespace, "labels": labels(launch)}
    return {**kind.header(), "metadata": metadata | {"ownerReferences": owner}}


def service_account(launch: Launch) -> Object:
    return manifest(Kind.ACCOUNT, launch, launch.task.as_owner(Kind.TASK)) | {"automountServiceAccountToken": False}


def grants(launch: Launch, account: Meta) -> list[tuple[Kind, Object]]:
    """They belong to the ServiceAccount, so that deleting it at the attempt's end removes them all."""
    if not launch.worker.run.has_report:
        return []
    rule = {
        "apiGroups": [names.GROUP],
        "resources": [f"{Kind.REPORT.plural}/status"],
        "resourceNames": [launch.job],
        "verbs": ["patch"],
    }
    bodies: dict[Kind, Object] = {
        Kind.REPORT: {"spec": {"task": launch.task.name, "attempt": launch.attempt}},
        Kind.ROLE: {"rules": [rule]},
        Kind.BINDING: {
            "roleRef": {"apiGroup": Kind.ROLE.group, "kind": Kind.ROLE.title, "name": launch.job},
            "subjects": [{"kind": Kind.ACCOUNT.title, "name": launch.job, "namespace": launch.task.namespace}],
        },
    }
    return [(kind, manifest(kind, launch, account.as_owner(Kind.ACCOUNT)) | body) for kind, body in bodies.items()]
