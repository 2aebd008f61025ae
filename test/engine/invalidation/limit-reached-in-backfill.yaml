# A backfilled job brings its user to a limit, which the cycle has to write to a later job.
start: 2024-04-01T00:00
nodes:
  n[1-2]: {CPUs: 4}
partitions:
  batch: {Nodes: 'n[1-2]', Default: 'YES'}
accounts:
  physics: {}
users:
  alice: {Account: physics}
  bob: {Account: physics, MaxJobs: 1}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 20m, sbatch: -n 4 -t 20}
  - {id: 2, at: 0m, user: alice, runtime: 5m, sbatch: -N 2 -n 8 -t 5}
  - {id: 3, at: 3m, user: bob, runtime: 5m, sbatch: -t 5}
  - {id: 4, at: 3m, user: bob, runtime: 5m, sbatch: -n 2 -t 60}
