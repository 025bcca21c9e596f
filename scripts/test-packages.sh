#!/usr/bin/env bash
# Makes the packages, and uses each as a user would, and then a build from a fresh clone. Installs the Debian package
# for a moment, with sudo unless you are root.
source "$(dirname "$0")/common.sh"

status=$(dpkg-query -W -f='${db:Status-Status}' clustersim 2>/dev/null || true)
if [ "${status:-not-installed}" != not-installed ]; then
  echo "A clustersim package is installed. This test would replace and remove it, so remove it yourself first." >&2
  exit 1
fi
install_packages git man-db
scripts/package.sh

checkout=$PWD
as_root=() as_user=()
if [ "$(id -u)" = 0 ]; then
  as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
else
  as_root=(sudo)
fi
apt() { "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -y -qq -o DPkg::Lock::Timeout=300 "$@" >/dev/null; }

work=$(mktemp -d) clones=$(mktemp -d) installed=false
trap '! $installed || apt purge clustersim; rm -rf "$work" "$clones"' EXIT
cp build/packages/*.{deb,tar.gz} tests/package/{use,use-tarball}.sh "$work"
mkdir "$work"/{deb,tarball,clone}
chmod -R a+rX "$work"
[ ${#as_user[@]} = 0 ] || chown nobody "$work/tarball"

echo "== The Debian package"
installed=true
# Container images often tell dpkg to leave manuals out.
apt install --no-install-recommends -o 'DPkg::Options::=--path-include=/usr/share/*' "$work"/*.deb
(cd "$work/deb" && PATH=/usr/bin:/bin ../use.sh /usr)
apt purge clustersim
installed=false
test ! -e /usr/bin/clustersim

echo "== The tarball"
(cd "$work/tarball" && "${as_user[@]}" env -i HOME="$PWD" PATH=/usr/bin:/bin ../use-tarball.sh "$work"/*.tar.gz)

echo "== A fresh clone of the last commit"
clone=$(as_deep_as_checkout "$clones")
git clone --quiet "file://$checkout" "$clone"
export CCACHE_STATSLOG=$work/ccache.log
"$clone/scripts/setup.sh" "-D$(grep ^CLUSTERSIM_WERROR: build/CMakeCache.txt)" | tail -n 5
ccache --show-log-stats
cd "$work/clone"
"$clone/build/clustersim" run theta theta-like --apps mix --out results --quiet
"$clone/build/clustersim" report results --out r.html
grep -qF '</html>' r.html

cmp ../deb/results/jobs.csv ../tarball/results/jobs.csv
cmp ../deb/results/jobs.csv results/jobs.csv
echo "The Debian package, the tarball and the clone work, and agree."
