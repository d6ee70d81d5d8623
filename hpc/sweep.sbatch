#!/usr/bin/env bash
# Repeats a bootstrap over lists of settings. It needs no GPU and no server.
#
#   sbatch --ntasks=64 --time=1:00:00 sweep.sbatch TABLE --mean y --units row,question --seeds 1,2,3 --out sweep.h5
#
#SBATCH --job-name=biasgrid-sweep
export OPENBLAS_NUM_THREADS=1
exec srun --mpi=pmix --kill-on-bad-exit biasgrid sweep "$@"
