# A preempted job keeps its licences until it has gone, so job 3 cannot take job 1's in the pass that preempts it.
# It is job 2, ahead of it in the queue, that gets the licence.
extends: clusters/small.yaml
config: {PreemptType: preempt/partition_prio, PreemptMode: CANCEL, Licenses: "matlab:1"}
partitions:
  high: {Nodes: n1, PriorityTier: 3}
  first: {Nodes: n2, PriorityTier: 4}
  last: {Nodes: n3, PriorityTier: 2}
  low: {Nodes: n1, Default: YES}
jobs:
  - {at: 0, user: alice, runtime: 9m, sbatch: "--exclusive -L matlab -t 10"}
  - {at: 10s, user: carol, runtime: 1m, sbatch: "-p first -L matlab -t 2"}
  - {at: 10s, user: carol, runtime: 1m, sbatch: "-p last -L matlab -t 2"}
  - {at: 70s, user: bob, runtime: 1m, sbatch: "-p high --exclusive -t 2"}
