# A job over a partition's limit on GPUs, CPUs or time never runs.
#
# Slurm accepts jobs 1 and 2, and leaves them pending for ever. Job 3 is refused: ga40 allows a job 24 CPUs, though its
# two nodes have more. The same request runs in ga80, whose limit is 28.
extends: cfca
jobs:
  - {at: 0, user: alice, runtime: 1h, sbatch: "-p ga40-1gpu --gres=gpu:2 -t 2:00:00"}
  - {at: 0, user: alice, runtime: 1h, sbatch: "-p dgx-full --gres=gpu:1 -t 2-00:00:00"}
  - {at: 0, user: bob, runtime: 1h, sbatch: "-p ga40-4gpu -N 2 -n 26 --gres=gpu:2 -t 2:00:00"}
  - {at: 0, user: carol, runtime: 1h, sbatch: "-p ga80-4gpu -N 2 -n 26 --gres=gpu:2 -t 2:00:00"}
