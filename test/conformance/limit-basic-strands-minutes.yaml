# On Slurm 24.11, priority/basic never gives a partition's QOS its running minutes back, so job 2 waits for ever. In a
# job's own QOS it gives back the time limit without UsageFactor: half of job 3's charge stays, which stops job 5.
extends: clusters/small.yaml
config: {PriorityType: priority/basic}
qos:
  part: {GrpTRESRunMins: cpu=15}
  dear: {GrpTRESRunMins: cpu=25, UsageFactor: 2}
partitions:
  capped: {Nodes: n1, QOS: part}
users:
  bob: {Account: physics, QOS: "normal,dear"}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p capped -t 10"}
  - {at: 3m, user: alice, runtime: 1m, sbatch: "-p capped -t 10"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-q dear -t 10"}
  - {at: 3m, user: bob, runtime: 1m, sbatch: "-q dear -t 5"}
  - {at: 6m, user: bob, runtime: 1m, sbatch: "-q dear -t 11"}
