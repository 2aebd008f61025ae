# In one backfill cycle job 4 preempts job 1, whose other node, n2, is then completing. Job 5 takes n3 and starts at once.
# Job 3 only keeps the main scheduler from reaching them.
start: 2024-04-01T00:00
config: {PreemptType: preempt/partition_prio, PreemptMode: REQUEUE, DefMemPerCPU: 100, SchedulerParameters: bf_interval=60}
nodes:
  n[1-3]: {CPUs: 4, RealMemory: 8000}
  big: {CPUs: 8, RealMemory: 8000}
partitions:
  main: {Nodes: ALL, Default: YES, PriorityTier: 2, PreemptMode: "OFF"}
  scavenge: {Nodes: "n[1-2]", PriorityTier: 1}
jobs:
  - {at: 0, user: ana, runtime: 30m, sbatch: "-p scavenge -N 2 -n 8 -t 60"}
  - {at: 0, user: ben, runtime: 30m, sbatch: "-c 8 -t 60"}
  - {at: 1m, user: ben, runtime: 30m, sbatch: "-c 8 -t 60"}
  - {at: 2m, user: chen, runtime: 20m, sbatch: "-w n1 -c 4 -t 30"}
  - {at: 2m, user: chen, runtime: 20m, sbatch: "-c 4 -t 30"}
