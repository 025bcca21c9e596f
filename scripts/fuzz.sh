#!/usr/bin/env bash
# Fuzzes a reader under the address and undefined-behaviour sanitizers. Further seeds may be put into
# build-fuzz/TARGET_fuzzer-corpus. Usage: fuzz.sh trace|platform [SECONDS]
source "$(dirname "$0")/common.sh"

target=${1:?usage: fuzz.sh trace|platform [SECONDS]}_fuzzer
install_packages clang-19 libclang-rt-19-dev $(<dependencies/debian.txt)
sanitizers="-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
cmake -S . -B build-fuzz -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-19 \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only $sanitizers"
cmake --build build-fuzz --target "$target"
mkdir -p "build-fuzz/$target-corpus"
"build-fuzz/fuzz/$target" -max_total_time="${2:-300}" -max_len=4096 -timeout=20 -artifact_prefix=build-fuzz/ \
  -dict="fuzz/$target.dict" -print_final_stats=1 "build-fuzz/$target-corpus" tests/cases
