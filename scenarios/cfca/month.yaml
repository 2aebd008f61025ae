# A plausible month: 24 astronomers keep the GPUs about half busy.
#
# CfCA publishes no log, so the users and the load are assumed. The shapes are rounded figures from public logs of other
# clusters: docs/workloads.md says which.
extends: cfca
workload:
  span: 30d
  groups:
    DEFAULT:
      skew: 0.6
      daily: [5, 3, 7, 15, 17, 15, 9, 10]
      weekly: [12, 13, 11, 11, 10, 6, 7]
      overstate: {median: 2, p95: 20, min: 1}
      no_time: 25%
      time_step: 1h
      bursts: {share: 20%, size: {median: 2, p95: 4, min: 2, max: 4}}
    one-gpu:
      users: astro[01-16]
      load: 11%
      sbatch: {"-p ga40-1gpu -c 6": 1, "-p ga80-1gpu -c 6": 1}
      gpus: 1
      runtime: {median: 1h, p95: 1d}
      max_time: 7d
    sweeps:
      users: astro[01-04]
      load: 2%
      sbatch: {"-p ga40-1gpu -c 6": 1, "-p ga80-1gpu -c 6": 1}
      gpus: 1
      runtime: {median: 40m, p95: 4h}
      max_time: 12h
      bursts: {share: 100%, size: {median: 8, p95: 25, max: 40}}
    two-gpu:
      users: astro[09-20]
      load: 4%
      sbatch: {"-p ga40-2gpu -c 12": 1, "-p ga80-2gpu -c 12": 1}
      gpus: 2
      runtime: {median: 2h, p95: 1d12h}
      max_time: 4d
    four-gpu:
      users: astro[17-24]
      load: 11%
      sbatch: {"-p ga40-4gpu --cpus-per-gpu=6": 1, "-p ga80-4gpu --cpus-per-gpu=6": 1}
      gpus: {1: 4, 2: 3, 4: 3}
      runtime: {median: 2h, p95: 1d12h}
      max_time: 2d
    dgx:
      users: astro[21-24],astro[01-08]
      load: 25%
      sbatch: -p dgx-full --cpus-per-gpu=16
      gpus: {1: 5, 2: 2, 4: 2, 8: 1}
      runtime: {median: 2h, p95: 1d12h}
      max_time: 1d
      chains: {share: 5%, size: 3}
