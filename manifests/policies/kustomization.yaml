# The API server holds the operator to these, even if it is compromised. They match on its name, never on a label
# of a namespace, so they apply wherever it is given a Role.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- approvals.yaml
- authors.yaml
- builders.yaml
- children.yaml
- hooks.yaml
- identities.yaml
- jobs.yaml
- job-files.yaml
- platform.yaml
- reports.yaml
- tickets.yaml
- web.yaml
