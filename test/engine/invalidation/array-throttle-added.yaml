# An array that no pass reaches gets a throttle that it has already reached.
start: 2024-04-01T00:00
nodes:
  n1: {CPUs: 4}
partitions:
  batch: {Nodes: n1, Default: 'YES'}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 10m, sbatch: -n 4 -t 10 -a 1-3}
  - {id: 2, at: 0m, user: alice, runtime: 5m, sbatch: -n 4 -t 5}
  - {id: 3, at: 0m, user: alice, runtime: 5m, sbatch: -n 4 -t 5}
events:
  - {at: 1m, command: scontrol update JobId=1 Priority=100}
  - {at: 1m, command: scontrol update JobId=2 Priority=300}
  - {at: 1m, command: scontrol update JobId=3 Priority=200}
  - {at: 3m, command: scontrol update JobId=1 ArrayTaskThrottle=1}
