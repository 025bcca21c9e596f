#!/usr/bin/env bash
# Puts what a build needs into a folder, without root and without a change outside it. A part that is there is kept.
# Usage: download.sh FOLDER PART...
#   toolchain    GCC, CMake and Ninja. What this GCC links needs only glibc 2.28 and the libstdc++ of GCC 7.
#   libraries    The libraries, built for the same systems. It brings the toolchain.
#   testing      The libraries and programs of the tests.
#   headers-X.Y  The headers of that Python.
set -euo pipefail
shopt -s inherit_errexit
downloads=$(realpath -m "$1")
source "$(dirname "$0")/conda.sh"

# What a cluster's modules, an active conda environment or pip's isolated build set is not meant for these tools.
unset CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH \
  CMAKE_PREFIX_PATH CMAKE_TOOLCHAIN_FILE PYTHONPATH PYTHONHOME DESTDIR

toolchain=$downloads/toolchain libraries=$downloads/libraries work=$downloads/work
target=$(uname -m)-conda-linux-gnu
platform=linux-$(uname -m | sed s/x86_//)

toolchain() {
  conda_environment "$downloads/old-runtime" --no-deps 'libstdcxx-ng<8'
  # SimGrid's build asks for Perl, and pip for the last two before it saves SimGrid's source.
  conda_environment "$toolchain" "gxx_impl_$platform=12.4" "sysroot_$platform=2.28" 'cmake>=3.25,<4' ninja patchelf \
    perl python=3.12 pip 'setuptools<80' pybind11
  local gcc_folder
  gcc_folder=$(dirname "$("$toolchain/bin/$target-g++" -print-libgcc-file-name)")
  [ -L "$gcc_folder/libstdc++.so" ] || return 0

  # conda's GCC would point every binary at its own libraries. Hide the symbols of static ones instead.
  sed -i 's/%{!static:-rpath [^}]*}/--exclude-libs ALL/' "$gcc_folder/specs"
  # As in Red Hat's GCC Toolset, the host's libstdc++ serves what it has, and only the rest is linked in. A process then
  # has one C++ runtime, which it shares with Python's other extensions and with plug-ins of any GCC.
  rm "$gcc_folder/libstdc++.so"
  echo "INPUT(\"$downloads/old-runtime/lib/libstdc++.so.6\" \"$gcc_folder/libstdc++.a\")" >"$gcc_folder/libstdc++.so"
}

# build NAME SOURCE_FOLDER CMAKE_ARGUMENT... builds the target NAME in $work/NAME.
build() {
  local launcher
  echo "Building $1" >&2
  launcher=$(command -v ccache) || true
  if ! { CC=$target-gcc CXX=$target-g++ CMAKE_C_COMPILER_LAUNCHER=$launcher CMAKE_CXX_COMPILER_LAUNCHER=$launcher \
    cmake -G Ninja -S "$2" -B "$work/$1" "${@:3}" && cmake --build "$work/$1" --target "$1"; } &>"$work/$1.log"; then
    tail -n 30 "$work/$1.log" >&2
    echo "error: $1 did not build; the whole output is in $work/$1.log" >&2
    return 1
  fi
}

# Without ns-3, and so without GSL, which are under the GPL. The rest that is left out only takes time to build.
build_simgrid() {
  local source=$work/simgrid-3.32
  # Its build adds -g3 after any flags that it is given.
  sed -i 's/ -g3//' "$source/CMakeLists.txt"
  build simgrid "$source" -Denable_{ns3,smpi,fortran,python,lto}=OFF -Dminimal-bindings=ON \
    -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON -DBoost_NO_BOOST_CMAKE=ON -DBoost_INCLUDE_DIR="$libraries/include" \
    -DDL_LIBRARY:STRING=-ldl -DGCCLIBATOMIC_LIBRARY:STRING= -DCMAKE_SKIP_RPATH=ON -DCMAKE_C{,XX}_FLAGS=-ffp-contract=off
  cp "$work/simgrid/lib/libsimgrid.so.3.32" "$libraries/carried"
  mkdir "$libraries/simgrid"
  cp -r "$source"/include/. "$work/simgrid/include/simgrid" "$libraries/simgrid"
  mkdir "$libraries/licences/simgrid-3.32"
  cp "$source"/{COPYING,LICENSE-LGPL-2.1} "$libraries/licences/simgrid-3.32"
}

build_otf2() {
  build otf2 "$dependencies/otf2" -DOTF2_SOURCE="$work/otf2-3.2"
  cmake --install "$work/otf2" --prefix "$libraries" >/dev/null
  install -D -m 644 -t "$libraries/licences/otf2-3.2" "$work/otf2-3.2/COPYING"
}

libraries() {
  local recipe archive
  toolchain
  recipe=$({ echo "$downloads" && cat "$dependencies"/{download.sh,sources.txt,otf2/CMakeLists.txt}; } | cksum)
  [ "$(cat "$libraries/.recipe" 2>/dev/null)" != "$recipe" ] || return 0
  rm -rf "$libraries" "$work"
  # fmt and TinyXML-2 are shared C++ libraries, so these are builds that the old libstdc++ can run.
  # d3 is there for its licence, which PyPI's copy lacks.
  conda_environment "$libraries" --no-deps fmt=9.1 tinyxml2=9 cli11=2.3 nlohmann_json=3.11 eigen=3.4 \
    libboost-headers=1.85 libabseil-static=20220623 libabseil=20220623 xxhash=0.8 'libarchive=3.8=lgpl*' zlib=1.3 \
    bzip2=1.0 zstd-static=1.5 liblzma-static=5.8 sleef=3.9 d3=5
  mkdir "$libraries/carried" "$work"
  cp "$libraries"/lib/lib{fmt,tinyxml2}.so.9 "$libraries/carried"
  copy_licences "$libraries" "$libraries/licences"

  PATH=$toolchain/bin:$PATH
  # PyTorch may need another release of SLEEF, of the same name, in the same process.
  patchelf --set-soname libclustersim-sleef.so.3 --output "$libraries/carried/libclustersim-sleef.so.3" \
    "$libraries/lib/libsleef.so.3"
  python -m pip download --quiet --no-cache-dir --no-deps --no-build-isolation --dest "$work" \
    --requirement "$dependencies/sources.txt"
  cd "$work" # SimGrid's configuration also leaves a file in the current folder.
  for archive in *.tar.gz *.whl; do cmake -E tar xf "$archive"; done
  cp xstatic/pkg/d3/data/d3.js "$libraries"
  build_otf2
  build_simgrid
  rm -rf "$work"
  echo "$recipe" >"$libraries/.recipe"
}

testing() {
  conda_environment "$downloads/testing" catch2=2 rapidcheck xz zstd gzip python=3.12
}

for part in "${@:2}"; do
  case $part in
  toolchain | libraries | testing) exclusively "$part" ;;
  headers-*) conda_environment "$downloads/$part" --no-deps "python=${part#*-}" ;;
  *) echo "error: unknown part '$part'; choose from toolchain, libraries, testing, headers-X.Y" >&2 && exit 2 ;;
  esac
done
