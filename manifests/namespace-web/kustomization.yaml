# Lets the web server show a namespace. List it under `components`, in a kustomization whose base is namespace/.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- role.yaml
patches:
- target: {kind: Namespace}
  patch: |
    - {op: add, path: /metadata/labels/reeve.dev~1web, value: "true"}
- target: {kind: Role, name: reeve-grants}
  patch: |
    - {op: add, path: /rules/-, value: {apiGroups: [reeve.dev], resources: [services], resourceNames: [web], verbs: [use]}}
