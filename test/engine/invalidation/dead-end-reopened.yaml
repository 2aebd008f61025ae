# A lower time limit lets a job fit at a start time that an earlier cycle rejected.
start: 2024-04-01T00:00
nodes:
  n[1-3]: {CPUs: 4}
partitions:
  batch: {Nodes: 'n[1-3]', Default: 'YES'}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 10m, sbatch: -n 4 -t 10 -w n1}
  - {id: 2, at: 0m, user: alice, runtime: 50m, sbatch: -n 4 -t 50 -w n2}
  - {id: 3, at: 0m, user: alice, runtime: 10m, sbatch: -n 4 -t 10 -w n3}
  - {id: 4, at: 0m, user: alice, runtime: 10m, sbatch: -n 4 -t 10 -w n1}
  - {id: 5, at: 0m, user: alice, runtime: 20m, sbatch: -n 4 -t 20 -w n3}
  - {id: 6, at: 0m, user: alice, runtime: 15m, sbatch: -N 2 -n 8 -t 15}
events:
  - {at: 2m, command: scontrol update JobId=2 TimeLimit=15}
