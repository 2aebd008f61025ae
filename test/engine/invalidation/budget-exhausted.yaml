# A priority calculation exhausts the budget of a running job.
start: 2024-04-01T00:00
config:
  AccountingStorageEnforce: limits
nodes:
  n1: {CPUs: 4}
partitions:
  batch: {Nodes: n1, Default: 'YES'}
accounts:
  physics: {}
users:
  alice: {Account: physics}
  bob: {Account: physics, GrpTRESMins: cpu=30}
jobs:
  - {id: 1, at: 0m, user: bob, runtime: 30m, sbatch: -n 4 -t 30}
