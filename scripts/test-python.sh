#!/usr/bin/env bash
# Installs the Python package of the last commit as a user would, and tests it: first alone in a fresh environment,
# then with every extra. Arguments go to that second pytest.
source "$(dirname "$0")/common.sh"

install_packages git python3-dev python3-venv
scripts/setup.sh # The tests compare with the program.

checkout=$PWD
alone=$checkout/build/python-alone extras=$checkout/build/python-extras
source_url=git+file://$checkout@$(git rev-parse HEAD)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OMP_NUM_THREADS=1

# pip clones into a new folder of TMPDIR. It keeps the wheel of a named commit, so the second environment needs no build.
clones=$(as_deep_as_checkout "$work" 1)
[ "$(as_deep_as_checkout "${work%/*}" 1)" != "${work%/*}" ] || clones=${work%/*}
mkdir -p "$clones"
install() {
  TMPDIR=$clones CCACHE_BASEDIR=${CCACHE_BASEDIR:+$clones} CCACHE_STATSLOG=$work/ccache.log SKBUILD_BUILD_DIR=build \
    SKBUILD_CMAKE_DEFINE="CLUSTERSIM_WERROR=$(sed -n 's/^CLUSTERSIM_WERROR:BOOL=//p' "$checkout/build/CMakeCache.txt")" \
    "$1/bin/python" -m pip install --quiet "${@:2}"
}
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
  if command -v micromamba >/dev/null; then # PyPI's PyTorch brings gigabytes of CUDA.
    version=$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_python_version())')
    micromamba create --yes --quiet --prefix "$extras" --channel conda-forge "python=$version" pytorch-cpu pip
  else
    /usr/bin/python3 -m venv "$extras"
  fi
fi
"$extras/bin/python" -m pip uninstall --quiet --quiet --yes clustersim
install "$extras" "clustersim[pandas,gym,learn,llm] @ $source_url" pytest stable-baselines3
"$extras/bin/python" -m pytest --quiet "$checkout/python/tests" "$@"
