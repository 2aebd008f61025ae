# A start in a main pass changes the limit of a class that the pass has jumped over.
start: 2024-04-01T00:00
nodes:
  n[1-2]: {CPUs: 4}
partitions:
  batch: {Nodes: 'n[1-2]', Default: 'YES'}
accounts:
  physics: {}
users:
  alice: {Account: physics}
  bob: {Account: physics, MaxJobs: 2, GrpTRES: cpu=4}
jobs:
  - {id: 1, at: 0m, user: bob, runtime: 20m, sbatch: -n 2 -t 20}
  - {id: 2, at: 0m, user: bob, runtime: 5m, sbatch: -N 1 -n 4 -t 5}
  - {id: 3, at: 0m, user: bob, runtime: 5m, sbatch: -t 5 --begin=2024-04-01T00:07}
  - {id: 4, at: 0m, user: bob, runtime: 5m, sbatch: -N 1 -n 4 -t 5}
