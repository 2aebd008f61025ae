# PreemptMode=SUSPEND,GANG: job 3 suspends job 1, whose time limit stands still. Job 5 cannot suspend job 4, because a
# suspended job keeps its GPUs. Job 6 is in a partition whose mode is REQUEUE.
#> 3m squeue -o "%i %T %t %M %L %N"
#> 3m sinfo -N -o "%N %P %T %C"
#> 6m squeue -o "%i %T %M %L"
start: 2024-04-01T00:00
config: {DefMemPerCPU: 500, SchedulerParameters: bf_interval=60, PreemptType: preempt/partition_prio, PreemptMode: "SUSPEND,GANG", MessageTimeout: 100}
nodes:
  c1: {CPUs: 8, RealMemory: 64000}
  g1: {CPUs: 8, RealMemory: 64000, Gres: "gpu:2"}
  r1: {CPUs: 4, RealMemory: 64000}
partitions:
  low: {Nodes: "c1,g1", Default: YES}
  scavenge: {Nodes: r1, PreemptMode: REQUEUE}
  high: {Nodes: "c1,g1,r1", PriorityTier: 5}
jobs:
  - {at: 0, user: ana, runtime: 20m, sbatch: "-w c1 -c 4 -t 6"}
  - {at: 0, user: ana, runtime: 8m, sbatch: "-w c1 -c 4 -t 10"}
  - {at: 2m, user: ben, runtime: 3m, sbatch: "-p high -w c1 -c 2 -t 5"}
  - {at: 2m, user: ana, runtime: 5m, sbatch: "-c 8 --gres=gpu:2 -t 10"}
  - {at: 4m, user: ben, runtime: 2m, sbatch: "-p high -c 8 --gres=gpu:2 -t 5"}
  - {at: 4m, user: ana, runtime: 3m, sbatch: "-p scavenge -c 4 -t 5"}
  - {at: 5m, user: ben, runtime: 1m, sbatch: "-p high -w r1 -c 4 -t 5"}
