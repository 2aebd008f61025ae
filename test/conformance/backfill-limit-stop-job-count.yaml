# Under assoc_limit_stop, backfill tries each job that GrpJobs stops, and does not put off the rest of the QOS.
start: 2024-04-01T00:00
config:
  SelectTypeParameters: CR_Core
  SchedulerParameters: bf_interval=60,assoc_limit_stop
nodes:
  n[1-4]: {CPUs: 4}
partitions:
  batch: {Nodes: 'n[1-4]', Default: 'YES'}
qos:
  normal: {GrpJobs: 1}
accounts:
  physics: {}
users:
  alice: {Account: physics}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 4m, sbatch: -n 4 -t 20}
  - {id: 2, at: 0m, user: alice, runtime: 1m, sbatch: -n 4 -t 10}
  - {id: 3, at: 0m, user: alice, runtime: 1m, sbatch: -n 4 -t 10}
  - {id: 4, at: 0m, user: alice, runtime: 1m, sbatch: -n 4 -t 10}
