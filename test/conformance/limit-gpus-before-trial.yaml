# Until backfill has tried a job, its per-node GPUs count for one node, however many it will need.
extends: clusters/small.yaml
config: {SchedulerParameters: bf_interval=180}
qos:
  normal: {MaxTRESPerUser: gres/gpu=3}
jobs:
  - {at: 0, user: alice, runtime: 6m, sbatch: "-n 64 -t 10"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-n 32 --gres=gpu:2 -t 10"}
  - {at: 1m, user: carol, runtime: 1m, sbatch: "-t 10"}
