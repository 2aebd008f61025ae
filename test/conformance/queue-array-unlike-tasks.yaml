# Once a task of an array has failed in a partition, a pass skips the others there, even one that asks for less. Task 2
# has had its memory cut and would fit, but it shows the Reason of task 1, and waits behind it.
extends: clusters/small.yaml
partitions:
  gpu: {Nodes: n1, Default: YES}
qos:
  normal: {MaxTRESPerUser: mem=40000}
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "--mem=30000 -t 4"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--mem=20000 -t 2 -a 1-2"}
events:
  - {at: 1m, user: alice, command: "scontrol update JobId=2_1 MinMemoryNode=21000"}
  - {at: 1m, user: alice, command: "scontrol update JobId=2_2 MinMemoryNode=2000"}
