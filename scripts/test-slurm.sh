#!/usr/bin/env bash
# Starts a real Slurm on loopback, and checks that a sweep through it equals a local one. Run scripts/setup.sh first.
source "$(dirname "$0")/common.sh"

install_packages slurmctld slurmd slurm-client munge
source tests/slurm/cluster.sh
PATH=$PWD/build:$PATH
work=$(mktemp -d)
chmod 755 "$work"
trap 'stop_slurm; rm -rf "$work"' EXIT
start_slurm "$work/slurm" MaxArraySize=3 SchedulerParameters=batch_sched_delay=0,sched_interval=1 \
  "NodeName=$slurm_host NodeAddr=127.0.0.1 CPUs=4" "PartitionName=open Nodes=ALL Default=YES" \
  "PartitionName=closed Nodes=ALL State=DOWN"

study=$work/"it's a \"study\" \$(touch $work/made) \`touch made\` 100%j \\n"
mkdir -p "$study"
cd "$study"
clustersim generate --jobs 200 --platform dragonfly-72 --out 'a $(trace).swf'
echo '{"platform": "dragonfly-72", "trace": "a $(trace).swf", "jitter": "1m",
  "vary": {"scheduler": ["fcfs", "easy"], "seed": {"from": 1, "to": 5}}}' >spec.json
submit() { clustersim sweep spec.json --out 'on slurm' --slurm --runs-per-task 2 "$@"; }
says() { grep -F -- "$1" || { echo "Expected: $1" >&2 && return 1; }; }
tasks() { squeue -h -r -o "$1"; }

clustersim sweep spec.json --out local --quiet
(submit --partition missing 2>&1 || true) | says 'nvalid partition'

# Five tasks in two arrays, which stay in the queue while their partition is down.
submit --partition closed --account physics --time 7 --sbatch=--comment='a b' | says '10 queued'
test "$(tasks %F | uniq -c | awk '{ print $1 }' | sort | xargs)" = '2 3'
test "$(tasks '%P %a %l %k' | uniq)" = 'closed physics 7:00 a b'
submit | says '10 queued'
test "$(tasks %i | wc -l)" = 5
(clustersim sweep spec.json --out 'on slurm' 2>&1 || true) | says "in Slurm's queue"

scancel "$(tasks %i | sed -n 2p)"
clustersim sweep --status 'on slurm' | says '8 queued, 2 to do'
submit --partition closed | says 'with 1 task'
scancel "$(tasks %i | sed -n 1p)"
scontrol update PartitionName=closed State=UP
(clustersim sweep --status 'on slurm' --wait || true) | says '8 done, 0 failed, 0 timed out, 0 queued, 2 to do'
submit --wait | says '10 done'
for part in results.csv means.csv runs; do
  diff -r "local/$part" "on slurm/$part"
done

# A trace that changes while its runs are queued must not give results under its old identity.
scontrol update PartitionName=closed State=DOWN
clustersim sweep spec.json --out changed --slurm --partition closed | says 'with 1 task'
echo '; Edited' >>'a $(trace).swf'
scontrol update PartitionName=closed State=UP
(clustersim sweep --status changed --wait 2>&1 || true) | says '10 runs failed: an input or the program changed'

test -z "$(find "$work" -name made)"
echo "The sweep through Slurm equals the local one."
