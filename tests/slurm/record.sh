#!/usr/bin/env bash
# Runs a seeded workload on a real Slurm, and writes what a centre would export: slurm.conf, jobs.txt, qos.txt,
# associations.txt and, for a mixed centre, gres.conf, reservations.txt, events.txt and shares.txt. It takes a quarter of
# an hour, or an hour for a mixed centre. Needs root, and Debian's slurm-wlm, slurmdbd and mariadb-server.
# Usage: record.sh KIND SEED GAP OUT [DELAY]. GAP is the mean number of seconds between submissions, and DELAY that
# before the first, which shifts them against Slurm's cycles.
set -eu
if [ $# -lt 4 ] || [ $# -gt 5 ] || ! [[ $1 =~ ^(nodes|cores|mixed-tiers|mixed-qos)$ ]]; then
  echo "usage: $0 nodes|cores|mixed-tiers|mixed-qos SEED GAP OUT [DELAY]" >&2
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
elif [ "$kind" = cores ]; then
  slurm_resources=CR_CPU_Memory
  policy+=(
    PriorityDecayHalfLife=10 PriorityMaxAge=15 PriorityWeightAge=3000 PriorityWeightFairshare=5000
    PriorityWeightJobSize=1000 PriorityWeightPartition=1000 PriorityWeightQOS=1500
    'NodeName=n[01-02] NodeHostname=localhost Port=[27001-27002] CPUs=32 RealMemory=64000'
    'PartitionName=batch Nodes=n[01-02] Default=YES MaxTime=5 PriorityJobFactor=1'
    'PartitionName=short Nodes=n02 MaxTime=2 PriorityJobFactor=3'
  )
  high=MaxTRESPerUser=cpu=16 chemistry=GrpTRES=cpu=24
else
  slurm_resources=CR_CPU_Memory
  host='NodeHostname=localhost'
  policy+=(
    PriorityDecayHalfLife=30 PriorityMaxAge=30 PriorityWeightAge=3000 PriorityWeightFairshare=5000
    PriorityWeightJobSize=1000 PriorityWeightQOS=1500 GresTypes=gpu
    AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:t4 PreemptMode=REQUEUE
    "NodeName=c[01-06] $host Port=[27001-27006] CPUs=16 RealMemory=64000 Weight=1"
    "NodeName=m[01-02] $host Port=[27007-27008] CPUs=32 RealMemory=256000 Weight=5 Feature=bigmem"
    "NodeName=t[01-02] $host Port=[27009-27010] CPUs=16 RealMemory=64000 Weight=8 Gres=gpu:t4:2"
    "NodeName=a[01-02] $host Port=[27011-27012] CPUs=16 RealMemory=128000 Weight=10 Gres=gpu:a100:4"
    'PartitionName=DEFAULT MaxTime=60 PriorityTier=2'
    'PartitionName=cpu Nodes=c[01-06],m[01-02] Default=YES'
    'PartitionName=gpu Nodes=a[01-02],t[01-02] TRESBillingWeights=CPU=1,GRES/gpu=8'
  )
  if [ "$kind" = mixed-tiers ]; then
    policy+=(PreemptType=preempt/partition_prio
      'PartitionName=spare Nodes=ALL PriorityTier=1 PreemptMode=REQUEUE GraceTime=30')
  else
    policy+=(PreemptType=preempt/qos 'PartitionName=spare Nodes=m[01-02],t[01-02]')
  fi
  high=MaxTRESPerUser=cpu=64 chemistry=GrpTRES=cpu=96
fi
prepare_slurm "$folder" "${policy[@]}"
is_mixed() { [[ $kind = mixed-* ]]; }
if is_mixed; then
  # Slurm only checks that a GPU's device file exists.
  touch "$folder"/nvidia{0..3}
  printf '%s\n' "NodeName=a[01-02] Name=gpu Type=a100 File=$folder/nvidia[0-3]" \
    "NodeName=t[01-02] Name=gpu Type=t4 File=$folder/nvidia[0-1]" >"$folder/gres.conf"
fi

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
if is_mixed; then
  manage modify qos normal set MaxJobsPerUser=10
  manage modify qos low set GrpJobs=-1
fi
if [ "$kind" = mixed-qos ]; then
  manage modify qos high set Preempt=low
  manage modify qos low set PreemptMode=requeue GraceTime=30
fi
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
mkdir -p "$out"
export TZ=UTC
if is_mixed; then
  scontrol create reservation ReservationName=course StartTime=now+10minutes Duration=12 'Nodes=c[01-02]' Accounts=arts
  scontrol show reservation >"$out/reservations.txt"
  (sleep 900 && scontrol update NodeName=c06 State=DRAIN Reason='bad DIMM' &&
    sleep 360 && scontrol update NodeName=c06 State=RESUME) &
fi
python3 "$here/submit.py" "$kind" "$seed" "$gap" &
submitter=$!
while kill -0 $submitter 2>/dev/null || [ -n "$(squeue --noheader)" ]; do
  { date +%s && sshare --all --long --parsable2 && sprio --long; } >>"$folder/priorities.log"
  sleep 60
done
wait $submitter

columns=JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,Timelimit,NNodes,NCPUS,AllocTRES,Priority
columns+=,ConsumedEnergyRaw,NodeList,JobName,State
if is_mixed; then
  columns+=,ReqTRES,Constraints,Reservation
  sed "s|$folder|/dev|" "$folder/gres.conf" >"$out/gres.conf"
  sacctmgr --parsable2 show event start=2024-01-01 >"$out/events.txt"
  sshare --all --parsable2 >"$out/shares.txt"
fi
grep -vF "$folder" "$SLURM_CONF" >"$out/slurm.conf"
sacct --allusers --allocations --duplicates --parsable2 --noconvert --starttime 2024-01-01 --endtime now \
  --format "$columns" >"$out/jobs.txt"
sacctmgr --parsable2 show qos >"$out/qos.txt"
sacctmgr --parsable2 show associations \
  format=Cluster,Account,ParentName,User,Partition,Share,GrpJobs,GrpTRES,GrpSubmit,GrpWall,GrpTRESMins,GrpTRESRunMins,MaxJobs,MaxTRES,MaxTRESPerNode,MaxSubmit,MaxWall,MaxTRESMins,DefaultQOS \
  >"$out/associations.txt"
