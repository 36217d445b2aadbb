#!/usr/bin/env bash
# Runs examples/agents/ticket.yaml on the local cluster, against a real small model.
set -euo pipefail
cd "$(dirname "$0")/.."

show() { printf '\n$ %s\n' "$*"; "$@"; }
here() { kubectl --namespace examples "$@"; }

echo "==> Building the model's image (the first time, it downloads Ollama and 700 MB of weights)"
hack/cluster.sh build reeve-example-model:1 examples/model >/dev/null
echo "==> Starting the model, the mailbox and the ledger in namespace examples"
reeve enable examples --network services --secret ledger --claim documents \
  --role mailbox-reader --role mailbox-scaler | kubectl apply --server-side --force-conflicts -f - >/dev/null
here apply -k examples/services >/dev/null
here apply -f examples/model/model.yaml >/dev/null
here wait --for=condition=Available --timeout=5m deployment --all >/dev/null
# An earlier run's key would keep this one from sending.
here delete --cascade=foreground --ignore-not-found workflow ticket >/dev/null
here delete idempotencyrecords --all >/dev/null

show kubectl -n examples apply -f examples/agents/ticket.yaml
until phase=$(here get workflow ticket -o 'jsonpath={.status.phase}') && [[ $phase =~ Waiting|Failed ]]; do sleep 1; done
# In a terminal this shows the draft and asks you; elsewhere it approves.
[ "$phase" = Failed ] || show reeve approve -n examples ticket --as you --as-group reviewers
show kubectl -n examples wait --for=condition=Finished --timeout=5m workflow/ticket
show kubectl -n examples get tasks -l reeve.dev/workflow=ticket \
  -o custom-columns=TASK:.metadata.name,PHASE:.status.phase,TOKENS:.status.usage.tokens,MESSAGE:.status.message
show kubectl -n examples get workflow ticket -o 'jsonpath={.status.usage}{"\n"}'
show kubectl get --raw /api/v1/namespaces/examples/services/mailbox:8080/proxy/mails
echo
here wait --for=condition=Ready --timeout=0 workflow/ticket >/dev/null
