#!/usr/bin/env bash
# Builds a new plug-in with an old and a new GCC, and loads each into the tarball's and the wheel's program.
# Usage: use-compilers.sh TARBALL_PROGRAM WHEEL_PROGRAM. It writes to the current folder.
folder=$PWD
source "$(dirname "$0")/../../scripts/common.sh"
trap 'echo "$0: line $LINENO failed: $BASH_COMMAND" >&2' ERR
old_linux=$PWD/tests/package/old-linux.sh
cd "$folder"

"$2" new plugin mine >/dev/null
# Since GCC 13, this header needs a symbol that older runtimes lack.
sed -i '1i #include <iostream>' mine/plugin.cpp
for version in 10 16; do
  conda_environment "$downloads/gcc-$version" "gxx_impl_linux-64=$version" sysroot_linux-64=2.28
  cmake -S mine -B built-$version -G Ninja \
    -DCMAKE_CXX_COMPILER="$downloads/gcc-$version/bin/x86_64-conda-linux-gnu-g++" >/dev/null
  cmake --build built-$version
  ctest --test-dir built-$version -R start_times | grep -F '0 tests failed out of 1'
  # As on a node where the compiler's module is not loaded.
  "$downloads/toolchain/bin/patchelf" --remove-rpath built-$version/libmine.so
done

# Runs the program $1 with the plug-in of GCC $2, on a host that has the runtime of GCC 7.
run() { "$old_linux" --libstdc++ "${@:3}" "$1" run dragonfly-72 small --plugin built-$2/libmine.so --scheduler mine --out "$2"; }
run "$1" 10 >/dev/null
run "$1" 16 >/dev/null
cmp 10/jobs.csv 16/jobs.csv
run "$2" 10 >/dev/null
cmp 10/jobs.csv 16/jobs.csv
(run "$2" 16 2>&1 || true) | grep -F 'built with a later GCC'
mkdir module
cp "$downloads"/gcc-16/lib/lib{stdc++.so.6,gcc_s.so.1} module
run "$2" 16 env LD_LIBRARY_PATH=/home/module >/dev/null
cmp 10/jobs.csv 16/jobs.csv
