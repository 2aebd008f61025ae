# A job of an exclusive partition cannot have a node that is larger than MaxCPUsPerNode. Slurm 24.11's backfill overlooks
# that, and plans job 2 on the idle n1, which keeps job 3 waiting. 26.05 plans it on s1, and backfills job 3.
extends: clusters/small.yaml
nodes:
  s1: {CPUs: 8, Sockets: 1, CoresPerSocket: 8, RealMemory: 64000}
partitions:
  whole: {Nodes: "s1,n1", OverSubscribe: EXCLUSIVE, MaxCPUsPerNode: 8, PriorityTier: 2}
jobs:
  - {at: 0, user: alice, runtime: 5m, sbatch: "-p whole -t 10"}
  - {at: 1m, user: bob, runtime: 2m, sbatch: "-p whole -t 10"}
  - {at: 1m, user: carol, runtime: 2m, sbatch: "-N 4 -t 5"}
