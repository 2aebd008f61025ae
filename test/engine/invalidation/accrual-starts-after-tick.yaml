# A job starts to accrue just after a priority calculation, which must not see its age.
start: 2024-04-01T00:00
config:
  PriorityWeightAge: 1000
  PriorityMaxAge: '0:10:00'
nodes:
  n1: {CPUs: 4}
partitions:
  batch: {Nodes: n1, Default: 'YES'}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 20m, sbatch: -n 4 -t 20}
  - {id: 2, at: 0m, user: alice, runtime: 5m, sbatch: -n 4 -t 5 --begin=2024-04-01T00:09:30}
