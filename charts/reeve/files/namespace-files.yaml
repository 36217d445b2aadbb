# Generated from manifests/, the models and hack/chart by `make generate`. Do not edit.
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: reeve-files
    namespace: default
  rules:
  - apiGroups:
    - ''
    resources:
    - pods
    verbs:
    - get
  - apiGroups:
    - batch
    resources:
    - jobs
    verbs:
    - get
  - apiGroups:
    - reeve.dev
    resources:
    - tasks
    verbs:
    - get
  - apiGroups:
    - reeve.dev
    resources:
    - taskreports
    verbs:
    - get
  - apiGroups:
    - reeve.dev
    resources:
    - workflows
    - workflowtemplates
    - tasks
    - workers
    - taskreports
    - idempotencyrecords
    verbs:
    - list
  - apiGroups:
    - reeve.dev
    resources:
    - filetickets
    verbs:
    - get
    - list
    - delete
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: reeve-files
    namespace: default
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: reeve-files
  subjects:
  - kind: ServiceAccount
    name: reeve-files
    namespace: reeve-system
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    name: reeve-files
    namespace: default
  spec:
    podSelector:
      matchLabels:
        reeve.dev/files: 'true'
    policyTypes:
    - Egress
    egress:
    - to:
      - namespaceSelector:
          matchLabels:
            kubernetes.io/metadata.name: reeve-system
        podSelector:
          matchLabels:
            app.kubernetes.io/name: reeve-files
      ports:
      - port: 8080
        protocol: TCP
