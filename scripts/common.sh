# Sourced by the other scripts, which then run from the root of the checkout.
set -euo pipefail
[ -z "${CLUSTERSIM_DOWNLOADS:-}" ] || CLUSTERSIM_DOWNLOADS=$(realpath -m "$CLUSTERSIM_DOWNLOADS")
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# All build folders share the downloaded tools and libraries.
export CLUSTERSIM_DOWNLOADS=${CLUSTERSIM_DOWNLOADS:-$PWD/build/downloads}
downloads=$CLUSTERSIM_DOWNLOADS
source dependencies/conda.sh

# A login node has many cores, but not a gigabyte of memory for each of one user's compilers.
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(($(nproc) < 8 ? $(nproc) : 8))}

# With paths relative to the checkout, ccache serves one checkout from another's build. A configured base_dir stands.
[ -n "$(env -u CCACHE_BASEDIR ccache --get-config base_dir 2>/dev/null)" ] || export CCACHE_BASEDIR=$PWD

# Prints a folder, $1 or one below it, that lies as deep as the checkout, less $2. With the same flags and the same depth
# of folders, ccache reuses this checkout's build for a clone, whatever its base_dir is.
as_deep_as_checkout() {
  local folder=$1
  while [ $(($(tr -cd / <<<"$folder" | wc -c) + ${2:-0})) -lt "$(tr -cd / <<<"$PWD" | wc -c)" ]; do folder+=/clone; done
  echo "$folder"
}

# Puts the downloaded CMake and Ninja on the PATH, unless the system's will do.
find_cmake() {
  local version
  version=$(cmake --version 2>/dev/null | sed -n '1s/.* //p') || true
  if ! printf '3.25\n%s\n' "$version" | sort --check=quiet --version-sort || ! command -v ninja make >/dev/null; then
    dependencies/download.sh "$downloads" toolchain
    PATH=$downloads/toolchain/bin:$PATH
  fi
}

# Installs those of the named Debian packages that are missing. Only the contributors' checks do this.
install_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. This check needs: $*" >&2
    return
  fi
  for package in "$@"; do
    [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing with apt: ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}
