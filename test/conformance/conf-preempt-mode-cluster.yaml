# On a partition, PreemptMode=CLUSTER means OFF and not the cluster's mode: job 2 waits for job 1.
start: 2024-01-01T00:00
config: {DefMemPerCPU: 100, PreemptType: preempt/partition_prio, PreemptMode: CANCEL}
nodes:
  n1: {CPUs: 4, RealMemory: 4000}
partitions:
  low: {Nodes: n1, Default: "YES", PreemptMode: CLUSTER}
  high: {Nodes: n1, PriorityTier: 5}
jobs:
  - {at: 0, user: alice, runtime: 5m, sbatch: "-n 4 -t 10"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-p high -n 4 -t 10"}
