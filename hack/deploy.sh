#!/usr/bin/env bash
# Builds the images, deploys the operator to the local cluster and enables namespace `default`.
set -euo pipefail
cd "$(dirname "$0")/.."

echo "==> Building the operator's image (a minute the first time)"
operator=$(hack/cluster.sh build reeve-operator:0.1.0 .)
echo "==> Building the Python worker's image"
hack/cluster.sh build reeve-python:0.1.0 worker-images/python >/dev/null

echo "==> Deploying the operator"
kubectl apply --server-side --force-conflicts -k manifests >/dev/null
# The tag stays the same, so the image's id is what makes a code change roll out.
kubectl -n reeve-system patch deployment reeve --type merge \
  -p "{\"spec\": {\"template\": {\"metadata\": {\"annotations\": {\"reeve.dev/build\": \"$operator\"}}}}}" >/dev/null
kubectl kustomize crds | kubectl wait --for condition=Established -f - >/dev/null
# Refreshes kubectl's cache, or the first `kubectl get reeve` would not know the category.
kubectl api-resources >/dev/null
# Grants that were added by hand are left as they are.
if kubectl get role reeve-grants >/dev/null 2>&1; then
  kubectl apply --server-side --force-conflicts -f manifests/namespace/operator-role.yaml >/dev/null
else
  reeve enable default | kubectl apply --server-side --force-conflicts -f - >/dev/null
fi
kubectl -n reeve-system rollout status deployment reeve --timeout 5m >/dev/null
# shellcheck disable=SC2016
echo '==> Ready. For kubectl and reeve: eval "$(make -s env)"'
