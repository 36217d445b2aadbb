apiVersion: v1
kind: Namespace
metadata:
  name: default
  labels:
    reeve.dev/enabled: "true"
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    # Disabling Reeve in Git must not delete the namespace.
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
