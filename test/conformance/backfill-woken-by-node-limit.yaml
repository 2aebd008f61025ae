# The database hears of job 2's PartitionNodeLimit too. So its limit is news when it comes back, and wakes backfill again.
extends: clusters/small.yaml
config: {SchedulerParameters: "bf_interval=60"}
partitions:
  narrow: {Nodes: "n[1-4]", Default: YES, MaxNodes: 1}
qos:
  normal: {MaxTRESPerUser: cpu=32}
jobs:
  - {at: 0, user: alice, runtime: 5m, sbatch: "-c 16 -t 20"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-n 32 --ntasks-per-node=16 -t 20"}
  - {at: 0, user: alice, runtime: 9m, sbatch: "-c 16 -t 20 -d afterok:1"}
