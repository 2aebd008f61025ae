# An array that splits off a task moves behind the other jobs that wait for an accrue slot.
start: 2024-04-01T00:00
nodes:
  n1: {CPUs: 4}
partitions:
  batch: {Nodes: n1, Default: 'YES'}
accounts:
  physics: {}
users:
  alice: {Account: physics}
  bob: {Account: physics, MaxJobsAccrue: 1}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 5m, sbatch: -n 4 -t 5}
  - {id: 2, at: 1m, user: bob, runtime: 2m, sbatch: -n 4 -t 5}
  - {id: 3, at: 1m, user: bob, runtime: 2m, sbatch: -n 4 -t 5 -a 1-3}
  - {id: 4, at: 1m, user: bob, runtime: 2m, sbatch: -n 4 -t 5}
