# 26.05 words job 4's Reason by its last trial, which is the one without job 3. Only that trial reaches the switches.
start: 2024-04-01T00:00
config: {PreemptType: preempt/partition_prio, PreemptMode: REQUEUE, DefMemPerCPU: 100, SchedulerParameters: bf_interval=60}
nodes:
  n[1-2]: {CPUs: 4, RealMemory: 8000}
switches:
  leaf: {Nodes: "n[1-2]"}
partitions:
  main: {Nodes: ALL, Default: YES, PriorityTier: 2, PreemptMode: "OFF"}
  scavenge: {Nodes: ALL, PriorityTier: 1}
jobs:
  - {at: 0, user: ana, runtime: 3m, sbatch: "-w n2 -c 4 -t 10"}
  - {at: 0, user: ana, runtime: 3m, sbatch: "-w n1 -c 2 -t 10"}
  - {at: 0, user: ben, runtime: 3m, sbatch: "-p scavenge -w n1 -c 2 -t 10"}
  - {at: 1m, user: chen, runtime: 1m, sbatch: "-n 4 -t 10"}
