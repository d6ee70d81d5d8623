#!/usr/bin/env bash
# Remakes a run's results. It needs no GPU and no server.
#
#   sbatch --ntasks=16 --time=30:00 reduce.sbatch OUT [options of `biasgrid reduce`]
#
#SBATCH --job-name=biasgrid-reduce
export OPENBLAS_NUM_THREADS=1
exec srun --mpi=pmix --kill-on-bad-exit biasgrid reduce "$@"
