#!/usr/bin/env bash
# Runs a command as an ordinary user on a Linux that has only glibc 2.28, time zones, and a shell with a few tools and
# Python. The current folder is /home there. With --libstdc++ it has that of GCC 7 too, the oldest that manylinux allows.
# Usage: old-linux.sh [--libstdc++] COMMAND...
folder=$PWD
source "$(dirname "$0")/../../scripts/common.sh"

tools=$downloads/old-linux
conda_environment "$tools" bash coreutils diffutils grep gzip tar python=3.14 pip
runtime=()
if [ "$1" = --libstdc++ ]; then
  conda_environment "$downloads/old-libgcc" --no-deps 'libgcc-ng<8'
  runtime=(--ro-bind "$downloads"/old-runtime/lib/libstdc++.so.6 /usr/lib64/libstdc++.so.6
    --ro-bind "$downloads"/old-libgcc/lib/libgcc_s.so.1 /usr/lib64/libgcc_s.so.1)
  shift
fi
# The toolchain's sysroot is the glibc of RHEL 8.
exec bwrap --unshare-all --uid 1000 --gid 1000 --die-with-parent --proc /proc --dev /dev --tmpfs /tmp \
  --ro-bind "$downloads"/toolchain/*/sysroot/lib64 /lib64 --ro-bind /usr/share/zoneinfo /usr/share/zoneinfo \
  "${runtime[@]}" --ro-bind "$tools" "$tools" --symlink "$tools/bin" /bin --symlink "$tools/bin" /usr/bin \
  --ro-bind tests/package /tests --bind "$folder" /home --chdir /home \
  --clearenv --setenv HOME /home --setenv PATH "$tools/bin" "$@"
