#!/usr/bin/env bash
# The node of the native cluster, started by native.sh: node.sh launch STATE PORT NODE_IP VERSION
set -euo pipefail
STATE=$2 PORT=$3 NODE_IP=$4 VERSION=$5
export KUBECONFIG=$STATE/pki/admin.conf

start() {
  "$@" >"log/$1.log" 2>&1 &
  echo $! >"$1.pid"
}

# Only the API server is started again when it ends, so that tests can restart it.
keep_running() {
  while :; do
    "$@" >>"log/$1.log" 2>&1 &
    echo $! >api-server.pid
    wait $! || sleep 0.5
  done
}

# Joins the cluster's cgroups, then becomes the parent of the new namespaces.
launch() {
  while read -r dir; do
    mkdir -p "$dir"
    for file in cpuset.cpus cpuset.mems; do
      [ ! -f "$dir/$file" ] || cat "$dir/../$file" >"$dir/$file"
    done
    echo $$ >"$dir/cgroup.procs"
  done <"$STATE/cgroups"
  echo $$ >"$STATE/node.pid"
  exec unshare --net --mount --pid --cgroup --uts --ipc --mount-proc --kill-child "$0" node "$STATE" "$PORT" "$NODE_IP" "$VERSION"
}

# Runs as PID 1 of the new namespaces.
node() {
  cd "$STATE"
  mount --make-rshared /
  hostname node
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  while IFS=: read -r _ controller _; do
    local dir=/sys/fs/cgroup/${controller#name=}
    case $controller in
      "") ;;
      name=*) mkdir "$dir"; mount -t cgroup -o "none,$controller" cgroup "$dir" ;;
      *) mkdir "$dir"; mount -t cgroup -o "$controller" cgroup "$dir" ;;
    esac
  done </proc/self/cgroup
  # The kubelet insists on writing these host-wide settings: give it private stand-ins.
  for setting in vm/{overcommit_memory,panic_on_oom} kernel/{panic,panic_on_oops} \
    kernel/keys/root_max{keys,bytes}; do
    cat "/proc/sys/$setting" >"sysctl-${setting##*/}"
    mount --bind "sysctl-${setting##*/}" "/proc/sys/$setting"
  done
  # containerd syncs its records many times for each pod; the images stay on disk.
  mkdir -p containerd/io.containerd.{metadata.v1.bolt,grpc.v1.cri}
  for dir in /run /var/log /var/lib containerd/io.containerd.*; do mount -t tmpfs tmpfs "$dir"; done
  # In memory, stored files would count against the file service's memory limit.
  mkdir -m 777 files /var/lib/reeve-files
  mount --bind files /var/lib/reeve-files

  ip link set lo up
  ip link add node0 type bridge
  ip address add "$NODE_IP/24" dev node0
  ip link set node0 up
  ip route add 10.96.0.0/16 dev node0
  sysctl -qw net.ipv4.ip_forward=1

  # etcd before 3.4.31 cannot report progress on request; without the interval, quiet watches time out.
  # Its data is in memory, since this cluster is thrown away and a slow disk would be all that is measured.
  start etcd --data-dir /var/lib/etcd --listen-client-urls http://127.0.0.1:2379 \
    --advertise-client-urls http://127.0.0.1:2379 --experimental-watch-progress-notify-interval 1s
  start containerd --config containerd.toml
  # SizeBasedListCostEstimate needs etcd 3.4.31.
  local api_options=() proxy_options=()
  [ "${VERSION#1.}" -lt 34 ] || api_options=(--feature-gates SizeBasedListCostEstimate=false)
  [ "${VERSION#1.}" -gt 30 ] || proxy_options=(--feature-gates NFTablesProxyMode=true)
  keep_running kube-apiserver --etcd-servers http://127.0.0.1:2379 --secure-port "$PORT" \
    --advertise-address "$NODE_IP" --service-cluster-ip-range 10.96.0.0/16 \
    --tls-cert-file pki/server.crt --tls-private-key-file pki/server.key \
    --token-auth-file pki/tokens.csv --authorization-mode Node,RBAC \
    --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file pki/sa.key --service-account-signing-key-file pki/sa.key \
    --enable-admission-plugins OwnerReferencesPermissionEnforcement \
    --kubelet-preferred-address-types InternalIP \
    --kubelet-client-certificate pki/server.crt --kubelet-client-key pki/server.key "${api_options[@]}" &
  start socat UNIX-LISTEN:api.sock,fork,backlog=256 "TCP:127.0.0.1:$PORT,nodelay"
  until kubectl get --raw /readyz >/dev/null 2>&1; do sleep 0.25; done
  start kube-controller-manager --kubeconfig pki/manager.conf --leader-elect=false --secure-port 0 \
    --use-service-account-credentials --service-account-private-key-file pki/sa.key \
    --root-ca-file pki/ca.crt --flex-volume-plugin-dir volume-plugins
  start coredns -conf Corefile
  start kube-scheduler --kubeconfig pki/admin.conf --leader-elect=false --secure-port 0
  start kubelet --kubeconfig pki/node.conf --config kubelet.yaml --root-dir "$STATE/kubelet" \
    --cert-dir pki/kubelet --node-ip "$NODE_IP"
  start kube-proxy --kubeconfig pki/admin.conf --proxy-mode nftables --cluster-cidr 10.244.0.0/16 \
    --conntrack-max-per-core 0 --oom-score-adj 0 "${proxy_options[@]}"
  while :; do wait; sleep 1; done
}

"$1"
