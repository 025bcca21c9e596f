#!/usr/bin/env bash
# Runs tests under the address and undefined-behaviour sanitizers, with libstdc++'s bounds checks. The arguments are
# folders of tests/. Without any it runs all tests, which takes long.
source "$(dirname "$0")/common.sh"

install_packages $(<dependencies/debian.txt)
cmake --preset sanitizers --log-level=WARNING
if [ $# = 0 ]; then
  cmake --build --preset sanitizers
else
  cmake --build --preset sanitizers --target "${@/%/_tests}"
fi
ctest --preset sanitizers --parallel "$(nproc)" ${1:+-R "^($(IFS='|'; echo "$*"))$"}
