#!/usr/bin/env bash
# Builds the manual and the C++ and Python references as a site, build/site/index.html. A broken link or anchor fails it.
source "$(dirname "$0")/common.sh"

tools=$downloads/site
conda_environment "$tools" python=3.12 pip doxygen=1.18
export PYTHONDONTWRITEBYTECODE=1 PYTHONNOUSERSITE=1 NO_MKDOCS_2_WARNING=1 RUFF_NO_CACHE=true
"$tools/bin/python" -m pip install --quiet --no-cache-dir --disable-pip-version-check --root-user-action=ignore \
  --requirement site/requirements.txt

rm -rf build/doxygen
"$tools/bin/doxygen" site/Doxyfile
"$tools/bin/python" -m mkdocs build --strict --config-file site/mkdocs.yml
echo "Open $PWD/build/site/index.html"
