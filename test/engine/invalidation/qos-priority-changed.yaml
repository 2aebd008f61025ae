# A new QOS priority reorders the queue only at the next priority calculation.
start: 2024-04-01T00:00
config:
  PriorityWeightQOS: 1000
nodes:
  n1: {CPUs: 4}
partitions:
  batch: {Nodes: n1, Default: 'YES'}
qos:
  normal: {Priority: 5}
  high: {Priority: 10}
accounts:
  physics: {}
users:
  alice: {Account: physics}
  bob: {Account: physics, QOS: high, DefaultQOS: high}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 20m, sbatch: -n 4 -t 20}
  - {id: 2, at: 1m, user: alice, runtime: 5m, sbatch: -n 4 -t 5}
  - {id: 3, at: 1m, user: bob, runtime: 5m, sbatch: -n 4 -t 5}
events:
  - {at: 7m, command: sacctmgr modify qos high set Priority=1}
