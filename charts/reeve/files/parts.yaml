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
web-read:
  file: files/namespace-web.yaml
  label: reeve.dev/web
  rules:
  - apiGroups:
    - reeve.dev
    resources:
    - services
    resourceNames:
    - web
    verbs:
    - use
web-review:
  file: files/namespace-web-review.yaml
  label: reeve.dev/web-review
  rules: []
web-operate:
  file: files/namespace-web-operate.yaml
  label: reeve.dev/web-operate
  rules: []
