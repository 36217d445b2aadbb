# Generated from manifests/, the models and hack/chart by `make generate`. Do not edit.
- apiVersion: v1
  kind: Namespace
  metadata:
    name: default
    labels:
      reeve.dev/enabled: 'true'
      pod-security.kubernetes.io/enforce: restricted
    annotations:
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: reeve-grants
    namespace: default
  rules: []
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: reeve-grants
    namespace: default
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: reeve-grants
  subjects:
  - kind: ServiceAccount
    name: reeve
    namespace: reeve-system
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    name: reeve-deny-all
    namespace: default
  spec:
    podSelector:
      matchExpressions:
      - key: reeve.dev/task-uid
        operator: Exists
    policyTypes:
    - Ingress
    - Egress
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    name: reeve-api-server
    namespace: default
  spec:
    podSelector:
      matchLabels:
        reeve.dev/api-server: 'true'
    policyTypes:
    - Egress
    egress:
    - to:
      - ipBlock:
          cidr: 10.0.0.0/8
      - ipBlock:
          cidr: 172.16.0.0/12
      - ipBlock:
          cidr: 192.168.0.0/16
      ports:
      - port: 443
      - port: 6443
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: reeve-operator
    namespace: default
  rules:
  - apiGroups:
    - reeve.dev
    resources:
    - workflows
    verbs:
    - get
    - list
    - watch
    - create
    - patch
    - delete
  - apiGroups:
    - reeve.dev
    resources:
    - workers
    - workflowtemplates
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - reeve.dev
    resources:
    - tasks
    verbs:
    - get
    - list
    - watch
    - create
    - patch
    - delete
  - apiGroups:
    - reeve.dev
    resources:
    - approvals
    verbs:
    - list
    - watch
  - apiGroups:
    - reeve.dev
    resources:
    - signals
    verbs:
    - list
    - watch
    - delete
  - apiGroups:
    - reeve.dev
    resources:
    - idempotencyrecords
    verbs:
    - get
    - list
    - watch
    - create
    - update
    - delete
  - apiGroups:
    - reeve.dev
    resources:
    - workflows/status
    - tasks/status
    - workers/status
    - workflowtemplates/status
    verbs:
    - update
  - apiGroups:
    - batch
    resources:
    - jobs
    verbs:
    - get
    - list
    - watch
    - create
    - patch
    - delete
  - apiGroups:
    - ''
    resources:
    - pods
    verbs:
    - list
    - watch
    - patch
  - apiGroups:
    - ''
    resources:
    - serviceaccounts
    verbs:
    - get
    - list
    - watch
    - create
    - delete
  - apiGroups:
    - reeve.dev
    resources:
    - taskreports
    verbs:
    - get
    - list
    - watch
    - create
    - patch
    - delete
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - roles
    - rolebindings
    verbs:
    - get
    - create
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - roles
    resourceNames:
    - reeve-grants
    verbs:
    - list
    - watch
  - apiGroups:
    - reeve.dev
    resources:
    - taskreports/status
    verbs:
    - patch
  - apiGroups:
    - ''
    resources:
    - events
    verbs:
    - create
    - list
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: reeve-operator
    namespace: default
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: reeve-operator
  subjects:
  - kind: ServiceAccount
    name: reeve
    namespace: reeve-system
- apiVersion: cilium.io/v2
  kind: CiliumNetworkPolicy
  metadata:
    name: reeve-api-server
    namespace: default
  spec:
    endpointSelector:
      matchLabels:
        reeve.dev/api-server: 'true'
    egress:
    - toEntities:
      - kube-apiserver
      toPorts:
      - ports:
        - port: '443'
          protocol: TCP
        - port: '6443'
          protocol: TCP
