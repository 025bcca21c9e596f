#!/usr/bin/env bash
# Installs the build, moves the installation, and builds and runs the examples against it, away from the checkout.
# Usage: check.sh SOURCE_FOLDER BUILD_FOLDER CMAKE_ARGUMENT...
set -euo pipefail
source_dir=$1
build_dir=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --install "$build_dir" --prefix "$work/first" >/dev/null
mv first prefix
cp -r "$source_dir/examples" .
cmake -S examples -B built -DCMAKE_PREFIX_PATH="$work/prefix" "${@:3}" >/dev/null
cmake --build built
clustersim=prefix/bin/clustersim

set -x
$clustersim list platforms | grep -F "$work/prefix/"

# A new plug-in's project finds the clustersim that wrote it, also one that is not installed.
for program in $clustersim "$build_dir/clustersim"; do
  "$program" new plugin mine
  cmake -S mine -B mine/build "${@:3}" >/dev/null
  cmake --build mine/build
  ctest --test-dir mine/build | grep -F '0 tests failed out of 2'
  rm -r mine
done

$clustersim run dragonfly-72 small --scheduler fcfs --out fcfs
wait=$(sed -n 's/.*"mean_wait_s": \(.*\),/\1/p' fcfs/summary.json)
test "$(built/own_scheduler dragonfly-72 small)" = "$(LC_ALL=C printf 'mean wait: %f s' "$wait")"

test "$(built/own_placement)" = "0 s: job0 starts on 0 2 4 6
10 s: job1 starts on 1 3 5 7
100 s: job2 starts on 0 2 4 6"

$clustersim run dragonfly-72 small --out easy
built/stepping
cmp easy/jobs.csv stepping-results/jobs.csv

# In each round the actor computes for 10 s, and then two jobs of 100 s run one after the other.
test "$(built/s4u_actor examples/s4u_actor.xml)" = "110 s: submitted-1 has ended after a wait of 0 s
210 s: submitted-2 has ended after a wait of 100 s
320 s: submitted-3 has ended after a wait of 0 s
420 s: submitted-4 has ended after a wait of 100 s"

# The moved library finds its helper program.
$clustersim run dragonfly-72 "$source_dir/tests/cases/shift.csv" --apps "$source_dir/tests/cases/apps.json" \
  --network simgrid | grep 'Mean load'

# Job 2 of this case needs 3 of the 4 nodes once job 1 has ended at 100; the next round is at 120.
$clustersim run "$source_dir"/tests/cases/{flat-4.xml,easy-rules.swf} --plugin built/libpolicies_plugin.so \
  --scheduler greedy:period=1m --placement last-fit --out plugin
grep -E '^2,.*SUCCESSFULLY,120,.*,0 2-3,' plugin/jobs.csv

# Minimal routing cannot carry more than 0.125 of this pattern.
$clustersim traffic dragonfly-72 --plugin built/librouter_plugin.so --router threshold --pattern adversarial --load 0.3 |
  awk -F, 'NR == 2 && $2 > 0.28 { carried = 1 } END { exit !carried }'

echo '{"training": {"share": 1, "iteration": [{"op": "ring-allreduce", "bytes": "1MiB"}]}}' >ring.json
$clustersim run dragonfly-72 small --first 20 --plugin built/libskeleton_plugin.so --apps ring.json | grep 'Mean load'

# Two nodes with these props, and on each a job of 100 s.
two_nodes() {
  echo "<platform version='4.1'><cluster id='c' prefix='n' suffix='' radical='0-1' speed='$1' bw='1GBps' lat='1us'>
    $2</cluster></platform>"
}
printf 'submit,runtime,nodes,app\n0,100,1,a\n0,100,1,a\n' >two.csv

# The first job takes 200 W. With the other 80 W the second does half its work meanwhile.
printf 'app,cpu_cap_w,gpu_cap_w,runtime_s,cpu_power_w,gpu_power_w\na,80,,2,80,\na,200,,1,200,\n' >caps.csv
two_nodes 1Gf "<prop id='cpu_power' value='40W:200W'/><prop id='cpu_cap_range' value='50W:200W'/>" >capped.xml
$clustersim run capped.xml two.csv --apps caps.csv --plugin built/libpower_plugin.so --power-cap 280W \
  --power-policy oldest-first --out capped
grep -F '"makespan_s": 150,' capped/summary.json

# At half the speed both take 200 s, at 80 W each.
two_nodes 2Gf,1Gf "<prop id='wattage_per_state' value='40:200:200, 40:80:80'/>" >pstates.xml
$clustersim run pstates.xml two.csv --plugin built/libpower_plugin.so --power-policy dvfs --out dvfs
grep -F '"makespan_s": 200,' dvfs/summary.json
grep -F '"energy_j": 32000,' dvfs/summary.json
