# Sourced. Gives a script a Slurm of one node that listens on loopback only.

# start_slurm FOLDER [LINE...]: the lines go to slurm.conf, and must describe the node $slurm_host and its partitions.
slurm_host=$(hostname -s)
start_slurm() {
  prepare_slurm "$@" || return
  start_daemon slurmctld -D
  start_daemon slurmd -D
  await all_nodes_are_idle
}

# Its first half, which writes slurm.conf and starts munge.
prepare_slurm() {
  slurm_folder=$1
  shift
  # The daemons bind to the address of the host's name.
  case $(getent ahostsv4 "$slurm_host" | awk 'NR == 1 { print $1 }') in
    127.*) ;;
    *) echo "Slurm would listen beyond loopback: add $slurm_host to 127.0.0.1 in /etc/hosts" >&2 && return 1 ;;
  esac
  install -d -m 755 "$slurm_folder"
  export SLURM_CONF=$slurm_folder/slurm.conf
  printf '%s\n' ClusterName=test "SlurmctldHost=$slurm_host(127.0.0.1)" SlurmctldPort=26817 SlurmdPort=26818 \
    CommunicationParameters=NoCtldInAddrAny,NoInAddrAny "SlurmUser=$(id -un)" "SlurmdUser=$(id -un)" \
    "AuthInfo=socket=$slurm_folder/munge" "StateSaveLocation=$slurm_folder/state" "SlurmdSpoolDir=$slurm_folder/%n" \
    "SlurmctldPidFile=$slurm_folder/slurmctld.pid" "SlurmdPidFile=$slurm_folder/%n.pid" \
    ProctrackType=proctrack/linuxproc TaskPlugin=task/none MpiDefault=none MailProg=/bin/true \
    SelectType=select/cons_tres "SelectTypeParameters=${slurm_resources-CR_CPU}" SlurmdParameters=config_overrides \
    "$@" >"$SLURM_CONF"

  local PATH=$PATH:/usr/sbin
  mungekey --create --keyfile="$slurm_folder/key"
  slurm_daemons=()
  start_daemon munged --foreground --socket="$slurm_folder/munge" --key-file="$slurm_folder/key" \
    --pid-file="$slurm_folder/munged.pid" --seed-file="$slurm_folder/seed"
  await test -S "$slurm_folder/munge"
}

start_daemon() {
  PATH=$PATH:/usr/sbin "$@" >>"$slurm_folder/$1.log" 2>&1 &
  slurm_daemons+=($!)
}

all_nodes_are_idle() { [ "$(sinfo -h -o %t | sort -u)" = idle ]; }

stop_slurm() {
  [ -n "${slurm_daemons-}" ] || return 0
  scancel --user="$(id -un)" --quiet || true
  kill "${slurm_daemons[@]}"
  wait "${slurm_daemons[@]}" || true
}

# Repeats a command until it succeeds, for up to a minute.
await() {
  local deadline=$((SECONDS + 60))
  until "$@" >/dev/null 2>&1; do
    if [ $SECONDS -ge $deadline ]; then
      echo "Still false after a minute: $*" >&2
      tail "$slurm_folder"/*.log >&2
      return 1
    fi
    sleep 0.2
  done
}
