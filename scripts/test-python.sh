#!/usr/bin/env bash
# Installs the Python package of the last commit as a user would, and tests it: first alone in a fresh environment,
# then with every extra. Arguments go to that second pytest.
source "$(dirname "$0")/common.sh"

install_packages git python3-dev python3-venv $(<dependencies/debian.txt)
scripts/setup.sh # The tests compare with the program.

checkout=$PWD
alone=$checkout/build/python-alone extras=$checkout/build/python-extras
source_url=git+file://$checkout@$(git rev-parse HEAD)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OMP_NUM_THREADS=1

# For ccache to serve pip's build from this one, the compiler, the flags and the depth of folders must be the same. pip
# clones into a new folder of TMPDIR, which for a shallow checkout has to be the parent of ours.
clones=$(as_deep_as_checkout "$work" 1)
[ "$(as_deep_as_checkout "${work%/*}" 1)" != "${work%/*}" ] || clones=${work%/*}
mkdir -p "$clones"
configured() { sed -n "s/^$1:[A-Z]*=//p" build/CMakeCache.txt; }
same_build=(TMPDIR="$clones" ${CCACHE_BASEDIR:+CCACHE_BASEDIR="$clones"} CXX="$(configured CMAKE_CXX_COMPILER)"
  SKBUILD_BUILD_DIR=build SKBUILD_CMAKE_DEFINE="CLUSTERSIM_WERROR=$(configured CLUSTERSIM_WERROR)"
  CCACHE_STATSLOG="$work/ccache.log")
install() { env "${same_build[@]}" "$1/bin/python" -m pip install --quiet --root-user-action=ignore "${@:2}"; }
cd "$work"

echo "== Alone"
/usr/bin/python3 -m venv --clear "$alone"
install "$alone" "$source_url"
[ ! -f ccache.log ] || CCACHE_STATSLOG=ccache.log ccache --show-log-stats
"$alone/bin/python" -c '
import clustersim, importlib.util
assert importlib.util.find_spec("torch") is None
print(clustersim.simulate("theta", "theta-like", apps="mix", out="python"))'
"$checkout/build/clustersim" run theta theta-like --apps mix --out program --quiet
diff -r python program
install "$alone" pytest
"$alone/bin/python" -m pytest --quiet "$checkout/python/tests/core"

echo "== With the extras"
if [ ! -x "$extras/bin/pip" ]; then
  rm -rf "$extras"
  if command -v micromamba >/dev/null; then # PyPI's PyTorch brings gigabytes of CUDA.
    version=$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_python_version())')
    micromamba create --yes --quiet --prefix "$extras" --channel conda-forge "python=$version" pytorch-cpu pip
  else
    /usr/bin/python3 -m venv "$extras"
  fi
fi
"$extras/bin/python" -m pip uninstall --quiet --quiet --yes clustersim
# pip has kept the wheel, since the URL names a commit.
install "$extras" "clustersim[pandas,gym,learn,llm] @ $source_url" pytest stable-baselines3 matplotlib
"$extras/bin/python" -m pytest --quiet "$checkout/python/tests" "$@"
