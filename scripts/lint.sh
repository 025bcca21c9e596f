#!/usr/bin/env bash
# Checks the format and lints all code. With .cpp files as arguments, clang-tidy reads only those, each by itself, which
# also shows that it compiles outside its batch.
source "$(dirname "$0")/common.sh"

install_packages git clang-format-22 clang-tidy-22 python3-dev python3-venv $(<dependencies/debian.txt)
tools=build/lint
[ -x $tools/bin/pip ] || /usr/bin/python3 -m venv $tools
$tools/bin/pip install --quiet 'ruff==0.8.*' 'mypy==1.13.*' 'numpy==2.2.*' 'gymnasium==1.*' 'nanobind==3.1.*' \
  'mkdocs==1.6.*'

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }
files '*.cpp' '*.hpp' | xargs -0 clang-format-22 --dry-run --Werror
$tools/bin/ruff format --check .
$tools/bin/ruff check .
files '*.py' '*.pyi' ':!tests' ':!python/tests' | xargs -0 $tools/bin/mypy --strict

tidy() {
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy-22 -p $tools/files --quiet --extra-arg=-Wno-error \
    --extra-arg=-Wno-ignored-optimization-argument --extra-arg=-fno-caret-diagnostics
}
# This folder is configured only for its compile commands.
rm -rf $tools/files
cmake -S . -B $tools/files -G Ninja --log-level=WARNING -DCLUSTERSIM_BATCHES="$([ $# = 0 ] && echo ON || echo OFF)" \
  -DCLUSTERSIM_TESTS=ON -DCLUSTERSIM_PYTHON=ON -DPython_EXECUTABLE="$PWD/$tools/bin/python"
if [ $# = 0 ]; then
  # The standard headers take longer than most files, so a folder is read as the one batch that it is compiled in.
  mapfile -t batches < <(find $tools/files -path '*/Unity/*.cxx' | sort)
  sed -n "s|^#include \"$PWD/\(.*\)\"|\1|p" "${batches[@]}" >$tools/batched
  mapfile -t others < <(files '*.cpp' | tr '\0' '\n' | grep -vxFf $tools/batched)
  set -- "${batches[@]}" "${others[@]}"
fi
printf '%s\n' "$@" | tidy
echo "Format and lint are clean."
