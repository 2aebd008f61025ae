# A plausible month: long CPU jobs, short ones that borrow the GPU nodes, and work on the K80s.
#
# The users and the load are assumed. The shapes are rounded figures from public logs of other clusters:
# docs/workloads.md says which.
extends: lille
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
      max_time: 3d
    short:
      users: 12
      jobs_per_day: 60
      sbatch: {"-p short -n 1": 6, "-p short -n 4": 2, "-p short -n 16": 1, "-p short -n 32": 1}
      runtime: {median: 10m, p95: 1h}
      time_step: 10m
      max_time: 1h
    long:
      users: 15
      load: 50% # of all 176 cores; the partition has 128
      sbatch: {"-p long -n 1": 4, "-p long -n 4": 3, "-p long -n 8": 2, "-p long -n 16": 1}
      runtime: {median: 2h, p95: 1d12h}
    cuda:
      users: 6
      load: 55%
      sbatch: -p gpu --cpus-per-gpu=4
      gpus: {1: 8, 2: 1, 4: 1}
      runtime: {median: 1h, p95: 1d}
    phi:
      users: 2
      jobs_per_day: 2
      sbatch: -p mic --gres=mic:1 -c 8
      runtime: {median: 1h, p95: 12h}
