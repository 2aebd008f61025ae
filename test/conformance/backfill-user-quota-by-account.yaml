# bf_max_job_user counts a user's jobs in the default association apart from those in all the others.
start: 2024-04-01T00:00
config:
  SchedulerParameters: bf_interval=60,bf_max_job_user=1
  PriorityType: priority/basic
nodes:
  n1: {CPUs: 8, Sockets: 1, CoresPerSocket: 8, ThreadsPerCore: 1, RealMemory: 8000}
partitions:
  all: {Nodes: n1, Default: 'YES', DefMemPerCPU: 100}
  other: {Nodes: n1, DefMemPerCPU: 100}
accounts:
  lab: {}
  course: {}
  grant: {}
users:
  alice: [{Account: lab}, {Account: course}, {Account: grant}]
  bob: [{Account: lab}, {Account: lab, Partition: other}]
  carol: [{Account: lab, Partition: all}, {Account: lab, Partition: other}]
  dave: [{Account: lab}, {Account: course}, {Account: grant}]
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 10m, sbatch: -c 4 -t 10}
  - {id: 2, at: 1m, user: alice, runtime: 1m, sbatch: -c 8 -t 1}
  - {id: 3, at: 1m, user: bob, runtime: 1m, sbatch: -c 8 -t 1}
  - {id: 4, at: 1m, user: carol, runtime: 1m, sbatch: -c 8 -t 1}
  - {id: 5, at: 1m, user: dave, runtime: 1m, sbatch: -c 8 -t 1 -A course}
  - {id: 6, at: 1m, user: alice, runtime: 1m, sbatch: -c 1 -t 1}
  - {id: 7, at: 1m, user: alice, runtime: 1m, sbatch: -c 1 -t 1 -A course}
  - {id: 8, at: 1m, user: bob, runtime: 1m, sbatch: -c 1 -t 1 -p other}
  - {id: 9, at: 1m, user: carol, runtime: 1m, sbatch: -c 1 -t 1 -p other}
  - {id: 10, at: 1m, user: dave, runtime: 1m, sbatch: -c 1 -t 1 -A grant}
