# Generated from manifests/, the models and hack/chart by `make generate`. Do not edit.
# Where both images are, like registry.example.com/team.
registry: ''
# The operator's image in full, in place of the one in `registry`.
operatorImage: ''
# The image behind python, llm and http in full, in place of the one in `registry`.
pythonImage: ''
# The names of Secrets in reeve-system with which to pull the operator's image.
imagePullSecrets: []
# The operator, and all else that a cluster has only once.
operator:
  # Whether to install the CRDs, policies, roles and operator. Only one release in a cluster can.
  enabled: true
  # The names of further operators, each of which serves the namespaces that name it as their `shard`.
  shards: []
  # The number of replicas. One works, and the others stand by.
  replicas: 2
  # The container's requests and limits.
  resources:
    requests:
      cpu: 200m
      memory: 192Mi
    limits:
      memory: 2Gi
  # Further environment variables, as in a container.
  env: []
  # Further labels for the pods.
  podLabels: {}
  # Further annotations for the pods.
  podAnnotations: {}
  # The pods' nodeSelector.
  nodeSelector: {}
  # The pods' tolerations.
  tolerations: []
  # The pods' affinity.
  affinity: {}
  # The pods' topologySpreadConstraints. If empty, the replicas prefer different nodes.
  topologySpreadConstraints: []
  # The pods' PriorityClass.
  priorityClassName: ''
  # Protects the operator from a drain.
  podDisruptionBudget:
    # Whether each operator has a PodDisruptionBudget, which lets a drain evict only one replica at a time.
    enabled: true
  # Has the Prometheus Operator scrape the metrics.
  serviceMonitor:
    # Whether to add a ServiceMonitor, and the Service that it reads. It needs the Prometheus Operator's CRDs.
    enabled: false
    # Labels by which your Prometheus selects the ServiceMonitor.
    labels: {}
    # How often to scrape.
    interval: 30s
# The file service, which passes files between steps and keeps logs.
files:
  # Further environment variables, as in a container.
  env: []
  # Further labels for the pods.
  podLabels: {}
  # Further annotations for the pods.
  podAnnotations: {}
  # The pods' nodeSelector.
  nodeSelector: {}
  # The pods' tolerations.
  tolerations: []
  # The pods' affinity.
  affinity: {}
  # The pods' PriorityClass.
  priorityClassName: ''
  # Whether to install the file service. Each namespace that uses it also needs `files: true`.
  enabled: false
  # The store, unless there is a `bucket`. Its claim outlives the release.
  volume:
    # The size of the claim.
    size: 20Gi
    # The claim's StorageClass. If empty, the cluster's default.
    storageClassName: ''
    # Whether the pod names the group that may write to the volume. Set it to false on OpenShift, which assigns one.
    setFsGroup: true
  # The bucket in which to store files, like s3://NAME/PREFIX, gs://NAME/PREFIX or az://NAME/PREFIX.
  bucket: ''
  # A Secret in reeve-system that holds the bucket's credentials and settings, as environment variables.
  secret: ''
  # Annotations that give the service a cloud identity, in place of `secret`.
  serviceAccountAnnotations: {}
  # The number of replicas with a bucket. A volume has one.
  replicas: 2
  # The most that one file or directory may hold. If unset, 5Gi.
  maxFileSize: null
  # The most that a namespace may store, unless it has a quota of its own. If unset, 10Gi.
  quota: null
  # How long a file stays once nothing refers to it. If unset, 1h.
  gracePeriod: null
  # The container's requests and limits.
  resources:
    requests:
      cpu: 100m
      memory: 128Mi
    limits:
      memory: 2Gi
# The receiver of webhooks and callbacks.
hooks:
  # Further environment variables, as in a container.
  env: []
  # Further labels for the pods.
  podLabels: {}
  # Further annotations for the pods.
  podAnnotations: {}
  # The pods' nodeSelector.
  nodeSelector: {}
  # The pods' tolerations.
  tolerations: []
  # The pods' affinity.
  affinity: {}
  # The pods' PriorityClass.
  priorityClassName: ''
  # Whether to install the receiver. Each namespace that uses it also needs `hooks: true`.
  enabled: false
  # Where senders reach the receiver, through your Ingress. If empty, its Service inside the cluster.
  url: ''
  # The number of replicas.
  replicas: 2
  # The container's requests and limits.
  resources:
    requests:
      cpu: 20m
      memory: 128Mi
    limits:
      memory: 1Gi
# The web server, to which people sign in with OIDC.
web:
  # Further environment variables, as in a container.
  env: []
  # Further labels for the pods.
  podLabels: {}
  # Further annotations for the pods.
  podAnnotations: {}
  # The pods' nodeSelector.
  nodeSelector: {}
  # The pods' tolerations.
  tolerations: []
  # The pods' affinity.
  affinity: {}
  # The pods' PriorityClass.
  priorityClassName: ''
  # Whether to install the web server. Each namespace that it shows also needs a level in `web`.
  enabled: false
  # Where people reach the server, through your Ingress. The provider's redirect URI is this and /auth/callback.
  url: ''
  # The issuer URL of the OIDC provider.
  issuer: ''
  # The server's client ID at the provider.
  clientId: ''
  # The scopes to ask for, with spaces between them. If empty, `openid email`.
  scopes: ''
  # The ID token's claim that lists a person's groups. If empty, `groups`.
  groupsClaim: ''
  # A Secret in reeve-system with the keys client-secret and session-key, and ca.crt for a private CA.
  secret: reeve-web
  # The number of replicas.
  replicas: 2
  # The container's requests and limits.
  resources:
    requests:
      cpu: 20m
      memory: 128Mi
    limits:
      memory: 1Gi
# The namespaces to enable, by name, like `{team-a: {grants: {secrets: [smtp]}}, team-b: {}}`.
namespaces: {}
# Each ADDRESS:PORT at which pods reach the API server. If empty, Helm asks the cluster.
apiServer: []
# Whether to also allow the API server in a CiliumNetworkPolicy, as `reeve enable --cilium` does.
cilium: false
# Workers to install into the namespaces.
workers: []
# Unused. Helm passes it to a chart that is another's dependency.
global: {}
