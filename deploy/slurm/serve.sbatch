#!/usr/bin/env bash
# Serves one shard for each element of the array, until cancelled. Submit it from this folder.
# Usage: sbatch --array=1-N serve.sbatch N INDEX
#SBATCH --job-name=graft-serve
#SBATCH --cpus-per-task=1
#SBATCH --mem=4G
# shellcheck source=deploy/slurm/common.sh
source "$SLURM_SUBMIT_DIR/common.sh"
serve "index-$SLURM_ARRAY_TASK_ID" index serve "$2/shard-$SLURM_ARRAY_TASK_ID-of-$1"
