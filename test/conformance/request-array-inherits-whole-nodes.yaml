# Task 1 starts in an exclusive partition, so the rest of the array takes whole nodes in the shared partition too.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100, SchedulerParameters: bf_interval=60}
nodes:
  n[1-2]: {CPUs: 4, RealMemory: 8000}
partitions:
  whole: {Nodes: n1, Default: YES, OverSubscribe: EXCLUSIVE, PriorityTier: 2}
  shared: {Nodes: n2}
jobs:
  - {at: 0, user: ana, runtime: 2m, sbatch: "-p whole,shared --array=1-4 -t 10"}
