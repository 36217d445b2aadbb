# Generated from manifests/, the models and hack/chart by `make generate`. Do not edit.
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: reeve-web
    namespace: default
  rules:
  - apiGroups:
    - reeve.dev
    resources:
    - workflows
    - tasks
    - workflowtemplates
    - workers
    - triggers
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ''
    resources:
    - pods
    verbs:
    - list
  - apiGroups:
    - ''
    resources:
    - pods/log
    verbs:
    - get
  - apiGroups:
    - reeve.dev
    resources:
    - files
    verbs:
    - get
  - apiGroups:
    - reeve.dev
    resources:
    - filetickets
    verbs:
    - create
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: reeve-web
    namespace: default
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: reeve-web
  subjects:
  - kind: ServiceAccount
    name: reeve-web
    namespace: reeve-system
