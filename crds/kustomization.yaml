# Generated from operator/reeve/api by `make crds`. Do not edit.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- workflows.yaml
- tasks.yaml
- workers.yaml
- taskreports.yaml
- approvals.yaml
- idempotencyrecords.yaml
