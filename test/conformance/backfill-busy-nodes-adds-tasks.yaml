# As backfill-busy-nodes-keeps-tasks, but without -c. The extra node of job 2's trial then adds tasks, and lowers its priority.
start: 2024-04-01T00:00
config:
  DefMemPerCPU: 100
  PriorityWeightJobSize: 10000
  PriorityFavorSmall: YES
  SchedulerParameters: bf_interval=60,bf_busy_nodes
nodes:
  n[1-3]: {CPUs: 4, RealMemory: 8000}
partitions:
  p: {Nodes: ALL, Default: YES}
jobs:
  - {at: 0, user: ana, runtime: 6m, sbatch: "-N 2 --ntasks-per-node=4 -t 10"}
  - {at: 0, user: ana, runtime: 1m, sbatch: "-N 2 --ntasks-per-node=4 -t 10"}
  - {at: 0, user: ana, runtime: 1m, sbatch: "-N 2 --ntasks-per-node=4 -t 10"}
