# A list that begins with a root-only partition leaves a job without -N asking for more nodes than there are.
# A partition's CPUs include specialised ones, and MinNodes can make a request for GPUs invalid.
extends: clusters/small.yaml
nodes:
  n[1-4]: {CoreSpecCount: 2}
partitions:
  admin: {Nodes: "n[1-4]", RootOnly: YES}
  wide: {Nodes: "n[1-4]", MinNodes: 2}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p admin,gpu -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p admin,gpu -N 1 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p gpu,admin -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p admin,gpu -n 2 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide --gpus=1 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-n 60 -H -t 5"}
events:
  - {at: 1m, command: "scontrol release 6"}
