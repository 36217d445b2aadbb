apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reeve-hooks, namespace: default}
rules:
# To learn what a delivery starts.
- {apiGroups: [reeve.dev], resources: [triggers], verbs: [list, watch]}
# To show a Trigger's URL, and whether it is usable.
- {apiGroups: [reeve.dev], resources: [triggers/status], verbs: [update]}
# To check a callback's token, and to start a run. A policy holds it to the templates that reeve-triggers lists.
- {apiGroups: [reeve.dev], resources: [workflows], verbs: [get, create]}
# To pass a callback on.
- {apiGroups: [reeve.dev], resources: [signals], verbs: [create]}
# To remember each event for a day.
- {apiGroups: [reeve.dev], resources: [deliveries], verbs: [get, list, create, update, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reeve-hooks, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reeve-hooks}
subjects:
- {kind: ServiceAccount, name: reeve-hooks, namespace: reeve-system}
---
# All that Triggers may name: `get` on each Secret, and `get` and `use` on each template, always by name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reeve-triggers, namespace: default}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reeve-triggers, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reeve-triggers}
subjects:
- {kind: ServiceAccount, name: reeve-hooks, namespace: reeve-system}
