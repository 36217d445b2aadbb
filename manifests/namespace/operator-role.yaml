apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reeve-operator, namespace: default}
rules:
# Reads Workflows; makes, controls and deletes those of template steps and schedules; deletes one for retention.workflow.
- {apiGroups: [reeve.dev], resources: [workflows], verbs: [get, list, watch, create, patch, delete]}
# Reads the programs that Tasks call, and the templates that Workflows run.
- {apiGroups: [reeve.dev], resources: [workers, workflowtemplates], verbs: [get, list, watch]}
# Makes a Workflow's Tasks, and their helpers; patches them to suspend, cancel or supersede them; deletes them for retention.tasks, or as orphans.
- {apiGroups: [reeve.dev], resources: [tasks], verbs: [get, list, watch, create, patch, delete]}
# Counts people's decisions. It cannot write one.
- {apiGroups: [reeve.dev], resources: [approvals], verbs: [list, watch]}
# Hands signals to the steps that wait for them, and deletes them once those waits have ended. It cannot write one.
- {apiGroups: [reeve.dev], resources: [signals], verbs: [list, watch, delete]}
# Locks an idempotency key, stores its result, and removes it when it expires.
- {apiGroups: [reeve.dev], resources: [idempotencyrecords], verbs: [get, list, watch, create, update, delete]}
# Status is its only memory.
- {apiGroups: [reeve.dev], resources: [workflows/status, tasks/status, workers/status, workflowtemplates/status], verbs: [update]}
# One Job an attempt; patches one to release it, or to hand it to a Task; deletes one that never started, fills a quota, or is an orphan.
- {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch, create, patch, delete]}
# Reads results; patches activeDeadlineSeconds, the one way to stop a worker and keep its logs; labels a standby pod.
- {apiGroups: [""], resources: [pods], verbs: [list, watch, patch]}
# One ServiceAccount an attempt, deleted at its end.
- {apiGroups: [""], resources: [serviceaccounts], verbs: [get, list, watch, create, delete]}
# With `reports`, an attempt's mailbox; patches a standby pod's to assign it, and deletes that to end its rights.
- {apiGroups: [reeve.dev], resources: [taskreports], verbs: [get, list, watch, create, patch, delete]}
# The Role that lets an attempt write its report, and the bindings to that and to its Worker's Roles.
- {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [get, create]}
# To tell a Worker that it asks for more than is granted.
- {apiGroups: [rbac.authorization.k8s.io], resources: [roles], resourceNames: [reeve-grants], verbs: [list, watch]}
# Never used by the operator: RBAC lets it hand a worker only a right that it holds itself.
- {apiGroups: [reeve.dev], resources: [taskreports/status], verbs: [patch]}
# Tells what happened; lists Events, the only place where a refused pod shows.
- {apiGroups: [""], resources: [events], verbs: [create, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reeve-operator, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reeve-operator}
subjects:
- {kind: ServiceAccount, name: reeve, namespace: reeve-system}
