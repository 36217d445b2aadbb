# Gives a namespace webhooks and callbacks. List it under `components`, in a kustomization whose base is namespace/.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- hooks.yaml
patches:
- target: {kind: Namespace}
  patch: |
    - {op: add, path: /metadata/labels/reeve.dev~1hooks, value: "true"}
- target: {kind: Role, name: reeve-grants}
  patch: |
    - {op: add, path: /rules/-, value: {apiGroups: [reeve.dev], resources: [services], resourceNames: [hooks], verbs: [use]}}
