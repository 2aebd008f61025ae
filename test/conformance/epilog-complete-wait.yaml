# A COMPLETING job keeps its whole node, its licenses and its dependants waiting. CompleteWait also stops the other
# partition, for a shorter time. The prolog counts towards the time limit.
#> 4m sinfo -N -o "%N %T %t"
#> 4m squeue -o "%i %T %t"
start: 2024-04-01T00:00
config: {DefMemPerCPU: 500, SchedulerParameters: bf_interval=60, Licenses: "sim:1", PrologDuration: 1m, EpilogDuration: 3m, CompleteWait: 59}
nodes:
  c[1-2]: {CPUs: 4, RealMemory: 8000}
partitions:
  one: {Nodes: c1, Default: YES}
  two: {Nodes: c2}
jobs:
  - {at: 0, user: ana, runtime: 2m, sbatch: "-L sim -t 5"}
  - {at: 1m, user: ben, runtime: 3m, sbatch: "-p two -L sim -t 3"}
  - {at: 1m, user: ben, runtime: 2m, sbatch: "-p two -d afterok:1 -t 5"}
  - {at: 3m, user: ana, runtime: 6m, sbatch: "-p two -t 10"}
  - {at: 4m, user: ana, runtime: 2m, sbatch: "-t 5"}
events:
  - {at: 8m, command: scontrol requeue 4}
