# Job 2 waits on MaxMemPerLimit and is in no queue, but it still outranks job 5 at submission, which gets the Reason
# Priority. The pass that follows ends at default_queue_depth, before job 5.
start: 2024-01-01T00:00
config: {DefMemPerCPU: 100, SchedulerParameters: default_queue_depth=1}
nodes:
  n1: {CPUs: 4, RealMemory: 8000}
partitions:
  main: {Nodes: n1, Default: YES, MaxMemPerNode: 4000}
qos:
  normal: {MaxJobsPerUser: 1}
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-t 5"}
  - {at: 0, user: carol, runtime: 1m, sbatch: "-t 5 --mem=6000"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5"}
  - {at: 10s, user: bob, runtime: 1m, sbatch: "-t 5"}
