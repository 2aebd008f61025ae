# A plan between two equivalent jobs changes the result of the second search.
start: 2024-04-01T00:00
config:
  SchedulerParameters: bf_window=30
nodes:
  n1: {CPUs: 4}
partitions:
  batch: {Nodes: n1, Default: 'YES'}
accounts:
  physics: {}
users:
  alice: {Account: physics}
  bob: {Account: physics, GrpTRES: cpu=4}
jobs:
  - {id: 1, at: 0m, user: bob, runtime: 20m, sbatch: -n 4 -t 20}
  - {id: 2, at: 0m, user: bob, runtime: 5m, sbatch: -N 1 -n 4 -t 5}
  - {id: 3, at: 0m, user: alice, runtime: 5m, sbatch: -n 4 -t 60}
  - {id: 4, at: 0m, user: bob, runtime: 5m, sbatch: -N 1 -n 4 -t 5}
