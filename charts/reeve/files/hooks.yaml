# Generated from manifests/, the models and hack/chart by `make generate`. Do not edit.
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: reeve-hooks
    namespace: reeve-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: reeve-hooks
  rules:
  - apiGroups:
    - ''
    resources:
    - namespaces
    verbs:
    - list
    - watch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: reeve-hooks
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: reeve-hooks
  subjects:
  - kind: ServiceAccount
    name: reeve-hooks
    namespace: reeve-system
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: reeve-hooks
    namespace: reeve-system
    labels:
      app.kubernetes.io/name: reeve-hooks
  spec:
    replicas: 2
    selector:
      matchLabels:
        app.kubernetes.io/name: reeve-hooks
    template:
      metadata:
        labels:
          app.kubernetes.io/name: reeve-hooks
        annotations:
          prometheus.io/scrape: 'true'
          prometheus.io/port: '8081'
      spec:
        serviceAccountName: reeve-hooks
        enableServiceLinks: false
        securityContext:
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: reeve-hooks
        containers:
        - name: hooks
          image: reeve-operator:0.1.0
          args:
          - hooks
          - --health-port=8081
          ports:
          - name: http
            containerPort: 8080
          - name: health
            containerPort: 8081
          startupProbe:
            httpGet:
              path: /healthz
              port: health
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 10
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            periodSeconds: 10
            timeoutSeconds: 10
          resources:
            requests:
              cpu: 20m
              memory: 128Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
              - ALL
- apiVersion: v1
  kind: Service
  metadata:
    name: reeve-hooks
    namespace: reeve-system
    labels:
      app.kubernetes.io/name: reeve-hooks
  spec:
    selector:
      app.kubernetes.io/name: reeve-hooks
    ports:
    - name: http
      port: 8080
      targetPort: http
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    name: reeve-hooks
    namespace: reeve-system
  spec:
    maxUnavailable: 1
    unhealthyPodEvictionPolicy: AlwaysAllow
    selector:
      matchLabels:
        app.kubernetes.io/name: reeve-hooks
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    name: reeve-hooks
    namespace: reeve-system
  spec:
    podSelector:
      matchLabels:
        app.kubernetes.io/name: reeve-hooks
    policyTypes:
    - Ingress
    ingress:
    - ports:
      - port: 8080
    - from:
      - namespaceSelector: {}
        podSelector:
          matchExpressions:
          - key: reeve.dev/task-uid
            operator: DoesNotExist
      ports:
      - port: 8081
