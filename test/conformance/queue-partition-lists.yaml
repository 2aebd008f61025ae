# Under INCR_ONLY, a change to any partition lets the priority of a job with a list of partitions fall: job 3 passes
# job 2. Job 4 is not held for its constraints, since it has a list, although Alternate has left only `gpu` in it.
extends: clusters/small.yaml
config: {PriorityFlags: INCR_ONLY, PriorityWeightFairshare: 10000}
partitions:
  gpu: {Nodes: "n[1-3]", Default: YES}
  also: {Nodes: "n[1-3]"}
  retired: {Nodes: n4, State: INACTIVE, Alternate: gpu}
jobs:
  - {at: 0, user: alice, runtime: 7m, sbatch: "-N 3 --exclusive -t 8"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p gpu,also -N 3 --exclusive -t 2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-N 3 --exclusive -t 2"}
  - {at: 9m, user: bob, runtime: 1m, sbatch: "-p retired,gpu -w n4 -H -t 2"}
events:
  - {at: 1m, command: "scontrol update PartitionName=also MaxTime=60"}
  - {at: 10m, user: bob, command: "scontrol release 4"}
