# The operator: kubectl apply -k manifests. It does nothing in a namespace until namespace/ is applied there.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../crds
- policies
- operator.yaml
- rbac.yaml
- roles.yaml
configurations:
- images.yaml
