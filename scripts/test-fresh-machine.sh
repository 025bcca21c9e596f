#!/usr/bin/env bash
# Sets up a minimal Debian, on which an ordinary user can write only to a home folder. There it runs the README's two
# commands with only Python, and pip on the last commit with only Python, git and a compiler. It also builds the
# Apptainer image, and compares all with the build, so run scripts/test-packages.sh first. This needs root and takes
# half an hour, so CI does not run it.
# Usage: test-fresh-machine.sh [readme] [pip] [apptainer]
source "$(dirname "$0")/common.sh"

install_packages bubblewrap debootstrap git
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
build/clustersim run theta theta-like --apps mix --out "$work/results" --quiet
root=$work/root home=$work/home
debootstrap --variant=minbase --include=python3,python3-venv,tzdata bookworm "$root" >/dev/null
mkdir "$home"
git clone --quiet . "$home/clustersim"
chown -R nobody "$home"

unprivileged=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
# The network is the host's, with its names and certificates.
as_user() {
  bwrap --ro-bind "$root" / --proc /proc --dev /dev --perms 1777 --tmpfs /tmp --bind "$home" /home --chdir /home \
    --ro-bind /etc/resolv.conf /etc/resolv.conf --ro-bind /etc/hosts /etc/hosts --ro-bind /etc/ssl /etc/ssl \
    --clearenv --setenv HOME /home --setenv PATH /usr/bin:/bin --die-with-parent \
    env {SSL_CERT_FILE,PIP_CERT,CURL_CA_BUNDLE}=/etc/ssl/certs/ca-certificates.crt \
    "${unprivileged[@]}" bash -euc "$1"
}
touch "$root/etc/hosts"

[ $# -gt 0 ] || set -- readme pip apptainer
for check in "$@"; do
  echo "== $check"
  case $check in
  readme)
    as_user 'cd clustersim && scripts/demo.sh && scripts/test.sh'
    cmp {"$work","$home/clustersim"}/results/jobs.csv
    test "$(ls -A "$home")" = clustersim
    git --git-dir "$home/clustersim/.git" --work-tree "$home/clustersim" status --porcelain | diff /dev/null -
    ;;
  pip)
    chroot "$root" sh -c 'apt-get update && apt-get install -y --no-install-recommends g++ git' >/dev/null
    as_user 'python3 -m venv venv && PATH=$PWD/venv/bin:$PATH
      pip install --quiet git+file:///home/clustersim gymnasium
      clustersim/tests/package/use.sh && python clustersim/tests/package/episode.py'
    cmp {"$work","$home"}/results/jobs.csv
    ;;
  apptainer)
    # A user builds it from this root in place of a public image. Unpacked, it runs without FUSE.
    conda_environment "$work/apptainer" apptainer
    mkdir -p "$work/image/build"
    cp -r build/packages "$work/image/build"
    cp packaging/apptainer.def "$work/image"
    cp -a "$root" "$work/image/base"
    rm -rf "$work"/image/base/dev/*
    chown -hR nobody:nogroup "$work/image"
    (cd "$work/image" && "${unprivileged[@]}" env -i HOME="$PWD" PATH="$work/apptainer/bin:/usr/bin:/bin" sh -ec '
      apptainer --quiet build --build-arg BOOTSTRAP=localimage --build-arg BASE=base image.sif apptainer.def
      apptainer --quiet run --unsquash image.sif run theta theta-like --apps mix --out results --quiet')
    cmp {"$work","$work/image"}/results/jobs.csv
    ;;
  *) echo "error: unknown check '$check'; choose from readme, pip, apptainer" >&2 && exit 2 ;;
  esac
done
echo "The fresh machine passed."
