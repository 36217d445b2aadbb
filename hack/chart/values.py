"""These models are the one source of the chart's values.yaml, values.schema.json and reference page."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model
from pydantic.alias_generators import to_camel

from reeve.api.data import Object
from reeve.api.environments import INDEX_GRANTS
from reeve.api.grants import Grantable
from reeve.api.kubernetes.kinds import Kind
from reeve.api.names import JOB_PREFIX
from reeve.api.platform import OWN_KEYS
from reeve.api.schema.fields import DNS_LABEL, DNS_SUBDOMAIN, DURATION
from reeve.install import enable, file_service, receiver, shipped, web_server, whole

OPERATOR = shipped.objects("", Kind.DEPLOYMENT)["reeve"]["spec"]
FILES = shipped.objects("files", Kind.DEPLOYMENT)["reeve-files"]["spec"]
HOOKS = shipped.objects("hooks", Kind.DEPLOYMENT)["reeve-hooks"]["spec"]
WEB = shipped.objects("web", Kind.DEPLOYMENT)["reeve-web"]["spec"]
CONFIG = ConfigDict(alias_generator=to_camel, extra="forbid", use_attribute_docstrings=True)
# A service needs RBAC of its own beside its grant, so it is not granted by name.
BY_NAME = [kind for kind in Grantable if kind is not Grantable.SERVICE]

Name = Annotated[str, Field(pattern=DNS_SUBDOMAIN, max_length=253)]
NamespaceName = Annotated[
    str, Field(pattern=DNS_LABEL, max_length=63, json_schema_extra={"not": {"const": shipped.HOME}})
]
ShardName = Annotated[str, Field(pattern=DNS_LABEL, max_length=whole.SHARD_LENGTH)]
Words = Annotated[str, Field(pattern=f"^$|{web_server.WORDS}")]
Image = Annotated[str, Field(pattern=f"^({whole.IMAGE})?$")]
Size = Annotated[str, Field(pattern=file_service.SIZE)]
Address = Annotated[str, Field(pattern=r"^([0-9.]+|\[[0-9a-fA-F:.]+\])(/[0-9]{1,3})?:[1-9][0-9]{0,4}$")]


class Section(BaseModel):
    model_config = CONFIG


REFUSED_NAMES = {Grantable.MUTATION: re.escape(OWN_KEYS), Grantable.SERVICE_ACCOUNT: f"^{JOB_PREFIX}"}


def grant_key(kind: Grantable) -> str:
    """Return the key under `grants` that lists things of this kind, such as `configMaps`."""
    return to_camel(kind.name.lower()) + ("es" if kind.name.endswith(("S", "X")) else "s")


def _grant_field(kind: Grantable) -> Any:
    refused: Object = {"not": {"enum": [*enable.OWN_ROLES]}} if kind is Grantable.ROLE else {}
    refused |= {"not": {"pattern": REFUSED_NAMES[kind]}} if kind in REFUSED_NAMES else {}
    name = Annotated[str, Field(pattern=enable.name_pattern(kind), json_schema_extra=refused)]
    form = ", each as KEY=VALUE" if kind in enable.PAIRS else ""
    most = 1 if kind in INDEX_GRANTS else None
    form += ", as a list of at most one" if most else ""
    return list[name], Field([], max_length=most, description=f"What `reeve enable {kind.option}` grants{form}.")


Grants: Any = create_model("Grants", __config__=CONFIG, **{grant_key(kind): _grant_field(kind) for kind in BY_NAME})


class Namespace(Section):
    """An entry of `namespaces`, which does what `reeve enable` does."""

    grants: Grants = Grants()
    """All that Workers in the namespace can be given."""
    shard: ShardName | None = None
    """The shard that serves the namespace, if not the first operator."""
    files: bool = False
    """Whether its steps may use the file service."""
    keep_logs: bool = False
    """Whether the file service keeps each attempt's log. It implies `files`."""
    hooks: bool = False
    """Whether it may receive webhooks and callbacks."""
    trigger_secrets: list[Name] = []
    """The Secrets that its Triggers may verify with. Any implies `hooks`."""
    trigger_templates: list[Name] = []
    """The templates that its Triggers may start. Any implies `hooks`."""
    web: Literal["", "read", "review", "operate"] = ""
    """What the web server may do here: read; review, which adds deciding; or operate, which adds starting and
    controlling runs. If empty, nothing."""
    manage_namespace: bool = True
    """Whether the release holds the Namespace object itself. If false, someone else must create and label it."""


class Worker(Section):
    """An entry of `workers`."""

    name: Name
    """The Worker's name."""
    spec: Object
    """The Worker's spec. It is not treated as a template, so `{{ }}` and `<% %>` arrive unchanged."""
    namespaces: list[NamespaceName] = []
    """The namespaces that get the Worker. If empty, all that `namespaces` lists."""
    labels: dict[str, str] = {}
    """The Worker's labels."""
    annotations: dict[str, str] = {}
    """The Worker's annotations."""


class PodDisruptionBudget(Section):
    enabled: bool = True
    """Whether each operator has a PodDisruptionBudget, which lets a drain evict only one replica at a time."""


class ServiceMonitor(Section):
    enabled: bool = False
    """Whether to add a ServiceMonitor, and the Service that it reads. It needs the Prometheus Operator's CRDs."""
    labels: dict[str, str] = {}
    """Labels by which your Prometheus selects the ServiceMonitor."""
    interval: Annotated[str, Field(pattern=r"^([0-9]+(ms|[smh]))+$")] = "30s"
    """How often to scrape."""


class Operator(Section):
    """The settings of the operator's pods apply to every shard."""

    enabled: bool = True
    """Whether to install the CRDs, policies, roles and operator. Only one release in a cluster can."""
    shards: Annotated[list[ShardName], Field(json_schema_extra={"uniqueItems": True})] = []
    """The names of further operators, each of which serves the namespaces that name it as their `shard`."""
    replicas: Annotated[int, Field(ge=0)] = OPERATOR["replicas"]
    """The number of replicas. One works, and the others stand by."""
    resources: Object = OPERATOR["template"]["spec"]["containers"][0]["resources"]
    """The container's requests and limits."""
    env: list[Object] = []
    """Further environment variables, as in a container."""
    pod_labels: dict[str, str] = {}
    """Further labels for the pods."""
    pod_annotations: dict[str, str] = {}
    """Further annotations for the pods."""
    node_selector: dict[str, str] = {}
    """The pods' nodeSelector."""
    tolerations: list[Object] = []
    """The pods' tolerations."""
    affinity: Object = {}
    """The pods' affinity."""
    topology_spread_constraints: list[Object] = []
    """The pods' topologySpreadConstraints. If empty, the replicas prefer different nodes."""
    priority_class_name: str = ""
    """The pods' PriorityClass."""
    pod_disruption_budget: PodDisruptionBudget = PodDisruptionBudget()
    """Protects the operator from a drain."""
    service_monitor: ServiceMonitor = ServiceMonitor()
    """Has the Prometheus Operator scrape the metrics."""


class Volume(Section):
    size: Size = "20Gi"
    """The size of the claim."""
    storage_class_name: str = ""
    """The claim's StorageClass. If empty, the cluster's default."""
    set_fs_group: bool = True
    """Whether the pod names the group that may write to the volume. Set it to false on OpenShift, which assigns one."""


class ServicePods(Section):
    """The settings that the pods of every service have."""

    env: list[Object] = []
    """Further environment variables, as in a container."""
    pod_labels: dict[str, str] = {}
    """Further labels for the pods."""
    pod_annotations: dict[str, str] = {}
    """Further annotations for the pods."""
    node_selector: dict[str, str] = {}
    """The pods' nodeSelector."""
    tolerations: list[Object] = []
    """The pods' tolerations."""
    affinity: Object = {}
    """The pods' affinity."""
    priority_class_name: str = ""
    """The pods' PriorityClass."""


class Files(ServicePods):
    enabled: bool = False
    """Whether to install the file service. Each namespace that uses it also needs `files: true`."""
    volume: Volume = Volume()
    """The store, unless there is a `bucket`. Its claim outlives the release."""
    bucket: Annotated[str, Field(pattern=f"^$|{file_service.BUCKET}")] = ""
    """The bucket in which to store files, like s3://NAME/PREFIX, gs://NAME/PREFIX or az://NAME/PREFIX."""
    secret: Annotated[str, Field(pattern=f"^$|{DNS_SUBDOMAIN}")] = ""
    """A Secret in reeve-system that holds the bucket's credentials and settings, as environment variables."""
    service_account_annotations: dict[str, str] = {}
    """Annotations that give the service a cloud identity, in place of `secret`."""
    replicas: Annotated[int, Field(ge=0)] = file_service.BUCKET_REPLICAS
    """The number of replicas with a bucket. A volume has one."""
    max_file_size: Size | None = None
    """The most that one file or directory may hold. If unset, 5Gi."""
    quota: Size | None = None
    """The most that a namespace may store, unless it has a quota of its own. If unset, 10Gi."""
    grace_period: Annotated[str, Field(pattern=DURATION)] | None = None
    """How long a file stays once nothing refers to it. If unset, 1h."""
    resources: Object = FILES["template"]["spec"]["containers"][0]["resources"]
    """The container's requests and limits."""


class Hooks(ServicePods):
    enabled: bool = False
    """Whether to install the receiver. Each namespace that uses it also needs `hooks: true`."""
    url: Annotated[str, Field(pattern=f"^$|{receiver.URL}")] = ""
    """Where senders reach the receiver, through your Ingress. If empty, its Service inside the cluster."""
    replicas: Annotated[int, Field(ge=0)] = HOOKS["replicas"]
    """The number of replicas."""
    resources: Object = HOOKS["template"]["spec"]["containers"][0]["resources"]
    """The container's requests and limits."""


class Web(ServicePods):
    enabled: bool = False
    """Whether to install the web server. Each namespace that it shows also needs a level in `web`."""
    url: Annotated[str, Field(pattern=f"^$|{web_server.URL}")] = ""
    """Where people reach the server, through your Ingress. The provider's redirect URI is this and /auth/callback."""
    issuer: Annotated[str, Field(pattern=f"^$|{web_server.ISSUER}")] = ""
    """The issuer URL of the OIDC provider."""
    client_id: Words = ""
    """The server's client ID at the provider."""
    scopes: Words = ""
    """The scopes to ask for, with spaces between them. If empty, `openid email`."""
    groups_claim: Words = ""
    """The ID token's claim that lists a person's groups. If empty, `groups`."""
    secret: Name = "reeve-web"
    """A Secret in reeve-system with the keys client-secret and session-key, and ca.crt for a private CA."""
    replicas: Annotated[int, Field(ge=0)] = WEB["replicas"]
    """The number of replicas."""
    resources: Object = WEB["template"]["spec"]["containers"][0]["resources"]
    """The container's requests and limits."""


class Values(Section):
    registry: Image = ""
    """Where both images are, like registry.example.com/team."""
    operator_image: Image = ""
    """The operator's image in full, in place of the one in `registry`."""
    python_image: Image = ""
    """The image behind python, llm and http in full, in place of the one in `registry`."""
    image_pull_secrets: list[Name] = []
    """The names of Secrets in reeve-system with which to pull the operator's image."""
    operator: Operator = Operator()
    """The operator, and all else that a cluster has only once."""
    files: Files = Files()
    """The file service, which passes files between steps and keeps logs."""
    hooks: Hooks = Hooks()
    """The receiver of webhooks and callbacks."""
    web: Web = Web()
    """The web server, to which people sign in with OIDC."""
    namespaces: dict[NamespaceName, Namespace] = {}
    """The namespaces to enable, by name, like `{team-a: {grants: {secrets: [smtp]}}, team-b: {}}`."""
    api_server: list[Address] = []
    """Each ADDRESS:PORT at which pods reach the API server. If empty, Helm asks the cluster."""
    cilium: bool = False
    """Whether to also allow the API server in a CiliumNetworkPolicy, as `reeve enable --cilium` does."""
    workers: list[Worker] = []
    """Workers to install into the namespaces."""
    parent: Object = Field({}, alias="global")
    """Unused. Helm passes it to a chart that is another's dependency."""
