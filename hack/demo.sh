#!/usr/bin/env bash
# Runs examples/demo.yaml on the local cluster and shows its result.
set -euo pipefail
cd "$(dirname "$0")/.."

show() { printf '\n$ %s\n' "$*"; "$@"; }

kubectl delete --ignore-not-found --cascade=foreground workflow demo >/dev/null
show kubectl apply -f examples/demo.yaml
show kubectl wait --for=condition=Finished --timeout=5m workflow/demo
show kubectl get workflow demo
show kubectl get tasks -l reeve.dev/workflow=demo
show kubectl get workflow demo -o 'jsonpath={.status.output}'
echo
kubectl wait --for=condition=Ready --timeout=0 workflow/demo >/dev/null
