apiVersion: apps/v1
kind: Deployment
metadata:
  name: reeve-hooks
  namespace: reeve-system
  labels: {app.kubernetes.io/name: reeve-hooks}
spec:
  # Some senders, such as GitHub, never try a delivery again by themselves.
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: reeve-hooks}
  template:
    metadata:
      labels: {app.kubernetes.io/name: reeve-hooks}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8081"
    spec:
      serviceAccountName: reeve-hooks
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {app.kubernetes.io/name: reeve-hooks}
      containers:
      - name: hooks
        image: reeve-operator:0.1.0
        args: [hooks, --health-port=8081]
        ports:
        - {name: http, containerPort: 8080}
        - {name: health, containerPort: 8081}
        startupProbe:
          httpGet: {path: /healthz, port: health}
          periodSeconds: 1
          timeoutSeconds: 5
          failureThreshold: 120
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          periodSeconds: 2
          timeoutSeconds: 10
          failureThreshold: 10
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          periodSeconds: 10
          timeoutSeconds: 10
        resources:
          requests: {cpu: 20m, memory: 128Mi}
          # Room for 128 bodies at once, and for an expression that reaches its own limit.
          limits: {memory: 1Gi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: reeve-hooks
  namespace: reeve-system
  labels: {app.kubernetes.io/name: reeve-hooks}
spec:
  selector: {app.kubernetes.io/name: reeve-hooks}
  ports:
  - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: reeve-hooks, namespace: reeve-system}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: reeve-hooks}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: reeve-hooks, namespace: reeve-system}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: reeve-hooks}
  policyTypes: [Ingress]
  ingress:
  # Senders arrive through an Ingress or a load balancer, which no selector can name on every cluster.
  - ports: [{port: 8080}]
  # The metrics name namespaces, so they are for pods of the cluster other than workers.
  - from:
    - namespaceSelector: {}
      podSelector:
        matchExpressions: [{key: reeve.dev/task-uid, operator: DoesNotExist}]
    ports: [{port: 8081}]
