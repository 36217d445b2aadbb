apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reeve-web-review, namespace: default}
rules:
# To record a decision. A policy holds it to names that start with sso:.
- {apiGroups: [reeve.dev], resources: [approvals], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reeve-web-review, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reeve-web-review}
subjects:
- {kind: ServiceAccount, name: reeve-web, namespace: reeve-system}
