# Powered-down nodes come last whatever their Weight. A job is CONFIGURING while they boot, and then starts anew. A node
# takes no job during its SuspendTimeout, and one that exceeds its ResumeTimeout is set DOWN.
#> 2m sinfo -N -o "%N %T %t"
#> 2m squeue -o "%i %T %t %N"
#> 8m sinfo -N -o "%N %T %t"
#> 15m sinfo -N -o "%N %T %t"
start: 2024-04-01T00:00
config: {DefMemPerCPU: 500, SchedulerParameters: bf_interval=60, SuspendTime: 119, SuspendTimeout: 179, ResumeTimeout: 239, BootDuration: 2m, SuspendExcNodes: s1}
nodes:
  d1: {CPUs: 4, RealMemory: 8000, State: CLOUD}
  s1: {CPUs: 4, RealMemory: 8000, Weight: 10}
  slow1: {CPUs: 4, RealMemory: 8000, State: CLOUD, BootDuration: 10m}
partitions:
  main: {Nodes: "d1,s1", Default: YES}
  slow: {Nodes: slow1}
jobs:
  - {at: 0, user: ana, runtime: 15m, sbatch: "-c 4 -t 20"}
  - {at: 1m, user: ben, runtime: 2m, sbatch: "-c 2 -t 3"}
  - {at: 2m, user: ben, runtime: 5m, sbatch: "-c 2 -t 2"}
  - {at: 3m, user: ana, runtime: 2m, sbatch: "-p slow -t 5"}
  - {at: 7m, user: ana, runtime: 1m, sbatch: "--hold"}  # so that backfill runs before the scan, whatever else wakes it
  - {at: 8m, user: ben, runtime: 1m, sbatch: "-c 2 -t 3"}
events:
  - {at: 14m, command: scontrol update NodeName=s1 State=POWER_DOWN_ASAP}
