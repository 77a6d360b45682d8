#!/usr/bin/env bash
# Usage: stopped.sh CLASSPATH [UCX_PREFIX]
# In the guest of itests/softroce-vm: runs StoppedTarget with the default sizes, without a limit on pinned memory and
# with that of an ordinary user.
set -euo pipefail
export UCX_TLS=rc_verbs,ud_verbs UCX_UD_VERBS_ETH_DGID_CHECK=n UCX_RC_VERBS_RETRY_COUNT=5 UCX_RC_VERBS_TIMEOUT=100ms
export JSHMEM_JOB_JOIN_TIMEOUT=10m
run=(bin/jshmem run -n 2 -p 'spml=^shm' -J -XX:TieredStopAtLevel=1 -cp "$1" io.jshmem.itests.rdma.StoppedTarget)

for library in "" ${2:+"$2/lib/libucp.so.0"}; do
  export JSHMEM_SPML_RDMA_LIBRARY=$library
  "${run[@]}" 2500000
  (ulimit -l 8192 && exec setpriv --bounding-set -ipc_lock "${run[@]}" 1200000)
done
