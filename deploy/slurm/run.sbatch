#!/usr/bin/env bash
# Runs one share of an experiment for each element of the array, with no coordinator.
# Usage: sbatch --array=1-N run.sbatch N EXPERIMENT OUT
#SBATCH --job-name=graft-run
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=8G
#SBATCH --requeue
set -euo pipefail
exec "${GRAFT:-graft}" run "$2" --out "$3" --shard "$SLURM_ARRAY_TASK_ID/$1" --jobs "$SLURM_CPUS_PER_TASK"
