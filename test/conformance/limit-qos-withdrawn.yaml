# A job whose QOS is taken from its user is told so only if a pass reaches it, which none does with one that is too wide.
extends: clusters/small.yaml
partitions:
  gpu: {MaxNodes: 2}
qos:
  high: {Priority: 10}
users:
  alice: {QOS: "normal,high", DefaultQOS: normal}
jobs:
  - {at: 0, user: bob, runtime: 5m, sbatch: "-N 2 --gres=gpu:4 -t 10"}
  - {at: 0, user: carol, runtime: 5m, sbatch: "-N 2 --gres=gpu:4 -t 10"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "-q high --gres=gpu:1 -t 10"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "-q high -N 3 -t 10"}
events:
  - {at: 2m, command: "sacctmgr modify user alice set QOS-=high"}
