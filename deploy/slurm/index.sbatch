#!/usr/bin/env bash
# Builds one shard for each element of the array.
# Usage: sbatch --array=1-N index.sbatch N CORPUS INDEX
#SBATCH --job-name=graft-index
#SBATCH --cpus-per-task=2
#SBATCH --mem=2G
#SBATCH --requeue
set -euo pipefail
exec "${GRAFT:-graft}" index build "$2" --out "$3" --shard "$SLURM_ARRAY_TASK_ID/$1"
