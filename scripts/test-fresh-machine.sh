#!/usr/bin/env bash
# Sets up a minimal Debian, on which an ordinary user can write only to a home folder. There it runs the README's two
# commands with only Python, and pip on the last commit with only Python, git and a compiler. It also builds the
# Apptainer image, so run scripts/package.sh first. This needs root and takes half an hour, so CI does not run it.
# Usage: test-fresh-machine.sh [readme] [pip] [apptainer]
source "$(dirname "$0")/common.sh"

install_packages bubblewrap debootstrap git
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root home=$work/home
debootstrap --variant=minbase --include=python3,python3-venv,tzdata bookworm "$root" >/dev/null
mkdir "$home"
git clone --quiet . "$home/clustersim"
chown -R nobody "$home"

# The network is the host's, with its names and certificates.
as_user() {
  bwrap --ro-bind "$root" / --proc /proc --dev /dev --perms 1777 --tmpfs /tmp --bind "$home" /home --chdir /home \
    --ro-bind /etc/resolv.conf /etc/resolv.conf --ro-bind /etc/hosts /etc/hosts --ro-bind /etc/ssl /etc/ssl \
    --clearenv --setenv HOME /home --setenv PATH /usr/bin:/bin --die-with-parent \
    env {SSL_CERT_FILE,PIP_CERT,CURL_CA_BUNDLE}=/etc/ssl/certs/ca-certificates.crt \
    setpriv --reuid=nobody --regid=nogroup --clear-groups bash -euc "$1"
}
touch "$root/etc/hosts"

[ $# -gt 0 ] || set -- readme pip apptainer
for check in "$@"; do
  echo "== $check"
  case $check in
  readme)
    as_user 'cd clustersim && scripts/demo.sh && scripts/test.sh'
    test "$(ls -A "$home")" = clustersim
    test -z "$(git -C "$home/clustersim" -c safe.directory='*' status --porcelain)"
    ;;
  pip)
    chroot "$root" sh -c 'apt-get update && apt-get install -y --no-install-recommends g++ git' >/dev/null
    as_user 'python3 -m venv venv && PATH=$PWD/venv/bin:$PATH
      pip install --quiet "clustersim[gym] @ git+file:///home/clustersim"
      clustersim/tests/package/use.sh && python clustersim/tests/package/episode.py'
    build/clustersim run theta theta-like --apps mix --out "$work/results" --quiet
    cmp {"$work","$home"}/results/jobs.csv
    ;;
  apptainer)
    conda_environment "$downloads/apptainer" apptainer
    export PATH=$downloads/apptainer/bin:$PATH APPTAINER_{CACHEDIR,CONFIGDIR}=$work/apptainer
    apptainer --quiet build --build-arg BOOTSTRAP=localimage --build-arg BASE="$root" "$work/image.sif" packaging/apptainer.def
    apptainer run --bind "$work" "$work/image.sif" run theta theta-like --apps mix --out "$work/image" --quiet
    build/clustersim run theta theta-like --apps mix --out "$work/results" --quiet
    cmp "$work"/{results,image}/jobs.csv
    ;;
  *) echo "error: unknown check '$check'; choose from readme, pip, apptainer" >&2 && exit 2 ;;
  esac
done
echo "The fresh machine passed."
