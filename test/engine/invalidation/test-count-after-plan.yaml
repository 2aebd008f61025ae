# Jobs that a limit stops count towards bf_max_job_test after the first plan too.
start: 2024-04-01T00:00
config:
  SchedulerParameters: bf_max_job_test=4
nodes:
  n[1-2]: {CPUs: 4}
partitions:
  batch: {Nodes: 'n[1-2]', Default: 'YES'}
accounts:
  physics: {}
users:
  alice: {Account: physics}
  bob: {Account: physics, GrpTRES: cpu=4}
jobs:
  - {id: 1, at: 0m, user: bob, runtime: 20m, sbatch: -n 4 -t 20}
  - {id: 2, at: 0m, user: bob, runtime: 5m, sbatch: -N 1 -n 2 -t 5}
  - {id: 3, at: 0m, user: alice, runtime: 5m, sbatch: -N 2 -n 8 -t 5 --begin=2024-04-01T00:03}
  - {id: 4, at: 0m, user: bob, runtime: 5m, sbatch: -N 1 -n 2 -t 5}
  - {id: 5, at: 0m, user: bob, runtime: 5m, sbatch: -N 1 -n 2 -t 5}
  - {id: 6, at: 7m, user: alice, runtime: 2m, sbatch: -t 2}
