# A waiting exclusive job is held against GPU limits with all the GPUs of its nodes, and so blocks nobody.
extends: clusters/small.yaml
config: {SchedulerParameters: bf_interval=600}
qos:
  normal: {MaxTRESPerJob: gres/gpu=2}
jobs:
  - {at: 0, user: alice, runtime: 5m, sbatch: "-N 4 -t 10"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "--exclusive --gres=gpu:1 -t 10"}
  - {at: 2m, user: carol, runtime: 1m, sbatch: "--gres=gpu:1 -t 10"}
