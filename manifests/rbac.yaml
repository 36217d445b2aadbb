# All that the operator may do outside the namespaces that were enabled for it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reeve-namespaces}
rules:
# To notice which namespaces are enabled, without a restart.
- {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reeve-namespaces}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reeve-namespaces}
subjects:
- {kind: ServiceAccount, name: reeve, namespace: reeve-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reeve-find-files, namespace: reeve-system}
rules:
# To tell workers the file service's address, since they have no DNS, and to write the others' into callbacks and links.
- {apiGroups: [""], resources: [services], resourceNames: [reeve-files, reeve-hooks, reeve-web], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reeve-find-files, namespace: reeve-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reeve-find-files}
subjects:
- {kind: ServiceAccount, name: reeve, namespace: reeve-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reeve-lease, namespace: reeve-system}
rules:
# One replica works at a time. RBAC cannot limit create to a name.
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
# To renew, release and take over that Lease.
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [reeve], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reeve-lease, namespace: reeve-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reeve-lease}
subjects:
- {kind: ServiceAccount, name: reeve, namespace: reeve-system}
