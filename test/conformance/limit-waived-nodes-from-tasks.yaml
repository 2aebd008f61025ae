# PartitionMaxNodes frees a job from MaxNodes only if it has a maximum of its own. 26.05 takes one from the tasks, so
# job 1 runs there and waits on 24.11.
extends: clusters/small.yaml
partitions:
  gpu: {MaxNodes: 1}
qos:
  normal: {Flags: PartitionMaxNodes}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-n 4 --ntasks-per-node=2 -t 2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-N 2 -t 2"}
