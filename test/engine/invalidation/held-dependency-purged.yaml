# A sweep finds that the dependency of a held job has been purged, while no pass runs.
start: 2024-04-01T00:00
config:
  SchedulerParameters: sched_interval=900
nodes:
  n1: {CPUs: 4}
partitions:
  batch: {Nodes: n1, Default: 'YES'}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 1m, sbatch: -t 5}
  - {id: 2, at: 0m, user: alice, runtime: 5m, sbatch: -t 5 -H -d after:1+30}
