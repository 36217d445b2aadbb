# Generated from operator/reeve/api by `make generate`. Do not edit.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- workflows.yaml
- tasks.yaml
- workers.yaml
- workflowtemplates.yaml
- taskreports.yaml
- approvals.yaml
- signals.yaml
- idempotencyrecords.yaml
- triggers.yaml
- deliveries.yaml
- filetickets.yaml
