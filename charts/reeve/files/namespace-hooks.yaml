# Generated from manifests/, the models and hack/chart by `make generate`. Do not edit.
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: reeve-hooks
    namespace: default
  rules:
  - apiGroups:
    - reeve.dev
    resources:
    - triggers
    verbs:
    - list
    - watch
  - apiGroups:
    - reeve.dev
    resources:
    - triggers/status
    verbs:
    - update
  - apiGroups:
    - reeve.dev
    resources:
    - workflows
    verbs:
    - get
    - create
  - apiGroups:
    - reeve.dev
    resources:
    - signals
    verbs:
    - create
  - apiGroups:
    - reeve.dev
    resources:
    - deliveries
    verbs:
    - get
    - list
    - create
    - update
    - patch
    - delete
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: reeve-hooks
    namespace: default
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: reeve-hooks
  subjects:
  - kind: ServiceAccount
    name: reeve-hooks
    namespace: reeve-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: reeve-triggers
    namespace: default
  rules: []
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: reeve-triggers
    namespace: default
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: reeve-triggers
  subjects:
  - kind: ServiceAccount
    name: reeve-hooks
    namespace: reeve-system
