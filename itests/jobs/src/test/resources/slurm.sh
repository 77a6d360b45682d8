#!/usr/bin/env bash
# Usage, inside cluster.sh: slurm.sh COMMAND...
# Runs a command beside a Slurm of one node, whose daemons end with that cluster.
set -euo pipefail

state=$HOME/slurm
mkdir -p "$state"
export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<CONFIG
ClusterName=test
SlurmctldHost=front
SlurmUser=tester
SlurmdUser=tester
AuthType=auth/none
CredType=cred/none
MpiDefault=none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
StateSaveLocation=$state
SlurmdSpoolDir=$state
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
NodeName=front CPUs=8
PartitionName=all Nodes=front Default=YES
CONFIG
slurmctld -D >"$state/slurmctld.log" 2>&1 </dev/null &
slurmd -D >"$state/slurmd.log" 2>&1 </dev/null &
until [[ $(sinfo -h -o %T 2>/dev/null) == idle ]]; do
  ((SECONDS < 60)) || { cat "$state"/*.log >&2 && exit 99; }
  sleep 0.1
done
"$@"
