#!/usr/bin/env bash
# Runs examples/demo.yaml on the local cluster and shows its result.
set -euo pipefail
cd "$(dirname "$0")/.."

kubectl delete --ignore-not-found --cascade=foreground workflow demo >/dev/null
printf '\n$ reeve run examples/demo.yaml\n'
reeve run examples/demo.yaml
# shellcheck disable=SC2016
printf '\n%s\n' 'To see this run in your browser: eval "$(make -s env)" && reeve ui'
