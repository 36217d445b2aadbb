# Enables namespace `default`. For another, use this as a base and set `namespace`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespace.yaml
- grants.yaml
- network.yaml
- operator-role.yaml
