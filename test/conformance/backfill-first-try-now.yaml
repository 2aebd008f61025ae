# Backfill's first try does not stop at --ntasks-per-node, so job 2 is planned on the busy node, and job 3 gets the idle one.
extends: clusters/small.yaml
config: {SchedulerParameters: "bf_interval=60,assoc_limit_stop"}
partitions:
  batch: {Nodes: "n[1-2]", Default: YES}
qos:
  normal: {MaxTRESPerUser: cpu=12}
jobs:
  - {at: 0, user: alice, runtime: 4m, sbatch: "-w n2 -c 10 -t 30"}
  - {at: 10s, user: alice, runtime: 1m, sbatch: "-N 1 --ntasks-per-node=4 -t 30"}
  - {at: 10s, user: bob, runtime: 1m, sbatch: "-c 12 -t 20"}
