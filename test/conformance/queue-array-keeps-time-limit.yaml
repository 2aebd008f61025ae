# An array without a time limit keeps the one that its first task was given, although MaxTime is raised.
# A running job that is shrunk gives its last nodes back.
extends: clusters/small.yaml
partitions:
  short: {Nodes: n1, MaxTime: 2}
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "-p short -a 1-2%1"}
  - {at: 0, user: bob, runtime: 5m, sbatch: "-N 3 -x n1 -c 16 -t 10"}
  - {at: 0, user: carol, runtime: 1m, sbatch: "-x n1 -t 10"}
events:
  - {at: 1m, command: "scontrol update PartitionName=short MaxTime=10"}
  - {at: 2m, user: bob, command: "scontrol update JobId=2 NumNodes=2"}
