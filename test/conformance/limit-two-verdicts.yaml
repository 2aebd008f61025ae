# The main scheduler finds job 2 over one limit and backfill over another. Each change of Reason wakes the next cycle.
start: 2024-04-01T00:00
config:
  SelectTypeParameters: CR_Core
  SchedulerParameters: bf_interval=60
nodes:
  n[1-2]: {CPUs: 4}
partitions:
  batch: {Nodes: 'n[1-2]', Default: 'YES'}
qos:
  normal: {GrpTRES: node=2, MaxTRESPerUser: cpu=8}
accounts:
  physics: {}
users:
  alice: {Account: physics}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 9m, sbatch: -n 4 -t 20}
  - {id: 2, at: 1m, user: alice, runtime: 1m, sbatch: -N 2 -n 8 -t 10}
