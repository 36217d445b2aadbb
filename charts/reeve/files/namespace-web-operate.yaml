# Generated from manifests/, the models and hack/chart by `make generate`. Do not edit.
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: reeve-web-operate
    namespace: default
  rules:
  - apiGroups:
    - reeve.dev
    resources:
    - workflows
    verbs:
    - create
    - patch
  - apiGroups:
    - reeve.dev
    resources:
    - signals
    verbs:
    - create
  - apiGroups:
    - reeve.dev
    resources:
    - files
    verbs:
    - create
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: reeve-web-operate
    namespace: default
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: reeve-web-operate
  subjects:
  - kind: ServiceAccount
    name: reeve-web
    namespace: reeve-system
