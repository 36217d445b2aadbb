# Generated from manifests/, the models and hack/chart by `make generate`. Do not edit.
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: reeve-web
    namespace: reeve-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: reeve-web
  rules:
  - apiGroups:
    - ''
    resources:
    - namespaces
    verbs:
    - list
    - watch
  - apiGroups:
    - authorization.k8s.io
    resources:
    - subjectaccessreviews
    verbs:
    - create
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: reeve-web
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: reeve-web
  subjects:
  - kind: ServiceAccount
    name: reeve-web
    namespace: reeve-system
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: reeve-web
    namespace: reeve-system
    labels:
      app.kubernetes.io/name: reeve-web
  spec:
    replicas: 2
    selector:
      matchLabels:
        app.kubernetes.io/name: reeve-web
    template:
      metadata:
        labels:
          app.kubernetes.io/name: reeve-web
        annotations:
          prometheus.io/scrape: 'true'
          prometheus.io/port: '8081'
      spec:
        serviceAccountName: reeve-web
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
              app.kubernetes.io/name: reeve-web
        containers:
        - name: web
          image: reeve-operator:0.1.0
          args:
          - web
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
          volumeMounts:
          - name: secret
            mountPath: /etc/reeve-web
            readOnly: true
          - name: tmp
            mountPath: /tmp
        volumes:
        - name: secret
          secret:
            secretName: reeve-web
        - name: tmp
          emptyDir:
            medium: Memory
            sizeLimit: 128Mi
- apiVersion: v1
  kind: Service
  metadata:
    name: reeve-web
    namespace: reeve-system
    labels:
      app.kubernetes.io/name: reeve-web
  spec:
    selector:
      app.kubernetes.io/name: reeve-web
    ports:
    - name: http
      port: 8080
      targetPort: http
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    name: reeve-web
    namespace: reeve-system
  spec:
    maxUnavailable: 1
    unhealthyPodEvictionPolicy: AlwaysAllow
    selector:
      matchLabels:
        app.kubernetes.io/name: reeve-web
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    name: reeve-web
    namespace: reeve-system
  spec:
    podSelector:
      matchLabels:
        app.kubernetes.io/name: reeve-web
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
