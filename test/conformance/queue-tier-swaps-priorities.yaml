# A change of tier sorts job 2's partitions again, but not its priorities. Until the next tick it has the low one in
# `good`, and job 3 passes it there.
extends: clusters/small.yaml
config: {PriorityWeightPartition: 1000}
partitions:
  good: {Nodes: "n[1-2]", Default: YES, PriorityJobFactor: 10}
  poor: {Nodes: "n[3-4]", PriorityJobFactor: 1}
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-N 2 --exclusive -t 3"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-p good,poor -N 2 --exclusive -w n[1-2] -t 2"}
  - {at: 0, user: carol, runtime: 1m, sbatch: "-N 2 --exclusive -t 2"}
events:
  - {at: 1m, command: "scontrol update PartitionName=poor PriorityTier=2"}
