#!/usr/bin/env bash
# Makes the tarball and the wheels in build/packages, from one build. They run on any Linux with glibc 2.28 or later.
source "$(dirname "$0")/common.sh"

umask 022
unset CXXFLAGS LDFLAGS CPATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH
dependencies/download.sh "$downloads" libraries
PATH=$downloads/toolchain/bin:$PATH
build=build/package packages=build/packages
rm -rf $packages $build/{stage,tree,wheels}

# The wheel for 3.12 uses the stable ABI, and serves later versions too.
for version in 3.11 3.12; do
  python=$downloads/python-$version
  conda_environment "$python" python=$version pip
  "$python/bin/pip" install --quiet --no-cache-dir --root-user-action=ignore 'auditwheel==6.*' \
    $("$python/bin/python" -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"])')
  echo "Building the wheel for Python $version" >&2
  "$python/bin/pip" wheel --quiet --no-cache-dir --no-deps --no-build-isolation --wheel-dir $build/wheels \
    -C build-dir=$build -C cmake.define.CLUSTERSIM_DEPENDENCIES=download .
done
# This fails if a file needs more of the host than the tag allows.
"$python/bin/auditwheel" repair --only-plat --plat "manylinux_2_28_$(uname -m)" --wheel-dir $packages \
  $build/wheels/*.whl 2>$build/auditwheel.log || { cat $build/auditwheel.log >&2 && exit 1; }

name=clustersim-$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' $build/CMakeCache.txt)-linux-$(uname -m)
tree=$PWD/$build/tree/$name
for component in library data development program manual; do
  cmake --install $build --prefix "$tree" --component $component --strip >/dev/null
done
# With the newest C++ runtime, the program loads plug-ins of any GCC. A wheel must share the host's with other packages.
conda_environment "$downloads/new-runtime" --no-deps libstdcxx=16 libgcc=16
install -m 644 --strip --strip-program="$(uname -m)-conda-linux-gnu-strip" \
  "$downloads"/new-runtime/lib/lib{stdc++.so.6,gcc_s.so.1} "$tree/lib/clustersim"
cp -r "$downloads/new-runtime/share/licenses/libstdc++" "$tree/share/doc/clustersim/licences"
tar --create --gzip --sort=name --owner=0 --group=0 --numeric-owner --file "$packages/$name.tar.gz" -C $build/tree "$name"
ls $packages/*
