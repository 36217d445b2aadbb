# All that any Worker in this namespace can be given. The verb `use` reads nothing.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reeve-grants, namespace: default}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reeve-grants, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reeve-grants}
subjects:
- {kind: ServiceAccount, name: reeve, namespace: reeve-system}
