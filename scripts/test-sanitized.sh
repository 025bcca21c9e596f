#!/usr/bin/env bash
# Runs the tests under the address and undefined-behaviour sanitizers, with libstdc++'s bounds checks. It builds
# everything again, so CI leaves it out. Arguments go to CTest.
source "$(dirname "$0")/common.sh"

install_packages catch2 librapidcheck-dev xz-utils zstd
scripts/setup.sh
sanitizers="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
cmake -S . -B build-sanitized -G Ninja --log-level=WARNING -DCLUSTERSIM_TESTS=ON -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS="-O1 -g1 $sanitizers"
cmake --build build-sanitized --parallel "$(nproc)"
ctest --test-dir build-sanitized --parallel "$(nproc)" --output-on-failure "$@"
