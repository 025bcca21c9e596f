#!/usr/bin/env bash
# Builds build/clustersim, on the system's libraries or else on downloaded ones. Arguments go to CMake.
source "$(dirname "$0")/common.sh"

find_cmake
! command -v ccache >/dev/null || echo "ccache keeps compiled files in $(ccache --get-config cache_dir)" >&2
generator=()
[ -f build/CMakeCache.txt ] || ! command -v ninja >/dev/null || generator=(-G Ninja)
cmake -S . -B build "${generator[@]}" --log-level=NOTICE "$@"
cmake --build build --target clustersim_manual # It needs the program.
