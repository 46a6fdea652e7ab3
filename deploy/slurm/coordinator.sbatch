#!/usr/bin/env bash
# Hands out an experiment's tasks until all are done. Submit it from this folder.
# Usage: sbatch coordinator.sbatch EXPERIMENT OUT
#SBATCH --job-name=graft-coordinator
#SBATCH --cpus-per-task=1
#SBATCH --mem=1G
#SBATCH --requeue
# shellcheck source=deploy/slurm/common.sh
source "$SLURM_SUBMIT_DIR/common.sh"
serve coordinator coordinator "$1" --out "$2"
