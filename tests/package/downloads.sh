#!/usr/bin/env bash
# The download removes parts of its folder, so it must refuse one that holds a user's files. Usage: downloads.sh SCRIPT
set -euxo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir "$folder/work"
echo kept >"$folder/work/thesis"
(bash "$1" "$folder" libraries 2>&1 || true) | grep -F 'holds other files'
test "$(ls -A "$folder")/$(cat "$folder/work/thesis")" = work/kept
