# Sourced by scripts that need packages of conda-forge. They set $downloads to the folder that may be written to.

dependencies=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# Runs a command while no other changes the downloads. Parts of that folder get removed, so it must be ours alone.
exclusively() {
  local mark=$downloads/.clustersim-downloads
  if [ -n "${holds_downloads:-}" ]; then
    "$@"
    return
  fi
  mkdir -p "$downloads"
  if [ -n "$(ls -A "$downloads")" ] && [ ! -e "$mark" ]; then
    echo "error: $downloads holds other files; name a new or empty folder in CLUSTERSIM_DOWNLOADS" >&2
    return 1
  fi
  (
    holds_downloads=true
    flock 9 2>/dev/null || true # Lustre is often mounted without locks.
    "$@"
  ) 9>>"$mark"
}

# Prints the path of micromamba. Where there is none, Python installs it, with py-rattler from conda's makers.
find_micromamba() {
  local folder=$downloads/micromamba python
  ! command -v "${MAMBA_EXE:-micromamba}" || return 0
  ! command -v "$folder/bin/micromamba" || return 0
  # A cluster's `python3` is often older than those beside it.
  for python in ${PYTHON:+"$PYTHON"} python3 python3.{14..8}; do
    "$python" -IB -c 'import sys; sys.exit(sys.version_info < (3, 8))' 2>/dev/null || continue
    if ! "$python" -IB -m pip --version &>/dev/null; then
      "$python" -IB -m venv "$folder-installer" &>/dev/null || continue
      python=$folder-installer/bin/python
    fi
    echo "Installing micromamba in $folder" >&2
    "$python" -IB -m pip install --quiet --no-cache-dir --only-binary :all: --upgrade --no-user \
      --target "$folder-installer/packages" 'py-rattler>=0.9,<0.31' >&2 || return
    PYTHONPATH=$folder-installer/packages "$python" -B "$dependencies/get_micromamba.py" "$folder" >&2 || return
    echo "$folder/bin/micromamba"
    return
  done
  echo "error: the download needs micromamba on the PATH, or Python 3.8 or later with pip or venv" >&2
  return 1
}

# conda_environment FOLDER [--no-deps] SPEC... installs those packages in FOLDER, unless it has them already.
conda_environment() { exclusively update_environment "$@"; }

update_environment() {
  local folder micromamba output settings home=$downloads/cache
  folder=$(realpath -m "$1")
  shift
  # An environment holds its own path, so one that was moved is made again.
  [ "$(cat "$folder/.specs" 2>/dev/null)" != "$folder $*" ] || return 0
  mkdir -p "$home"
  micromamba=$(find_micromamba) || return
  echo "Downloading packages of conda-forge into $folder" >&2
  rm -rf "$folder"
  # micromamba would keep its cache and a list of environments in the home folder. The user's mirrors still apply.
  for settings in .condarc .mambarc .netrc; do
    [ ! -f ~/$settings ] || ln -sf ~/$settings "$home"
  done
  if ! output=$(env {HOME,MAMBA_ROOT_PREFIX,XDG_CACHE_HOME}="$home" CONDA_PKGS_DIRS="$home/pkgs" \
    "$micromamba" create --yes --prefix "$folder" --override-channels --channel conda-forge "$@" 2>&1); then
    tail -n 30 <<<"$output" >&2
    return 1
  fi
  echo "$folder $*" >"$folder/.specs"
}

# copy_licences ENVIRONMENT FOLDER gives each package of the environment a folder with its licences.
copy_licences() {
  local record package
  mkdir -p "$2"
  for record in "$1"/conda-meta/*.json; do
    package=$(sed -n 's/^ *"extracted_package_dir": "\(.*\)",$/\1/p' "$record")
    cp -r "$package/info/licenses" "$2/$(basename "${record%-*}")"
  done
}
