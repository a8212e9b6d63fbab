#!/usr/bin/env bash
# Runs a sweep and a search on a real one-node Slurm, in a network namespace that has only loopback.
# Needs root, Debian's slurmctld, slurmd, slurm-client, munge and iproute2, and hoverpilot on the PATH.
set -euo pipefail
[ "${1:-}" = inside ] || exec unshare -n "$0" inside

ip link set lo up
ip address add 127.0.0.2/8 dev lo
work=$(mktemp -d)
cd "$work"
daemons=()
trap 'kill "${daemons[@]}"; wait; rm -rf "$work"' EXIT
mkdir state spool
node=$(hostname -s)
export SLURM_CONF=$work/slurm.conf MLFLOW_TRACKING_URI=sqlite:///$work/mlflow.db
cat > slurm.conf <<CONF
ClusterName=loopback
SlurmctldHost=$node(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
NodeName=$node NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=all Nodes=$node Default=YES State=UP
CONF

mungekey --create --keyfile munge.key
munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
  --pid-file="$work/munge.pid" --seed-file="$work/munge.seed" 2> munged.log &
daemons+=($!)
timeout 10 sh -c 'until [ -S munge.socket ]; do sleep 0.1; done'
slurmctld -D > slurmctld.log 2>&1 &
daemons+=($!)
slurmd -D > slurmd.log 2>&1 &
daemons+=($!)
timeout 60 sh -c 'until sinfo -h -o %t | grep -qx idle; do sleep 1; done' || { tail ./*.log; exit 1; }

hoverpilot train -m reward=balanced,smooth recipe=smoke hydra/launcher=submitit_slurm out=sweep
hoverpilot search recipe=smoke search.factor=2 trials=3 workers=2 finalists=1 final_seeds=1 \
  hydra/launcher=submitit_slurm out=search
scontrol show jobs | grep -o 'JobState=[A-Z]*'
