# Job 1 fails, and one queue build cancels jobs 2 and 3, so the main scheduler starts job 4. Job 5 is new in that build.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100, DependencyParameters: kill_invalid_depend, SchedulerParameters: bf_interval=60}
nodes:
  n1: {CPUs: 4, RealMemory: 8000}
partitions:
  p: {Nodes: n1, Default: YES}
jobs:
  - {at: 0, user: ana, runtime: 2m, sbatch: "-t 10", exit_code: 1}
  - {at: 0, user: ana, runtime: 1m, sbatch: "-t 10 -d afterok:1"}
  - {at: 0, user: ana, runtime: 1m, sbatch: "-t 10 -d afterok:2"}
  - {at: 0, user: ana, runtime: 1m, sbatch: "-t 10 -d afterany:3"}
  - {at: 2m, user: ben, runtime: 1m, sbatch: "-t 10"}
