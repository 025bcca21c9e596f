#!/usr/bin/env bash
# Sets everything up, and runs the tests. Arguments go to CMake.
source "$(dirname "$0")/common.sh"

find_cmake
scripts/setup.sh -DCLUSTERSIM_TESTS=ON "$@"
cmake --build build
ctest --test-dir build --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" --output-on-failure
