apiVersion: v1
kind: ServiceAccount
metadata: {name: reeve-web, namespace: reeve-system}
---
# All that the web server may do outside the namespaces that were enabled for it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reeve-web}
rules:
# To notice which namespaces it serves.
- {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
# To ask what each person who has signed in may do.
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reeve-web}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reeve-web}
subjects:
- {kind: ServiceAccount, name: reeve-web, namespace: reeve-system}
