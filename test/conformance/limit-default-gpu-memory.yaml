# Under DefMemPerGPU, backfill reckons a job that it plans at a whole node's memory. The main scheduler does not.
extends: clusters/small.yaml
config: {DefMemPerGPU: 4000, SchedulerParameters: bf_interval=120}
qos:
  normal: {MaxTRESPerJob: mem=32000}
jobs:
  - {at: 0, user: alice, runtime: 5m, sbatch: "-n 64 --mem=1000 -t 10"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "--gres=gpu:1 -t 10"}
