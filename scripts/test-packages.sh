#!/usr/bin/env bash
# Makes the packages, uses each as a user would, and compares their results with those of the build.
source "$(dirname "$0")/common.sh"

install_packages bubblewrap environment-modules git man-db $(<dependencies/debian.txt)
scripts/setup.sh -DCLUSTERSIM_DEPENDENCIES=system
scripts/package.sh

checkout=$PWD packages=$PWD/build/packages tests=$PWD/tests/package
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
trap 'echo "$0: line $LINENO failed: $BASH_COMMAND" >&2' ERR
holds() { grep -F -- "$1" >/dev/null; }
mkdir "$work"/{build,tarball,wheel,wheel-3.11,conda,wheels}
cd "$work"
(cd build && PATH=$checkout/build:$PATH "$tests/use.sh")

echo "== The tarball, on glibc 2.28 alone"
cp "$packages"/*.tar.gz clustersim.tar.gz
"$tests/old-linux.sh" bash -c 'cd tarball && /tests/use-tarball.sh ../clustersim.tar.gz'
prefix="$work/tarball/my tools"

echo "== The wheel, on glibc 2.28 with GCC 7's runtime and Python 3.14"
"$downloads/python-3.12/bin/pip" download --quiet --dest wheels --only-binary :all: --python-version 3.14 \
  --platform "manylinux_2_28_$(uname -m)" "$(echo "$packages"/*abi3*.whl)[gym]"
"$tests/old-linux.sh" --libstdc++ bash -c 'cd wheel && /tests/use-wheel.sh ../wheels'
in_wheel=$(echo wheel/venv/lib/python3.14/site-packages/clustersim)

echo "== The wheel for Python 3.11"
"$downloads/python-3.11/bin/pip" download --quiet --dest wheels "$(echo "$packages"/*cp311*.whl)[gym]"
(cd wheel-3.11 && PATH=$downloads/python-3.11/bin:$PATH "$tests/use-wheel.sh" ../wheels)

echo "== The conda package"
conda_environment "$downloads/rattler-build" rattler-build=0.63
RATTLER_CACHE_DIR=$downloads/cache/rattler "$downloads/rattler-build/bin/rattler-build" build --experimental --quiet \
  --recipe "$checkout/packaging/conda" --output-dir channel
conda_environment conda/env --channel "$work/channel" clustersim
(cd conda && PATH=$PWD/env/bin:$PATH "$tests/use.sh")

for package in tarball wheel wheel-3.11 conda; do
  for file in results/jobs.csv simgrid/jobs.csv; do cmp "build/$file" "$package/$file"; done
done

echo "== What the files need of the host"
for wheel in "$packages"/*.whl; do
  "$downloads/python-3.12/bin/auditwheel" show "$wheel" | tr '\n' ' ' | grep -Eo 'platform tag: +"manylinux_2_(17|2[0-8])_[^"]*"'
done
mapfile -t binaries < <(find "$prefix" "$in_wheel" -type f \( -name '*.so*' -o -path '*/bin/*' -o -name clustersim-simgrid \))
objdump -p "${binaries[@]}" >needs.txt
test "$( (grep -o 'GLIBC_2[0-9.]*' needs.txt && echo GLIBC_2.28) | sort -V | tail -n 1)" = GLIBC_2.28
# Of the host's mathematics, only what IEEE 754 makes exact may be used; see src/math.
exact='(ceil|fe[gs]etround|floor|fm(ax|in|od)|frexp|ilogb|ldexp|l?l?round|modf|nextafter|sqrt|trunc)[fl]?'
symbols() { nm --dynamic --just-symbols --without-symbol-versions "$@" | sort -u; }
symbols --defined-only "$downloads"/toolchain/*/sysroot/lib64/libm.so.6 >libm.txt
symbols --undefined-only "$in_wheel"/{_core*.so,bin/*,lib/libclustersim*,lib/*/clustersim-simgrid} >needed.txt
grep -Fxf libm.txt needed.txt | sed -E "/^$exact\$/d" | diff /dev/null -
awk '/R(UN)?PATH/ && $2 !~ /^(\$ORIGIN[^:]*:?)+$/' needs.txt | diff /dev/null -
ls "$prefix"/share/doc/clustersim/licences/simgrid-*/COPYING "$in_wheel"/share/doc/clustersim/licences/simgrid-*/COPYING >/dev/null

echo "== Plug-ins of other compilers"
"$tests/use-compilers.sh" "tarball/my tools/bin/clustersim" "$in_wheel/bin/clustersim"

echo "== The module file, the manual page and the examples"
mv "$prefix" tools
(
  unset MANPATH
  eval "$(/usr/lib/*/modulecmd.tcl bash load "$work"/tools/share/modulefiles/clustersim/*)"
  test "$(command -v clustersim)" = "$work/tools/bin/clustersim"
  LC_ALL=C man --warnings clustersim >manual.txt 2>warnings.txt
  diff /dev/null warnings.txt
  for command in run report 'fit caps'; do
    holds "clustersim $command [OPTIONS]" <manual.txt
    options=$(clustersim $command --help | grep -o '^  --[a-z-]*')
    for option in $options; do holds "$option" <manual.txt; done
  done
  cmake -S tools/share/doc/clustersim/examples -B examples -G Ninja >/dev/null
  cmake --build examples --target own_scheduler s4u_actor
  examples/s4u_actor tools/share/doc/clustersim/examples/s4u_actor.xml | holds '420 s: submitted-4'
)

echo "== FetchContent of the last commit, with the system's compiler on downloaded libraries"
user=$checkout/build/fetch-content
cmake -S "$tests/fetch_content" -B "$user" -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCLUSTERSIM_DEPENDENCIES=download \
  -DREPOSITORY="file://$checkout" -DCOMMIT="$(git -C "$checkout" rev-parse HEAD)" >/dev/null
cmake --build "$user" --target own_scheduler | tail -n 20
expected=$(examples/own_scheduler dragonfly-72 small)
"$user/own_scheduler" dragonfly-72 small | holds "$expected"
echo "The packages work, and agree with the build."
