# Lets people start and control runs through the web server. List it under `components`, after namespace-web-review/.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- role.yaml
patches:
- target: {kind: Namespace}
  patch: |
    - {op: add, path: /metadata/labels/reeve.dev~1web-operate, value: "true"}
