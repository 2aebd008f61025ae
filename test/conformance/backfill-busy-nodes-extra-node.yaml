# With bf_busy_nodes, a trial takes one idle node even when the busy ones were enough, and limits are tested on them all.
# So backfill finds job 3 over bob's limit, although the two nodes that it asks for are within it.
extends: clusters/small.yaml
config: {SchedulerParameters: "bf_interval=60,bf_busy_nodes"}
qos:
  normal: {MaxTRESPerJob: node=2}
jobs:
  - {at: 0, user: alice, runtime: 5m, sbatch: "-N 2 --ntasks-per-node=16 -t 10"}
  - {at: 0, user: alice, runtime: 5m, sbatch: "-n 16 -t 10"}
  - {at: 1m, user: bob, runtime: 2m, sbatch: "-N 2 -c 2 -t 5"}
