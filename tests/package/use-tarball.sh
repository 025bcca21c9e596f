#!/usr/bin/env bash
# Unpacks the given tarball into the current folder, and uses it through a link.
set -euo pipefail
trap 'echo "$0: line $LINENO failed: $BASH_COMMAND" >&2' ERR
mkdir 'my tools' links decoys
tar -xf "$1" -C 'my tools' --strip-components=1
ln -s '../my tools/bin/clustersim' links/

# Libraries of the same names from a cluster's modules must not be taken.
touch decoys/lib{stdc++.so.6,gcc_s.so.1,fmt.so.9,simgrid.so.3.32,clustersim.so.0.2}
LD_LIBRARY_PATH=$PWD/decoys links/clustersim --version

PATH=$PWD/links:$PATH "$(dirname "$0")/use.sh"
