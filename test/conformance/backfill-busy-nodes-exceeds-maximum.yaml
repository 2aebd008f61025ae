# Under bf_busy_nodes, job 3's trial fills its -N 2 with busy nodes that are too small, and then goes on taking idle ones.
# That plan keeps job 4 off the idle nodes.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100, SchedulerParameters: "bf_interval=60,bf_busy_nodes"}
nodes:
  big1: {CPUs: 16, RealMemory: 8000}
  n[1-4]: {CPUs: 4, RealMemory: 8000}
partitions:
  p: {Nodes: ALL, Default: YES}
jobs:
  - {at: 0, user: ana, runtime: 6m, sbatch: "-c 16 -t 60"}
  - {at: 0, user: ana, runtime: 6m, sbatch: "-N 2 -n 8 -t 10"}
  - {at: 1m, user: ben, runtime: 1m, sbatch: "-N 2 -n 14 -t 10"}
  - {at: 1m, user: chen, runtime: 1m, sbatch: "-t 30"}
