"""This module builds an attempt's own ServiceAccount, and the RBAC objects that say what it may do.

The account is bound to the Worker's Roles. If the program has a TaskReport, the account may also patch the status of
that one report.

A Worker with `access.serviceAccount` runs as that shared account, which is bound to the report's Role instead. The
attempt's own account then has no pod and no right, but still owns the report, the Role and the binding.
"""

from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.launch import Launch
from reeve.api.stored import label_value
from reeve.api.v1alpha1.access import Access

INHERITED_LABELS = (names.WORKFLOW, names.STEP, names.WORKFLOW_UID)


def labels(launch: Launch) -> dict[str, str]:
    """Return the labels that every object of the attempt carries."""
    task = launch.task
    # An author could put these on a standalone Task too; they count only if the operator created the Task.
    inherited = {key: task.labels[key] for key in INHERITED_LABELS if task.reeve_owner_uid and key in task.labels}
    worker = {names.WORKER: label_value(launch.worker_name)} if launch.worker_name else {}
    own = {names.TASK: label_value(task.name), names.TASK_UID: task.uid, names.JOB: launch.job}
    return inherited | worker | own | {"app.kubernetes.io/managed-by": "reeve"}


def account_name(launch: Launch) -> str:
    """Return the name of the ServiceAccount that the attempt's pod runs as."""
    return launch.worker.shared_account or launch.job


def manifest(kind: Kind, launch: Launch, owner: list[Object]) -> Object:
    """Return the header and metadata of one of the attempt's objects, which is named after the Job."""
    metadata = {"name": launch.job, "namespace": launch.task.namespace, "labels": labels(launch)}
    annotations = {"annotations": settings} if (settings := launch.platform.annotations) else {}
    return {**kind.header(), "metadata": metadata | annotations | {"ownerReferences": owner}}


def service_account(launch: Launch) -> Object:
    account = manifest(Kind.SERVICE_ACCOUNT, launch, launch.task.as_owner(Kind.TASK))
    if annotations := (launch.worker.access or Access()).service_account_annotations:
        account["metadata"]["annotations"] = annotations | launch.platform.annotations
    return account | {"automountServiceAccountToken": False}


def report_rule(job: str) -> Object:
    """Return the RBAC rule that allows writing one attempt's report."""
    return {
        "apiGroups": [names.GROUP],
        "resources": [f"{Kind.TASK_REPORT.plural}/status"],
        "resourceNames": [job],
        "verbs": ["patch"],
    }


def rights(launch: Launch, account: Meta, *, is_standby: bool = False) -> list[tuple[Kind, Object]]:
    """Return the attempt's RoleBindings, and its TaskReport and Role if it reports.

    The ServiceAccount owns them all, so deleting the account at the end of the attempt removes them. A standby pod has
    its report already, and may also watch it, since its assignment arrives there.
    """

    def owned(kind: Kind, body: Object, suffix: str = "") -> tuple[Kind, Object]:
        made = manifest(kind, launch, account.as_owner(Kind.SERVICE_ACCOUNT))
        made["metadata"]["name"] += suffix
        return kind, made | body

    def binding(role: str, suffix: str = "") -> tuple[Kind, Object]:
        subject = {"kind": Kind.SERVICE_ACCOUNT.title, "name": account_name(launch), "namespace": launch.task.namespace}
        reference = {"apiGroup": Kind.ROLE.group, "kind": Kind.ROLE.title, "name": role}
        return owned(Kind.ROLE_BINDING, {"roleRef": reference, "subjects": [subject]}, suffix)

    roles = (launch.worker.access or Access()).roles or ()
    given = [binding(role.name, f".{index}") for index, role in enumerate(roles)]
    if not launch.worker.run.has_report:
        return given
    if is_standby:
        watching = report_rule(launch.job) | {"resources": [Kind.TASK_REPORT.plural], "verbs": ["watch"]}
        return [*given, owned(Kind.ROLE, {"rules": [report_rule(launch.job), watching]}), binding(launch.job)]
    report = owned(Kind.TASK_REPORT, {"spec": {"task": launch.task.name, "attempt": launch.attempt}})
    return [*given, report, owned(Kind.ROLE, {"rules": [report_rule(launch.job)]}), binding(launch.job)]
