# Job 1 exits in its grace time twice. Each such requeue counts against MaxBatchRequeue, so the second holds it.
# Only an administrator can release it.
start: 2024-01-01T00:00
config: {PreemptType: preempt/partition_prio, PreemptMode: REQUEUE, MaxBatchRequeue: 2, SchedulerParameters: bf_interval=60}
nodes:
  n1: {CPUs: 4, RealMemory: 8000}
partitions:
  low: {Nodes: n1, Default: YES, GraceTime: 300}
  high: {Nodes: n1, PriorityTier: 2}
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-n 4 -t 30"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-p high -n 4 -t 5"}
  - {at: 6m, user: bob, runtime: 1m, sbatch: "-p high -n 4 -t 5"}
events:
  - {at: 11m, user: alice, command: scontrol release 1}
  - {at: 13m, command: scontrol release 1}
