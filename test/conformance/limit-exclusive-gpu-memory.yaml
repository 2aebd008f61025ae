# While an exclusive job waits for nodes, the main scheduler's limits see the GRES of whole nodes in place of those it
# asked for, and so miss its --mem-per-gpu. Job 2 is over its limit, yet closes the partition: only backfill starts job 3.
extends: clusters/small.yaml
config: {SchedulerParameters: "bf_interval=60,defer"}
qos:
  normal: {MaxTRESPerNode: mem=20000}
jobs:
  - {at: 0, user: bob, runtime: 5m, sbatch: "-N 4 -t 10"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "--gres=gpu:2 --mem-per-gpu=15000 --exclusive -t 10"}
  - {at: 1m, user: carol, runtime: 1m, sbatch: "-t 20"}
