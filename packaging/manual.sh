#!/usr/bin/env bash
# Makes the manual page: the template, with what the program's --help says in place of the line @COMMANDS@.
# Usage: manual.sh TEMPLATE PROGRAM PAGE
set -euo pipefail
shopt -s inherit_errexit
template=$1 program=$2 page=$3

# One command's help as roff. A description starts in column 31, on the next line if the name reaches that far.
to_roff() {
  # Tags each line as the Usage, a Name or Text, so that it can be escaped before the markup is added.
  awk '
    NR == 1 { summary = $0; next }
    sub(/^Usage: /, "") { print "U" $0; print "T" summary "."; next }
    /^$/ || /^[A-Za-z]+:$/ || /^  -h,--help/ { next }
    { lines[++n] = $0 }
    END {
      for (i = 1; i <= n; i++) {
        name = substr(lines[i], 3, 28); text = substr(lines[i], 31)
        if (name ~ /^ +$/) { print "T" text; continue }
        if (name !~ /  $/ && lines[i + 1] ~ /^   /) { print "N" name text; continue }
        sub(/ +$/, "", name); print "N" name; print "T" text
      }
    }' |
    sed -E -e 's/\\/\\e/g' -e "s/'/\\\\(aq/g" -e 's/-/\\-/g' \
      -e 's/^U(.*)/.SS "\1"/' -e 's/^N([^ ]+)(.*)/.TP\n\\fB\1\\fI\2\\fR/' -e 's/^T/\\\&/'
}

# The command that the arguments name, or else each of its subcommands.
describe() {
  local help commands command
  help=$("$program" "$@" --help)
  commands=$(sed -n '/^Subcommands:/,/^$/s/^  \([^ ]\+\).*/\1/p' <<<"$help")
  [ -n "$commands" ] || to_roff <<<"$help"
  for command in $commands; do describe "$@" "$command"; done
}

version=$("$program" --version)
commands=$(describe)
sed -e "s/@VERSION@/$version/" -e '/^@COMMANDS@$/{r /dev/stdin' -e 'd}' "$template" <<<"$commands" >"$page"
