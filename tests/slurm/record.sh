#!/usr/bin/env bash
# Runs a seeded workload on a real Slurm, and writes what a centre would export: slurm.conf, jobs.txt, qos.txt and
# associations.txt. It takes a quarter of an hour. Needs root, and Debian's slurm-wlm, slurmdbd and mariadb-server.
# Usage: record.sh nodes|cores SEED GAP OUT [DELAY]. GAP is the mean number of seconds between submissions, and DELAY
# that before the first, which shifts them against Slurm's cycles.
set -eu
if [ $# -lt 4 ] || [ $# -gt 5 ] || { [ "$1" != nodes ] && [ "$1" != cores ]; }; then
  echo "usage: $0 nodes|cores SEED GAP OUT [DELAY]" >&2
  exit 2
fi
# The daemons get a network of their own, which has nothing but loopback.
if [ -z "${is_isolated-}" ]; then
  is_isolated=1 exec unshare --net --uts "$0" "$@"
fi
ip link set lo up
ip address add 127.0.0.2/8 dev lo # With 127.0.0.1 alone, glibc resolves no name to an IPv4 address.
hostname localhost

kind=$1 seed=$2 gap=$3 out=$4 delay=${5-0}
here=$(dirname "$0")
source "$here/cluster.sh"
folder=$(mktemp -d)
trap 'stop_slurm; mkdir -p "$out/logs"; cp "$folder"/*.log "$out/logs"; rm -rf "$folder"' EXIT

policy=(
  AccountingStorageType=accounting_storage/slurmdbd AccountingStorageEnforce=associations,limits,qos
  "AccountingStoragePass=$folder/munge" PriorityType=priority/multifactor PriorityCalcPeriod=1
)
if [ "$kind" = nodes ]; then
  policy+=(
    SchedulerParameters=bf_interval=10,bf_resolution=30 PriorityDecayHalfLife=5 PriorityMaxAge=10
    PriorityWeightAge=4000 PriorityWeightFairshare=3000 PriorityWeightJobSize=2000 PriorityWeightPartition=1000
    PriorityWeightQOS=2000
    'NodeName=n[01-16] NodeHostname=localhost Port=[27001-27016] CPUs=4 RealMemory=8000'
    'PartitionName=batch Nodes=n[01-14] Default=YES MaxTime=5 MaxNodes=4 OverSubscribe=EXCLUSIVE PriorityJobFactor=1'
    'PartitionName=wide Nodes=n[01-16] MaxTime=5 MinNodes=5 OverSubscribe=EXCLUSIVE PriorityJobFactor=4'
    'PartitionName=debug Nodes=n[13-16] MaxTime=2 MaxNodes=2 OverSubscribe=EXCLUSIVE PriorityTier=2 PriorityJobFactor=2'
  )
  high=MaxTRESPerUser=node=8 chemistry=GrpTRES=node=8
else
  slurm_resources=CR_CPU_Memory
  policy+=(
    PriorityDecayHalfLife=10 PriorityMaxAge=15 PriorityWeightAge=3000 PriorityWeightFairshare=5000
    PriorityWeightJobSize=1000 PriorityWeightPartition=1000 PriorityWeightQOS=1500
    'NodeName=n[01-02] NodeHostname=localhost Port=[27001-27002] CPUs=32 RealMemory=64000'
    'PartitionName=batch Nodes=n[01-02] Default=YES MaxTime=5 PriorityJobFactor=1'
    'PartitionName=short Nodes=n02 MaxTime=2 PriorityJobFactor=3'
  )
  high=MaxTRESPerUser=cpu=16 chemistry=GrpTRES=cpu=24
fi
prepare_slurm "$folder" "${policy[@]}"

export TMPDIR=$folder # Two databases that share one remove each other's temporary tables.
mariadb-install-db --no-defaults --datadir="$folder/database" >"$folder/install.log"
export MYSQL_UNIX_PORT=$folder/database/socket
start_daemon mariadbd --no-defaults --user=root --datadir="$folder/database" --socket="$MYSQL_UNIX_PORT" \
  --skip-networking --innodb-lock-wait-timeout=900
await mariadb-admin --no-defaults ping
install -m 600 /dev/null "$folder/slurmdbd.conf"
printf '%s\n' DbdHost=localhost SlurmUser=root "AuthInfo=socket=$folder/munge" "PidFile=$folder/slurmdbd.pid" \
  StorageType=accounting_storage/mysql StorageHost=localhost StorageUser=root >"$folder/slurmdbd.conf"
start_daemon slurmdbd -D
await sacctmgr show qos

manage() { sacctmgr --immediate "$@" >>"$folder/sacctmgr.log"; }
manage add cluster test
manage modify qos normal set Priority=20 MaxJobsPerUser=3
manage add qos high Priority=100 "$high"
manage add qos low Priority=0 GrpJobs=2
manage modify account root set QOS=normal,high,low DefaultQOS=normal
manage add account science Fairshare=70
manage add account physics Parent=science Fairshare=60
manage add account chemistry Parent=science Fairshare=40 "$chemistry"
manage add account arts Fairshare=30
# Every Debian system has these users.
manage add user daemon Account=physics Fairshare=2
manage add user bin,sys Account=physics
manage add user lp,mail Account=chemistry
manage add user news Account=arts

start_daemon slurmctld -D
await sinfo
for node in $(sinfo --noheader --Node --format %N | sort -u); do
  start_daemon slurmd -D -N "$node"
done
await all_nodes_are_idle

sleep "$delay"
python3 "$here/submit.py" "$kind" "$seed" "$gap" &
submitter=$!
while kill -0 $submitter 2>/dev/null || [ -n "$(squeue --noheader)" ]; do
  { date +%s && sshare --all --long --parsable2 && sprio --long; } >>"$folder/priorities.log"
  sleep 20
done
wait $submitter

mkdir -p "$out"
grep -vF "$folder" "$SLURM_CONF" >"$out/slurm.conf"
TZ=UTC sacct --allusers --allocations --duplicates --parsable2 --noconvert --starttime 2024-01-01 --endtime now --format \
  JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,Timelimit,NNodes,NCPUS,AllocTRES,Priority,ConsumedEnergyRaw,NodeList,JobName,State \
  >"$out/jobs.txt"
sacctmgr --parsable2 show qos >"$out/qos.txt"
sacctmgr --parsable2 show associations \
  format=Cluster,Account,ParentName,User,Partition,Share,GrpJobs,GrpTRES,GrpSubmit,GrpWall,GrpTRESMins,GrpTRESRunMins,MaxJobs,MaxTRES,MaxTRESPerNode,MaxSubmit,MaxWall,MaxTRESMins,DefaultQOS \
  >"$out/associations.txt"
