#!/usr/bin/env bash
# The local cluster: kind where a Docker engine answers, otherwise a native one (Linux, root).
#
#   cluster.sh up | down             start it unless it runs | remove it
#   cluster.sh tools                 install what the tests check Reeve with: Prometheus, Helm, kustomize, Lua, SeaweedFS
#   cluster.sh browser               install Debian's Chromium for the tests of the web UI, unless there is one
#   cluster.sh env                   print the exports for kubectl and reeve
#   cluster.sh build NAME FOLDER     build FOLDER/Dockerfile, load it as NAME and print its id
#   cluster.sh enter COMMAND…        run a command on the node
#   cluster.sh network [MODE]        print or switch how NetworkPolicy is enforced: after, before, cilium or off
#   cluster.sh restart-api-server    kill the API server, which then starts again
#   cluster.sh pause-controllers     freeze the controller manager and the scheduler, until `down`
#
# REEVE_CLUSTER=kind|native overrides the choice. REEVE_CLUSTER_HOME holds the programs and the state.
# REEVE_KUBERNETES=1.30 makes a new native cluster run that version.
set -euo pipefail

ROOT=$(cd "$(dirname "$0")/.." && pwd)
CLUSTER_HOME=${REEVE_CLUSTER_HOME:-/var/tmp/reeve-$(id -u)}
STATE=$CLUSTER_HOME/cluster
TOOLS=$CLUSTER_HOME/tools
CHECKS=$CLUSTER_HOME/test-tools
KUBERNETES=${REEVE_KUBERNETES:-1.34}
export PATH=$TOOLS/bin:$PATH:/usr/sbin:/sbin KUBECONFIG=$STATE/kubeconfig

say() { echo "==> $*" >&2; }
fail() { printf '%s\n' "$@" >&2; exit 1; }

install_from_conda_forge() { # FOLDER SPEC…
  say "Installing from conda-forge into $1: ${*:2}"
  "$ROOT/.venv/bin/python" "$ROOT/hack/cluster/conda_install.py" "$CLUSTER_HOME" "$@"
}

# The cluster and the tests' tools are set up side by side, and apt runs only once at a time.
update_apt() { flock /etc/apt apt-get update -qq 2>&1 | grep -v '^W: ' || true; }

install_from_debian() { # PACKAGE…
  say "Installing from Debian: $*"
  update_apt
  DEBIAN_FRONTEND=noninteractive flock /etc/apt apt-get install -yqq --no-install-recommends "$@" >/dev/null
}

# conda-forge's has no promtool. Unpacking needs no root, and starts no service.
unpack_prometheus() {
  command -v apt-get >/dev/null || fail "The tests need Prometheus and promtool on your PATH: install them."
  say "Unpacking the system's Prometheus into $CHECKS"
  mkdir -p "$CHECKS/prometheus" && cd "$CHECKS/prometheus"
  [ "$(id -u)" != 0 ] || update_apt
  apt-get download -qq prometheus
  apt-get download -qq promtool 2>/dev/null || true # a package of its own only since Debian 13
  for package in *.deb; do dpkg -x "$package" .; done
  ln -sf "$PWD"/usr/bin/{prometheus,promtool} "$CHECKS/bin/"
}

choose_driver() {
  if [ -f "$STATE/driver" ]; then
    cat "$STATE/driver"
  elif [ -n "${REEVE_CLUSTER:-}" ]; then
    echo "$REEVE_CLUSTER"
  elif docker info >/dev/null 2>&1; then
    echo kind
  elif [ "$(uname)" = Linux ] && [ "$(id -u)" = 0 ] && [ -d /sys/fs/cgroup/memory ] && command -v apt-get >/dev/null; then
    echo native
  else
    fail "No local cluster can run here. Install Docker (https://docs.docker.com/get-docker/) and start it," \
      "so that 'docker info' works for your user; kind and kubectl are then installed for you." \
      "Without Docker it takes Debian, root and cgroup v1. 'make unit' needs no cluster."
  fi
}

# Programs in it are run, so nobody else may have prepared it.
claim_home() {
  mkdir -p "$CLUSTER_HOME"
  [ -O "$CLUSTER_HOME" ] || fail "$CLUSTER_HOME belongs to another user: set REEVE_CLUSTER_HOME to a folder of your own."
}

case ${1:-} in
  env)
    # The tools folder also holds libraries' programs; the project's own come first.
    # shellcheck disable=SC2016
    printf 'export KUBECONFIG=%q PATH=%q:%q:%q:"$PATH"\n' "$KUBECONFIG" "$ROOT/.venv/bin" "$TOOLS/bin" "$CHECKS/bin"
    exit ;;
  tools)
    claim_home
    [ -x "$CHECKS/bin/lua" ] || install_from_conda_forge "$CHECKS" kubernetes-helm kustomize lua
    [ -x "$CHECKS/bin/weed" ] || {
      install_from_conda_forge "$CHECKS/seaweedfs" seaweedfs=4.18
      ln -sf "$CHECKS/seaweedfs/bin/weed" "$CHECKS/bin/"
    }
    PATH=$CHECKS/bin:$PATH command -v promtool >/dev/null || unpack_prometheus
    exit ;;
  browser)
    command -v chromium >/dev/null && exit
    { [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; } || fail "The tests need Chromium on your PATH, as chromium: install it."
    install_from_debian chromium fonts-dejavu-core
    exit ;;
  up) claim_home ;;
  down) [ -d "$STATE" ] || exit 0 ;;
  build | enter | network | restart-api-server | pause-controllers) [ -d "$STATE" ] || fail "There is no local cluster: run 'make up'." ;;
  *) sed -n '2,15s/^# \{0,1\}//p' "$0" >&2; exit 2 ;;
esac

DRIVER=$(choose_driver)
case $DRIVER in
  kind) . "$ROOT/hack/cluster/kind.sh" ;;
  native) . "$ROOT/hack/cluster/native.sh" ;;
  *) fail "REEVE_CLUSTER is '$DRIVER'; it must be kind or native." ;;
esac

new_state() {
  mkdir -p "$STATE"
  chmod 700 "$STATE"
  echo "$DRIVER" >"$STATE/driver"
}

"${1//-/_}" "${@:2}"
