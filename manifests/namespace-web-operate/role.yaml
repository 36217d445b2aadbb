apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reeve-web-operate, namespace: default}
rules:
# To start a template, and to cancel, suspend, resume and rerun. A policy holds it to those.
- {apiGroups: [reeve.dev], resources: [workflows], verbs: [create, patch]}
# To send a signal.
- {apiGroups: [reeve.dev], resources: [signals], verbs: [create]}
# To upload a run's input files.
- {apiGroups: [reeve.dev], resources: [files], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reeve-web-operate, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reeve-web-operate}
subjects:
- {kind: ServiceAccount, name: reeve-web, namespace: reeve-system}
