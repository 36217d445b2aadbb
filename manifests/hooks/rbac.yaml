apiVersion: v1
kind: ServiceAccount
metadata: {name: reeve-hooks, namespace: reeve-system}
---
# All that the receiver may do outside the namespaces that were enabled for it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reeve-hooks}
rules:
# To notice which namespaces it serves.
- {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reeve-hooks}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reeve-hooks}
subjects:
- {kind: ServiceAccount, name: reeve-hooks, namespace: reeve-system}
