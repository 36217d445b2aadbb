# Generated from manifests/, the models and hack/chart by `make generate`. Do not edit.
files:
  file: files/namespace-files.yaml
  label: reeve.dev/files
  rules:
  - apiGroups:
    - reeve.dev
    resources:
    - services
    resourceNames:
    - files
    verbs:
    - use
keepLogs:
  file: files/namespace-keep-logs.yaml
  label: reeve.dev/keep-logs
  rules: []
hooks:
  file: files/namespace-hooks.yaml
  label: reeve.dev/hooks
  rules:
  - apiGroups:
    - reeve.dev
    resources:
    - services
    resourceNames:
    - hooks
    verbs:
    - use
