# shellcheck shell=bash
# Images for the native cluster, which has no registry: built with buildah and imported into containerd.
BASE_IMAGE=localhost/reeve-base:1

buildah() { command buildah --root "$CLUSTER_HOME/images" --runroot "$CLUSTER_HOME/images-run" "$@"; }

load() { # BUILT_IMAGE NAME_ON_THE_NODE
  buildah push -q --disable-compression "$1" "oci-archive:$STATE/image-$$.tar:$2"
  enter ctr -n k8s.io images import "$STATE/image-$$.tar" >/dev/null
  rm "$STATE/image-$$.tar"
}

from_scratch() { # NAME FOLDER_OR_TAR [BUILDAH_CONFIG_OPTION…]
  local container
  container=$(buildah from scratch)
  buildah add -q "$container" "$2" / >/dev/null
  buildah config --env PATH=/usr/local/bin:/usr/bin:/bin "${@:3}" "$container" 2>/dev/null
  buildah commit -q --rm "$container" "$1" >/dev/null
}

# Debian's static busybox stands in for busybox:stable and for the pause image.
load_busybox() {
  local rootfs=$STATE/busybox applet
  if ! buildah inspect localhost/pause:1 >/dev/null 2>&1; then
    mkdir -p "$rootfs/bin"
    cp /bin/busybox "$rootfs/bin/"
    for applet in $(/bin/busybox --list | grep -vx busybox); do ln -s busybox "$rootfs/bin/$applet"; done
    chmod -R a+rX "$rootfs"
    from_scratch localhost/busybox:stable "$rootfs" --cmd sh
    from_scratch localhost/pause:1 "$rootfs" --entrypoint '["sh", "-c", "trap exit TERM; sleep 2147483647 & wait"]'
  fi
  load localhost/busybox:stable docker.io/library/busybox:stable
  load localhost/pause:1 localhost/pause:1
}

# A Debian with Python stands in for the Dockerfiles' default base image. Its curl serves the tests.
build_base() {
  local sources=()
  [ ! -f /etc/apt/sources.list.d/debian.sources ] || sources=(/etc/apt/sources.list.d/debian.sources)
  say "Making a base image from Debian's packages (once, about a minute)"
  # shellcheck disable=SC1091
  mmdebstrap --quiet --variant=essential --include=python3,python3-venv,ca-certificates,libstdc++6,curl \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    "$(. /etc/os-release && echo "$VERSION_CODENAME")" "$STATE/base.tar" "${sources[@]}"
  from_scratch $BASE_IMAGE "$STATE/base.tar"
  rm "$STATE/base.tar"
}

build() {
  local id trust=/etc/ssl/certs/ca-certificates.crt
  # Two images may be built at once, and only one build must make their base.
  (flock 9 && { buildah inspect $BASE_IMAGE >/dev/null 2>&1 || build_base; }) 9>"$STATE/base.lock"
  id=$(buildah bud -q --layers --isolation chroot --build-arg BASE=$BASE_IMAGE -v $trust:$trust:ro -t "$1" "$2" | tail -n 1)
  if [ "$id" != "$(cat "$STATE/loaded-$1" 2>/dev/null)" ]; then
    load "$id" "docker.io/library/$1"
    echo "$id" >"$STATE/loaded-$1"
  fi
  echo "$id"
}
