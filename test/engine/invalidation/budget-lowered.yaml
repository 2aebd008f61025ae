# A command lowers a budget below the usage of a running job, between two priority calculations.
start: 2024-04-01T00:00
config:
  AccountingStorageEnforce: limits
nodes:
  n1: {CPUs: 4}
partitions:
  batch: {Nodes: n1, Default: 'YES'}
qos:
  normal: {GrpTRESMins: cpu=1000}
accounts:
  physics: {}
users:
  alice: {Account: physics}
  bob: {Account: physics}
jobs:
  - {id: 1, at: 0m, user: bob, runtime: 30m, sbatch: -n 4 -t 30}
events:
  - {at: 7m, command: sacctmgr modify qos normal set GrpTRESMins=cpu=10}
