# A plausible month on the GPU partitions, with caps that double each weekend.
#
# The users and the load are assumed. The shapes are rounded figures from public logs of other clusters:
# docs/workloads.md says which. The CPU nodes share nothing with the GPU nodes, and are left empty.
extends: austral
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
      max_time: 1d
      runtime: {median: 2h, p95: 1d12h}
    # Loads are shares of all 135 GPUs and MIG slices.
    hpc:
      users: 12
      load: 25%
      sbatch: {"-p gpu --cpus-per-gpu=16": 3, "-p gpu_all --cpus-per-gpu=16": 1}
      gpus: {1: 4, 2: 2, 4: 2, 8: 2}
      chains: {share: 5%, size: 3}
    learning:
      users: 20
      load: 16%
      sbatch: -p hpda --cpus-per-gpu=16
      gpus: {1: 8, 2: 1, 4: 1}
      max_time: 2d
    large-models:
      users: 8
      load: 8%
      sbatch: -p gpu_h200 --cpus-per-gpu=12
      gpus: {1: 2, 2: 1, 4: 1}
    slices:
      users: 15
      load: 6%
      sbatch:
        "-p hpda_mig -c 4 --gres=gpu:a100_1g.10gb:1": 3
        "-p hpda_mig -c 4 --gres=gpu:a100_2g.20gb:1": 5
        "-p hpda_mig -c 4 --gres=gpu:a100_3g.40gb:1": 1
    amd:
      users: 3
      load: 2%
      sbatch: -p amdgpu --cpus-per-gpu=8
      gpus: {1: 2, 4: 1}
      max_time: 3d
    debug:
      users: hpc[01-12]
      jobs_per_day: 15
      sbatch: -p gpu_debug -c 8
      gpus: 1
      runtime: {median: 3m, p95: 25m}
      max_time: 30m
      bursts: null
