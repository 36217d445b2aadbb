# Generated from manifests/, the models and hack/chart by `make generate`. Do not edit.
- key: triggerSecrets
  rule:
    apiGroups:
    - ''
    resources:
    - secrets
    verbs:
    - get
- key: triggerTemplates
  rule:
    apiGroups:
    - reeve.dev
    resources:
    - workflowtemplates
    verbs:
    - get
    - use
