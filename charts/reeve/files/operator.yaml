# Generated from manifests/, the models and hack/chart by `make generate`. Do not edit.
- apiVersion: v1
  kind: Namespace
  metadata:
    name: reeve-system
    labels:
      pod-security.kubernetes.io/enforce: restricted
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: reeve
    namespace: reeve-system
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: reeve
    namespace: reeve-system
    labels:
      app.kubernetes.io/name: reeve
  spec:
    replicas: 2
    selector:
      matchLabels:
        app.kubernetes.io/name: reeve
        app.kubernetes.io/instance: reeve
    template:
      metadata:
        labels:
          app.kubernetes.io/name: reeve
          app.kubernetes.io/instance: reeve
        annotations:
          reeve.dev/python-image: reeve-python:0.1.0
          prometheus.io/scrape: 'true'
          prometheus.io/port: '8080'
      spec:
        serviceAccountName: reeve
        enableServiceLinks: false
        terminationGracePeriodSeconds: 15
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
              app.kubernetes.io/name: reeve
              app.kubernetes.io/instance: reeve
        containers:
        - name: operator
          image: reeve-operator:0.1.0
          args:
          - operator
          - --health-port=8080
          - --liveness-port=8081
          env:
          - name: REEVE_NAMESPACE
            valueFrom:
              fieldRef:
                fieldPath: metadata.namespace
          - name: REEVE_PYTHON_IMAGE
            valueFrom:
              fieldRef:
                fieldPath: metadata.annotations['reeve.dev/python-image']
          ports:
          - name: http
            containerPort: 8080
          - name: liveness
            containerPort: 8081
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet:
              path: /healthz
              port: liveness
            periodSeconds: 10
            timeoutSeconds: 10
          resources:
            requests:
              cpu: 200m
              memory: 192Mi
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
              - ALL
          volumeMounts:
          - name: files-token
            mountPath: /var/run/secrets/reeve.dev/files
            readOnly: true
        volumes:
        - name: files-token
          projected:
            sources:
            - serviceAccountToken:
                audience: reeve-files
                path: token
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    name: reeve
    namespace: reeve-system
  spec:
    maxUnavailable: 1
    unhealthyPodEvictionPolicy: AlwaysAllow
    selector:
      matchLabels:
        app.kubernetes.io/name: reeve
        app.kubernetes.io/instance: reeve
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: reeve-namespaces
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
    name: reeve-namespaces
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: reeve-namespaces
  subjects:
  - kind: ServiceAccount
    name: reeve
    namespace: reeve-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: reeve-find-files
    namespace: reeve-system
  rules:
  - apiGroups:
    - ''
    resources:
    - services
    resourceNames:
    - reeve-files
    - reeve-hooks
    - reeve-web
    verbs:
    - get
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: reeve-find-files
    namespace: reeve-system
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: reeve-find-files
  subjects:
  - kind: ServiceAccount
    name: reeve
    namespace: reeve-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: reeve-lease
    namespace: reeve-system
  rules:
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - create
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    resourceNames:
    - reeve
    verbs:
    - get
    - update
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: reeve-lease
    namespace: reeve-system
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: reeve-lease
  subjects:
  - kind: ServiceAccount
    name: reeve
    namespace: reeve-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: reeve-viewer
    labels:
      rbac.authorization.k8s.io/aggregate-to-view: 'true'
  rules:
  - apiGroups:
    - reeve.dev
    resources:
    - workflows
    - workflowtemplates
    - tasks
    - workers
    - taskreports
    - approvals
    - signals
    - triggers
    - deliveries
    - idempotencyrecords
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - reeve.dev
    resources:
    - files
    verbs:
    - get
  - apiGroups:
    - reeve.dev
    resources:
    - filetickets
    verbs:
    - create
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: reeve-author
    labels:
      rbac.authorization.k8s.io/aggregate-to-edit: 'true'
  rules:
  - apiGroups:
    - reeve.dev
    resources:
    - workflows
    - workflowtemplates
    - tasks
    - workers
    - taskreports
    - approvals
    - signals
    - triggers
    - deliveries
    - idempotencyrecords
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - reeve.dev
    resources:
    - workflows
    - workflowtemplates
    - tasks
    verbs:
    - create
    - update
    - patch
    - delete
    - deletecollection
  - apiGroups:
    - reeve.dev
    resources:
    - signals
    verbs:
    - create
    - delete
  - apiGroups:
    - reeve.dev
    resources:
    - files
    verbs:
    - get
    - create
  - apiGroups:
    - reeve.dev
    resources:
    - filetickets
    verbs:
    - create
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: reeve-reviewer
  rules:
  - apiGroups:
    - reeve.dev
    resources:
    - workflows
    - workflowtemplates
    - tasks
    - workers
    - approvals
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - reeve.dev
    resources:
    - approvals
    verbs:
    - create
  - apiGroups:
    - reeve.dev
    resources:
    - files
    verbs:
    - get
  - apiGroups:
    - reeve.dev
    resources:
    - filetickets
    verbs:
    - create
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: reeve-signaler
  rules:
  - apiGroups:
    - reeve.dev
    resources:
    - signals
    verbs:
    - create
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: reeve-worker-admin
  rules:
  - apiGroups:
    - reeve.dev
    resources:
    - workers
    - triggers
    verbs:
    - get
    - list
    - watch
    - create
    - update
    - patch
    - delete
    - deletecollection
  - apiGroups:
    - reeve.dev
    resources:
    - idempotencyrecords
    - deliveries
    verbs:
    - get
    - list
    - watch
    - delete
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - roles
    resourceNames:
    - reeve-grants
    - reeve-triggers
    verbs:
    - get
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: reeve-restorer
  rules:
  - apiGroups:
    - reeve.dev
    resources:
    - workflows
    - workflowtemplates
    - tasks
    - workers
    - idempotencyrecords
    - signals
    - triggers
    - deliveries
    verbs:
    - get
    - list
    - create
    - patch
  - apiGroups:
    - reeve.dev
    resources:
    - workflows/status
    - tasks/status
    verbs:
    - update
  - apiGroups:
    - reeve.dev
    resources:
    - backups
    verbs:
    - restore
  - apiGroups:
    - reeve.dev
    resources:
    - files
    verbs:
    - get
    - create
  - apiGroups:
    - reeve.dev
    resources:
    - filetickets
    verbs:
    - create
