# A job that has run in an exclusive partition is --exclusive for good: requeued, it takes a whole node elsewhere too.
extends: clusters/small.yaml
partitions:
  whole: {Nodes: n1, OverSubscribe: EXCLUSIVE, PriorityTier: 2}
  shared: {Nodes: "n[2-4]", Default: YES}
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-p whole,shared -n 1 -t 3 --requeue"}
  - {at: 1m, user: bob, runtime: 4m, sbatch: "-p whole -n 1 -t 5"}
events:
  - {at: 90s, command: "scontrol requeue 1"}
