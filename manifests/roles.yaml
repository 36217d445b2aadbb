# Roles for people. Bind them in a namespace with a RoleBinding. Only reeve-restorer can write a status.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reeve-viewer
  labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
rules:
# To follow runs. Inputs and outputs are part of these objects.
- apiGroups: [reeve.dev]
  resources: [workflows, workflowtemplates, tasks, workers, taskreports, approvals, signals, triggers, deliveries, idempotencyrecords]
  verbs: [get, list, watch]
# To download the files that those objects name.
- {apiGroups: [reeve.dev], resources: [files], verbs: [get]}
# To prove this to the file service. A policy holds each ticket to its creator's rights.
- {apiGroups: [reeve.dev], resources: [filetickets], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reeve-author
  labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}
rules:
# To see which Workers are on offer, and to follow runs.
- apiGroups: [reeve.dev]
  resources: [workflows, workflowtemplates, tasks, workers, taskreports, approvals, signals, triggers, deliveries, idempotencyrecords]
  verbs: [get, list, watch]
# No privilege can be written in these kinds.
- {apiGroups: [reeve.dev], resources: [workflows, workflowtemplates, tasks], verbs: [create, update, patch, delete, deletecollection]}
# To send data to a step that waits for it.
- {apiGroups: [reeve.dev], resources: [signals], verbs: [create, delete]}
# To download, upload, keep and remove files.
- {apiGroups: [reeve.dev], resources: [files], verbs: [get, create]}
# To prove this to the file service. A policy holds each ticket to its creator's rights.
- {apiGroups: [reeve.dev], resources: [filetickets], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reeve-reviewer}
rules:
# To see what waits for a decision.
- {apiGroups: [reeve.dev], resources: [workflows, workflowtemplates, tasks, workers, approvals], verbs: [get, list, watch]}
# To decide. A decision cannot be changed or withdrawn.
- {apiGroups: [reeve.dev], resources: [approvals], verbs: [create]}
# To download the files that those objects name.
- {apiGroups: [reeve.dev], resources: [files], verbs: [get]}
# To prove this to the file service. A policy holds each ticket to its creator's rights.
- {apiGroups: [reeve.dev], resources: [filetickets], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reeve-signaler}
rules:
# To send data to any waiting step in the namespace, without being able to read a run.
- {apiGroups: [reeve.dev], resources: [signals], verbs: [create]}
---
# Aggregated into nothing: whoever writes Workers can use all that reeve-grants lists.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reeve-worker-admin}
rules:
# To offer programs and hand them privileges, and to let webhooks start templates.
- apiGroups: [reeve.dev]
  resources: [workers, triggers]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
# To free a key whose outcome is unknown, once someone has checked, or to let an event run again.
- {apiGroups: [reeve.dev], resources: [idempotencyrecords, deliveries], verbs: [get, list, watch, delete]}
# To see what there is to hand out.
- {apiGroups: [rbac.authorization.k8s.io], resources: [roles], resourceNames: [reeve-grants, reeve-triggers], verbs: [get]}
---
# Aggregated into nothing: whoever restores a backup can write Workers, and any result, key or approval into a status.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reeve-restorer}
rules:
# To create the saved objects, and to remove the label that marks each as being restored.
- apiGroups: [reeve.dev]
  resources: [workflows, workflowtemplates, tasks, workers, idempotencyrecords, signals, triggers, deliveries]
  verbs: [get, list, create, patch]
# To bring back their progress and results.
- {apiGroups: [reeve.dev], resources: [workflows/status, tasks/status], verbs: [update]}
# The admission policies ask for this before they let anyone but the operator create a step's Task or a record.
- {apiGroups: [reeve.dev], resources: [backups], verbs: [restore]}
# To download, upload, keep and remove files.
- {apiGroups: [reeve.dev], resources: [files], verbs: [get, create]}
# To prove this to the file service. A policy holds each ticket to its creator's rights.
- {apiGroups: [reeve.dev], resources: [filetickets], verbs: [create]}
