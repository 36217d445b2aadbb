#!/usr/bin/env bash
# Builds the images, deploys the operator and its services to the local cluster, and enables namespace `default`.
set -euo pipefail
cd "$(dirname "$0")/.."

echo "==> Building the images of the operator and the Python worker (two minutes the first time)"
hack/cluster.sh build reeve-python:0.1.0 worker-images/python >/dev/null &
worker_build=$!
operator=$(hack/cluster.sh build reeve-operator:0.1.0 .)
wait $worker_build

echo "==> Deploying the operator, the file service and the receiver"
deployed=$(kubectl -n reeve-system get deployments -o name)
kubectl apply --server-side --force-conflicts -k manifests >/dev/null
# Without a provisioner, the claim gets a folder of the node. A volume that an earlier claim held cannot be bound again.
if [ -z "$(kubectl get storageclass -o name)$(kubectl -n reeve-system get pvc reeve-files -o name --ignore-not-found)" ]; then
  kubectl delete --ignore-not-found -f hack/cluster/files-volume.yaml >/dev/null
  hack/cluster.sh enter mkdir -p -m 777 /var/lib/reeve-files
  kubectl create -f hack/cluster/files-volume.yaml >/dev/null
fi
kubectl apply --server-side --force-conflicts -k manifests/files >/dev/null
kubectl apply --server-side --force-conflicts -k manifests/hooks >/dev/null
# The tag stays the same, so the image's id is what makes a code change roll out. A new Deployment needs no second rollout.
for deployment in $deployed; do
  kubectl -n reeve-system patch "$deployment" --type merge \
    -p "{\"spec\": {\"template\": {\"metadata\": {\"annotations\": {\"reeve.dev/build\": \"$operator\"}}}}}" >/dev/null
done
kubectl kustomize crds | kubectl wait --for condition=Established -f - >/dev/null
# Refreshes kubectl's cache, or the first `kubectl get reeve` would not know the category.
kubectl api-resources >/dev/null
# Grants that were added by hand are left as they are.
reeve enable default --add --files --hooks | kubectl apply --server-side --force-conflicts -f - >/dev/null
kubectl -n reeve-system rollout status deployment reeve --timeout 5m >/dev/null
kubectl -n reeve-system rollout status deployment reeve-files --timeout 2m >/dev/null
kubectl -n reeve-system rollout status deployment reeve-hooks --timeout 2m >/dev/null
# shellcheck disable=SC2016
echo '==> Ready. For kubectl and reeve: eval "$(make -s env)"'
