# With the default MessageTimeout of 10, job 3 may preempt again after 40 s, so job 2 is requeued at 180 s.
start: 2024-04-01T09:00
config: {PreemptType: preempt/partition_prio, PreemptMode: REQUEUE, DefMemPerCPU: 100, SchedulerParameters: bf_interval=60}
nodes:
  n[1-2]: {CPUs: 4, RealMemory: 8000}
partitions:
  urgent: {Nodes: ALL, PriorityTier: 3, PreemptMode: "OFF"}
  main: {Nodes: ALL, Default: YES, PriorityTier: 2, PreemptMode: "OFF"}
  scavenge: {Nodes: ALL, PriorityTier: 1, GraceTime: 60}
jobs:
  - {at: 0, user: ana, runtime: 30m, sbatch: "-p scavenge -c 4 -t 60"}
  - {at: 0, user: ana, runtime: 30m, sbatch: "-p scavenge -c 4 -t 60"}
  - {at: 1m, user: ben, runtime: 20m, sbatch: "-c 4 -t 30"}
  - {at: 2m, user: chen, runtime: 20m, sbatch: "-p urgent -c 4 -t 30"}
