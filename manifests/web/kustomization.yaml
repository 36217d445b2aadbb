# The web server. Apply it beside the operator, and add namespace-web/ to each namespace. Patch the Deployment's
# --url, --issuer and --client-id, and the Service's reeve.dev/url, and create the Secret reeve-web.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- rbac.yaml
- service.yaml
