#!/usr/bin/env bash
# Works for the coordinator, one task for each CPU. Submit it from this folder.
# Usage: sbatch --array=1-N --dependency=after:COORDINATOR_JOB worker.sbatch
#SBATCH --job-name=graft-worker
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=8G
#SBATCH --requeue
# shellcheck source=deploy/slurm/common.sh
source "$SLURM_SUBMIT_DIR/common.sh"

for _ in $(seq 60); do
    if [ -s "$cluster/coordinator.url" ]; then
        exec "$graft" worker "$(cat "$cluster/coordinator.url")" \
            --token-file "$cluster/token" --jobs "$SLURM_CPUS_PER_TASK"
    fi
    sleep 2
done
echo "No coordinator is running: its run is over, or its job failed." >&2
exit 1
