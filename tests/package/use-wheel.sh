#!/usr/bin/env bash
# Installs clustersim[gym] from the given folder of wheels into a new environment in the current folder, and uses it.
set -euo pipefail
trap 'echo "$0: line $LINENO failed: $BASH_COMMAND" >&2' ERR
python3 -m venv venv
PATH=$PWD/venv/bin:$PATH
pip install --quiet --no-index --find-links "$1" 'clustersim[gym]'

"$(dirname "$0")/use.sh"
python "$(dirname "$0")/episode.py"
test "$(python -m clustersim --version)" = "$(clustersim --version || echo none)"
cmp results/jobs.csv python/jobs.csv
