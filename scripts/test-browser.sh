#!/usr/bin/env bash
# Opens each kind of report in headless Chromium. Run scripts/setup.sh first. Arguments go to Python's unittest.
source "$(dirname "$0")/common.sh"

install_packages chromium chromium-driver python3-selenium fonts-liberation
/usr/bin/python3 -B -m unittest discover --start-directory tests/browser "$@"
