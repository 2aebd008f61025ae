# Within a QOS, what counts is a running job's priority as it now is: set by hand for job 1, and 0 for job 2, which is held.
extends: clusters/small.yaml
config: {PreemptType: preempt/qos, PreemptMode: CANCEL, PriorityType: priority/basic}
partitions:
  batch: {Nodes: "n[1-3]", Default: YES}
qos:
  normal: {PreemptMode: "within,cancel"}
jobs:
  - {at: 0, user: alice, runtime: 5m, sbatch: "--exclusive -t 6"}
  - {at: 0, user: alice, runtime: 5m, sbatch: "--exclusive -t 6"}
  - {at: 0, user: alice, runtime: 5m, sbatch: "--exclusive -t 6"}
  - {at: 10s, user: bob, runtime: 5m, sbatch: "--exclusive -t 6"}
  - {at: 10s, user: bob, runtime: 5m, sbatch: "--exclusive -t 6"}
events:
  - {at: 70s, command: "scontrol update JobId=1 Priority=500"}
  - {at: 190s, command: "scontrol hold 2"}
