#!/usr/bin/env bash
# Uses the clustersim on the PATH, and writes to the current folder. It needs no compiler.
set -euo pipefail
trap 'echo "$0: line $LINENO failed: $BASH_COMMAND" >&2' ERR
holds() { grep -F -- "$1" >/dev/null; }

clustersim run theta theta-like --apps mix --out results --quiet
clustersim report results --out r.html >/dev/null
holds '</html>' <r.html

echo '{"platform": "dragonfly-72", "trace": "small", "vary": {"scheduler": ["fcfs", "easy", "slurm"]}}' >spec.json
clustersim sweep spec.json --out sweep --quiet

# The library finds its helper program, and that its libraries.
printf 'submit,nodes,walltime,iterations,app\n0,8,60,1,milc\n' | gzip >milc.csv.gz
clustersim run dragonfly-72 milc.csv.gz --apps proxies --network simgrid --out simgrid --quiet

# Noon in Paris in summer is 10:00 UTC.
printf 'submit,runtime,nodes\n2024-07-01 12:00:00,60,1\n' >paris.csv
clustersim convert paris.csv --timezone Europe/Paris --out utc.csv
holds "$(date -d '2024-07-01 10:00 UTC' +%s)" <utc.csv

# An exception crosses from the library into the program.
status=0
clustersim run theta absent.swf 2>error.txt || status=$?
test $status = 2
holds absent.swf <error.txt
