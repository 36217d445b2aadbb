apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reeve-web, namespace: default}
rules:
# To show runs, templates and Workers.
- {apiGroups: [reeve.dev], resources: [workflows, tasks, workflowtemplates, workers, triggers], verbs: [get, list, watch]}
# To find an attempt's pod.
- {apiGroups: [""], resources: [pods], verbs: [list]}
# To show its log. RBAC cannot limit this to workers' pods.
- {apiGroups: [""], resources: [pods/log], verbs: [get]}
# To pass on the files that those objects name.
- {apiGroups: [reeve.dev], resources: [files], verbs: [get]}
# To prove this to the file service.
- {apiGroups: [reeve.dev], resources: [filetickets], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reeve-web, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reeve-web}
subjects:
- {kind: ServiceAccount, name: reeve-web, namespace: reeve-system}
