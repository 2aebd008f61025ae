# An owner's move is not tested on the time limit that the job already has, even under DenyOnLimit: job 2 then waits.
# The partition's QOS comes first for PreemptExemptTime too, so job 1 is safe for 3 minutes and not for 1.
extends: clusters/small.yaml
config: {PreemptType: preempt/qos, PreemptMode: CANCEL, MessageTimeout: 100}
partitions:
  gpu: {Nodes: "n[1-4]", Default: YES, QOS: shelter}
qos:
  normal: {PreemptExemptTime: "00:01:00"}
  shelter: {PreemptExemptTime: "00:03:00"}
  short: {MaxWall: 5, Flags: DenyOnLimit}
  urgent: {Preempt: normal}
users:
  alice: {Account: physics, QOS: "normal,short,urgent", DefaultQOS: normal}
jobs:
  - {at: 0, user: alice, runtime: 9m, sbatch: "-N 4 --exclusive -t 10"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 10"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "-q urgent -t 2"}
events:
  - {at: 1m, user: alice, command: "scontrol update JobId=2 QOS=short"}
