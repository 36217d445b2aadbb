apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reeve-files, namespace: default}
rules:
# To follow a token to its pod, and see whether that still runs.
- {apiGroups: [""], resources: [pods], verbs: [get]}
# To follow the pod to its Task.
- {apiGroups: [batch], resources: [jobs], verbs: [get]}
# To read which files an attempt was given.
- {apiGroups: [reeve.dev], resources: [tasks], verbs: [get]}
# To follow a standby pod to its Task in the moment before that Task has taken over the Job.
- {apiGroups: [reeve.dev], resources: [taskreports], verbs: [get]}
# To find every reference to a file before it removes one.
- {apiGroups: [reeve.dev], resources: [workflows, workflowtemplates, tasks, workers, taskreports, idempotencyrecords], verbs: [list]}
# To check people's tickets, and delete those that have expired.
- {apiGroups: [reeve.dev], resources: [filetickets], verbs: [get, list, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reeve-files, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reeve-files}
subjects:
- {kind: ServiceAccount, name: reeve-files, namespace: reeve-system}
---
# For workers that use files. They are told the service's address, and so get no DNS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: reeve-files, namespace: default}
spec:
  podSelector:
    matchLabels: {reeve.dev/files: "true"}
  policyTypes: [Egress]
  egress:
  - to:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: reeve-system}
      podSelector:
        matchLabels: {app.kubernetes.io/name: reeve-files}
    ports: [{port: 8080, protocol: TCP}]
