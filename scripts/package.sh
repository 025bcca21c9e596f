#!/usr/bin/env bash
# Sets everything up, and makes a Debian package and a tarball in build/packages. Arguments go to CMake.
source "$(dirname "$0")/common.sh"

install_packages dpkg-dev file patchelf
scripts/setup.sh "$@"
umask 022
rm -rf build/packages
cpack --config build/CPackConfig.cmake
rm -rf build/packages/_CPack_Packages
