# A plausible month on the 264 A100s, from one-GPU jobs to MPI across eight nodes.
#
# The users and the load are assumed. The shapes are rounded figures from public logs of other clusters:
# docs/workloads.md says which. The CPU nodes share nothing with the GPU nodes, and are left empty.
extends: komondor
workload:
  span: 30d
  groups:
    DEFAULT:
      skew: 0.6
      daily: [5, 3, 7, 15, 17, 15, 9, 10]
      weekly: [12, 13, 11, 11, 10, 6, 7]
      overstate: {median: 2, p95: 20, min: 1}
      time_step: 30m
      bursts: {share: 20%, size: {median: 2, p95: 10, min: 2, max: 10}}
      no_time: 25%
      max_time: 7d
    single:
      users: 40
      load: 20%
      sbatch: -p gpu --cpus-per-gpu=16
      gpus: {1: 8, 2: 2}
      runtime: {median: 1h30m, p95: 1d12h}
    parallel:
      users: 15
      load: 45%
      sbatch:
        "-p gpu -N 1 --ntasks-per-node=4 -c 16": 12
        "-p gpu -N 2 --ntasks-per-node=4 -c 16": 3
        "-p gpu -N 4 --ntasks-per-node=4 -c 16": 3
        "-p gpu -N 8 --ntasks-per-node=4 -c 16": 1
      gpus: 4
      runtime: {median: 5h, p95: 3d}
      chains: {share: 5%, size: 3}
    training:
      users: 8
      load: 8%
      sbatch: -p ai --cpus-per-gpu=16
      gpus: {2: 1, 4: 2, 8: 2}
      runtime: {median: 6h, p95: 4d}
