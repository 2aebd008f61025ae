# A sweep ends a job at its deadline, which meets the dependency of a later held job in that sweep.
start: 2024-04-01T00:00
nodes:
  n1: {CPUs: 4}
partitions:
  batch: {Nodes: n1, Default: 'YES'}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 5m, sbatch: -t 5 -H --deadline=2024-04-01T00:12}
  - {id: 2, at: 0m, user: alice, runtime: 5m, sbatch: -t 5 -H -d afterany:1}
