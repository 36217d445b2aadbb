"""This module lists the kinds that Reeve reads or writes, and where the API server serves them."""

from enum import Enum

from reeve.api.names import GROUP, VERSION


class Kind(Enum):
    WORKFLOW = (GROUP, VERSION, "workflows", "Workflow")
    TASK = (GROUP, VERSION, "tasks", "Task")
    WORKER = (GROUP, VERSION, "workers", "Worker")
    TEMPLATE = (GROUP, VERSION, "workflowtemplates", "WorkflowTemplate")
    TASK_REPORT = (GROUP, VERSION, "taskreports", "TaskReport")
    APPROVAL = (GROUP, VERSION, "approvals", "Approval")
    SIGNAL = (GROUP, VERSION, "signals", "Signal")
    IDEMPOTENCY_RECORD = (GROUP, VERSION, "idempotencyrecords", "IdempotencyRecord")
    FILE_TICKET = (GROUP, VERSION, "filetickets", "FileTicket")
    TRIGGER = (GROUP, VERSION, "triggers", "Trigger")
    DELIVERY = (GROUP, VERSION, "deliveries", "Delivery")
    DEPLOYMENT = ("apps", "v1", "deployments", "Deployment")
    DISRUPTION_BUDGET = ("policy", "v1", "poddisruptionbudgets", "PodDisruptionBudget")
    JOB = ("batch", "v1", "jobs", "Job")
    POD = ("", "v1", "pods", "Pod")
    SERVICE_ACCOUNT = ("", "v1", "serviceaccounts", "ServiceAccount")
    CONFIG_MAP = ("", "v1", "configmaps", "ConfigMap")
    SECRET = ("", "v1", "secrets", "Secret")
    SERVICE = ("", "v1", "services", "Service")
    EVENT = ("", "v1", "events", "Event")
    NAMESPACE = ("", "v1", "namespaces", "Namespace")
    ROLE = ("rbac.authorization.k8s.io", "v1", "roles", "Role")
    ROLE_BINDING = ("rbac.authorization.k8s.io", "v1", "rolebindings", "RoleBinding")
    CLUSTER_ROLE = ("rbac.authorization.k8s.io", "v1", "clusterroles", "ClusterRole")
    CLUSTER_ROLE_BINDING = ("rbac.authorization.k8s.io", "v1", "clusterrolebindings", "ClusterRoleBinding")
    NETWORK_POLICY = ("networking.k8s.io", "v1", "networkpolicies", "NetworkPolicy")
    CILIUM_POLICY = ("cilium.io", "v2", "ciliumnetworkpolicies", "CiliumNetworkPolicy")
    ENDPOINT_SLICE = ("discovery.k8s.io", "v1", "endpointslices", "EndpointSlice")
    POLICY = ("admissionregistration.k8s.io", "v1", "validatingadmissionpolicies", "ValidatingAdmissionPolicy")
    POLICY_BINDING = (
        "admissionregistration.k8s.io",
        "v1",
        "validatingadmissionpolicybindings",
        "ValidatingAdmissionPolicyBinding",
    )
    SELF_SUBJECT_REVIEW = ("authentication.k8s.io", "v1", "selfsubjectreviews", "SelfSubjectReview")
    TOKEN_REVIEW = ("authentication.k8s.io", "v1", "tokenreviews", "TokenReview")
    ACCESS_REVIEW = ("authorization.k8s.io", "v1", "subjectaccessreviews", "SubjectAccessReview")
    SELF_ACCESS_REVIEW = ("authorization.k8s.io", "v1", "selfsubjectaccessreviews", "SelfSubjectAccessReview")
    CRD = ("apiextensions.k8s.io", "v1", "customresourcedefinitions", "CustomResourceDefinition")
    LEASE = ("coordination.k8s.io", "v1", "leases", "Lease")

    # Kinds are the keys of most of the cache's tables, and Enum's own hash is written in Python.
    __hash__ = object.__hash__

    def __init__(self, group: str, version: str, plural: str, title: str) -> None:
        self.group, self.version, self.plural, self.title = group, version, plural, title
        self.api_version = f"{group}/{version}" if group else version

    def path(self, namespace: str | None, *more: str) -> str:
        """Return the URL path of the kind's collection, with `more` (a name, a subresource) appended."""
        scope = ["namespaces", namespace] if namespace else []
        return "/".join(["/apis" if self.group else "/api", self.api_version, *scope, self.plural, *more])

    def header(self) -> dict[str, str]:
        """Return the `apiVersion` and `kind` fields of a manifest."""
        return {"apiVersion": self.api_version, "kind": self.title}


KINDS = {kind.title: kind for kind in Kind}
