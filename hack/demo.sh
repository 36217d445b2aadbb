#!/usr/bin/env bash
# Runs examples/word-count.yaml on the local cluster and shows its result.
set -euo pipefail
cd "$(dirname "$0")/.."

show() { printf '\n$ %s\n' "$*"; "$@"; }

kubectl delete --ignore-not-found --cascade=foreground workflow word-count >/dev/null
show kubectl apply -f examples/word-count.yaml
show kubectl wait --for=condition=Finished --timeout=5m workflow/word-count
show kubectl get workflow word-count
show kubectl get tasks -l reeve.dev/workflow=word-count
show kubectl get workflow word-count -o 'jsonpath={.status.output}'
echo
kubectl wait --for=condition=Ready --timeout=0 workflow/word-count >/dev/null
