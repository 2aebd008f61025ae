# The job that is offered a free accrue slot is cancelled, so the next waiter takes the slot.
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
  - {id: 1, at: 0m, user: alice, runtime: 20m, sbatch: -n 4 -t 20}
  - {id: 2, at: 1m, user: bob, runtime: 2m, sbatch: -n 4 -t 5}
  - {id: 3, at: 1m, user: bob, runtime: 2m, sbatch: -n 4 -t 5}
  - {id: 4, at: 1m, user: bob, runtime: 2m, sbatch: -n 4 -t 5}
events:
  - {at: 3m, command: scancel 2}
  - {at: 3m, command: scancel 3}
