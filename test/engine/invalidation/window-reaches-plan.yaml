# bf_window reaches the start of a job after a replayed cycle.
start: 2024-04-01T00:00
config:
  SchedulerParameters: bf_window=13,bf_interval=20,sched_interval=180
  PriorityWeightAge: 1000
nodes:
  n1: {CPUs: 4}
partitions:
  batch: {Nodes: n1, Default: 'YES'}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 20m, sbatch: -n 4 -t 20}
  - {id: 2, at: 0m, user: alice, runtime: 5m, sbatch: -n 4 -t 5}
  - {id: 3, at: 0m, user: alice, runtime: 5m, sbatch: -n 2 -t 5}
