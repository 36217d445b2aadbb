# shellcheck shell=bash
# The native driver of ../cluster.sh: a one-node Kubernetes with no Docker and no image registry.
#
# It lives in its own network, PID, mount and cgroup namespaces (node.sh is their first process): it has
# no route out, leaves the host's kernel settings alone, and stays inside its caller's resource limits.
# The API server is relayed to 127.0.0.1; everything else is reached with `enter`.
PORT=${REEVE_CLUSTER_PORT:-17443}
NODE_IP=10.200.0.1
# On the node, the API server has the usual port, which is the one that the shipped NetworkPolicy allows.
NODE_PORT=6443
DEBIAN_PACKAGES=(containerd runc containernetworking-plugins iptables nftables iproute2 conntrack busybox-static
  socat buildah mmdebstrap openssl procps)

# shellcheck source=hack/cluster/native-config.sh
. "$ROOT/hack/cluster/native-config.sh"
# shellcheck source=hack/cluster/native-images.sh
. "$ROOT/hack/cluster/native-images.sh"
# shellcheck source=hack/cluster/native-network.sh
. "$ROOT/hack/cluster/native-network.sh"

has_version() { [[ $("$TOOLS/bin/kubelet" --version 2>/dev/null) = "Kubernetes v$KUBERNETES."* ]]; }

install_programs() {
  local package missing=()
  for package in "${DEBIAN_PACKAGES[@]}"; do
    [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} = 0 ] || install_from_debian "${missing[@]}"
  if ! has_version || [ ! -x "$TOOLS/bin/coredns" ]; then
    install_from_conda_forge "$TOOLS" kubernetes-{server,node,client}="$KUBERNETES" etcd coredns
  fi
}

wait_for() {
  for _ in $(seq 480); do "$@" >/dev/null 2>&1 && return; sleep 0.25; done
  fail "Gave up waiting for: $* (see $STATE/log)"
}

# The caller's own cgroup in each hierarchy; the cluster nests below it.
own_cgroups() {
  local controller path top
  while IFS=: read -r _ controller path; do
    top=/sys/fs/cgroup/${controller#name=}
    [ -n "$controller" ] || { [ ! -d "$top/unified" ] || top+=unified; }
    echo "${top%/}${path%/}/reeve-$PORT"
  done </proc/self/cgroup
}

# A recorded PID may have been reused since: it is ours only while its command line names our state.
own_pid() {
  local pid
  pid=$(cat "$STATE/$1.pid" 2>/dev/null) && grep -qaF "$STATE" "/proc/$pid/cmdline" 2>/dev/null && echo "$pid"
}

enter() {
  local launcher
  launcher=$(own_pid node) || return 1
  nsenter --all --wd=/ --target "$(pgrep -P "$launcher")" "$@"
}

up() {
  [[ $KUBERNETES =~ ^1\.[0-9]+$ ]] || fail "REEVE_KUBERNETES is '$KUBERNETES'; write it like 1.30."
  if [ -f "$STATE/ready" ] && own_pid node >/dev/null && own_pid relay >/dev/null; then
    [ -z "${REEVE_KUBERNETES:-}" ] || has_version || fail "The cluster runs another version of Kubernetes: run 'make down' first."
    return
  fi
  [ -d /sys/fs/cgroup/memory ] || fail "The native cluster needs cgroup v1. Install Docker to use kind instead."
  install_programs
  down
  new_state
  say "Starting Kubernetes in namespaces of its own; logs are in $STATE/log"
  mkdir "$STATE"/{pki,cni,cni-plugins,log}
  (write_credentials) 2>"$STATE/log/openssl.log"
  (write_node_config)
  own_cgroups >"$STATE/cgroups"
  setsid -f "$ROOT/hack/cluster/node.sh" launch "$STATE" $NODE_PORT $NODE_IP "$KUBERNETES" </dev/null >"$STATE/log/node.log" 2>&1
  setsid socat "TCP-LISTEN:$PORT,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=256" "UNIX:$STATE/api.sock" \
    </dev/null >"$STATE/log/relay.log" 2>&1 &
  echo $! >"$STATE/relay.pid"
  wait_for enter ctr version
  load_busybox
  wait_for kubectl get --raw /readyz
  start_network
  wait_for kubectl wait --for=condition=Ready node/node --timeout=1s
  wait_for kubectl get serviceaccount default
  touch "$STATE/ready"
}

down() {
  local name pid dir
  for name in node relay; do
    if pid=$(own_pid $name); then kill -KILL "$pid"; fi
  done
  [ ! -f "$STATE/cgroups" ] || while read -r dir; do
    [ ! -d "$dir" ] || wait_for find "$dir" -depth -type d -delete
  done <"$STATE/cgroups"
  rm -rf "$STATE"
}

restart_api_server() { enter kill -KILL "$(cat "$STATE/api-server.pid")"; }

pause_controllers() { enter kill -STOP "$(cat "$STATE/kube-controller-manager.pid")" "$(cat "$STATE/kube-scheduler.pid")"; }
