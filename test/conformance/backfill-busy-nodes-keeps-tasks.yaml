# Under bf_busy_nodes, job 2's trial takes an idle node too many. On 24.11 it keeps its four tasks, and so its size factor.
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
  - {at: 0, user: ana, runtime: 6m, sbatch: "-N 2 --ntasks-per-node=2 -c 2 -t 10"}
  - {at: 0, user: ana, runtime: 1m, sbatch: "-N 2 --ntasks-per-node=2 -c 2 -t 10"}
  - {at: 0, user: ana, runtime: 1m, sbatch: "-N 2 --ntasks-per-node=2 -c 2 -t 10"}
