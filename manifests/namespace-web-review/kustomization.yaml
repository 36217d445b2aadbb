# Lets people decide on requests through the web server. List it under `components`, after namespace-web/.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- role.yaml
patches:
- target: {kind: Namespace}
  patch: |
    - {op: add, path: /metadata/labels/reeve.dev~1web-review, value: "true"}
