# A singleton job becomes eligible when the job with the same name ends.
start: 2024-04-01T00:00
nodes:
  n1: {CPUs: 4}
partitions:
  batch: {Nodes: n1, Default: 'YES'}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 8m, sbatch: -t 10 -J train}
  - {id: 2, at: 0m, user: alice, runtime: 5m, sbatch: -t 5 -J train -d singleton}
