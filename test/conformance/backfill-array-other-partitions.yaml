# Once backfill has started a task of an array, it does not try the array in its other partitions in that cycle.
extends: clusters/small.yaml
partitions:
  gpu: {Nodes: "n[1-4]", Default: YES, PriorityTier: 2}
  left: {Nodes: n3}
  right: {Nodes: n4}
jobs:
  - {at: 0, user: alice, runtime: 9m, sbatch: "-N 2 --exclusive -t 10"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-N 4 --exclusive -t 2"}
  - {at: 1m, user: bob, runtime: 3m, sbatch: "-p left,right --exclusive -t 4 -a 1-3"}
