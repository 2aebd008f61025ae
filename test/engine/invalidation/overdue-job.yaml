# A running job passes its time limit, so backfill attempts a job that earlier cycles did not reach.
start: 2024-04-01T00:00
config:
  OverTimeLimit: 10
nodes:
  n[1-2]: {CPUs: 4}
partitions:
  batch: {Nodes: 'n[1-2]', Default: 'YES'}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 18m, sbatch: -n 4 -t 13 -w n1}
  - {id: 2, at: 0m, user: alice, runtime: 40m, sbatch: -n 4 -t 40 -w n2}
  - {id: 3, at: 0m, user: alice, runtime: 5m, sbatch: -n 4 -t 5 -x n1}
  - {id: 4, at: 0m, user: alice, runtime: 5m, sbatch: -n 4 -t 5}
