# The receiver of webhooks and callbacks. Apply it beside the operator, and add namespace-hooks/ to each namespace.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- rbac.yaml
- service.yaml
