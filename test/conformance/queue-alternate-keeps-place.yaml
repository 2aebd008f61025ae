# An Alternate takes its partition's place in a job's list, whatever its own tier. So `gpu` is looked at after
# `closed`, and takes back that partition's Reason.
extends: clusters/small.yaml
partitions:
  gpu: {Nodes: "n[1-2]", Default: YES, PriorityTier: 3}
  closed: {Nodes: n3, State: DOWN, PriorityTier: 2}
  retired: {Nodes: n4, State: INACTIVE, Alternate: gpu}
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "-N 2 --exclusive -t 4"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-p retired,closed -t 2"}
