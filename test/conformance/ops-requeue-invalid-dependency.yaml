# Job 2 is cancelled for its dependency, and then requeued. It keeps its Reason, and is not cancelled again.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100, DependencyParameters: kill_invalid_depend, SchedulerParameters: bf_interval=60}
nodes:
  n1: {CPUs: 4, RealMemory: 8000}
partitions:
  p: {Nodes: n1, Default: YES}
jobs:
  - {at: 0, user: ana, runtime: 1m, sbatch: "-t 10", exit_code: 1}
  - {at: 0, user: ana, runtime: 1m, sbatch: "-t 10 -d afterok:1"}
events: [{at: 2m, command: scontrol requeue 2}]
