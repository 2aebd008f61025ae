# PreemptParameters=reclaim_licenses: job 3 preempts a job on another node for its license. Job 4 preempts only when
# that gives it all its licenses, after job 3 has ended.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 500, SchedulerParameters: bf_interval=60, Licenses: "sim:2", PreemptType: preempt/partition_prio, PreemptMode: REQUEUE, PreemptParameters: reclaim_licenses, MessageTimeout: 100}
nodes:
  c[1-2]: {CPUs: 8, RealMemory: 64000}
partitions:
  low: {Nodes: c1, Default: YES}
  high: {Nodes: c2, PriorityTier: 5}
  both: {Nodes: "c[1-2]"}
jobs:
  - {at: 0, user: ana, runtime: 8m, sbatch: "-p both -L sim -t 10"}
  - {at: 0, user: ana, runtime: 8m, sbatch: "-L sim -t 10"}
  - {at: 2m, user: ben, runtime: 3m, sbatch: "-p high -L sim -t 5"}
  - {at: 3m, user: ben, runtime: 2m, sbatch: "-p high -L sim:2 -t 5"}
