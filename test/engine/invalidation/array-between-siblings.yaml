# An array that the pass has jumped over lies between two split tasks of another array.
start: 2024-04-01T00:00
nodes:
  n[1-2]: {CPUs: 4}
partitions:
  batch: {Nodes: 'n[1-2]', Default: 'YES'}
accounts:
  physics: {}
users:
  alice: {Account: physics, GrpTRES: cpu=2, MaxTRESMinsPerJob: cpu=30}
  bob: {Account: physics, GrpTRES: cpu=4}
jobs:
  - {id: 1, at: 0m, user: bob, runtime: 20m, sbatch: -n 4 -t 20}
  - {id: 2, at: 0m, user: alice, runtime: 10m, sbatch: -n 2 -t 10}
  - {id: 3, at: 0m, user: bob, runtime: 5m, sbatch: -N 1 -n 2 -t 5 -a 1-2}
  - {id: 4, at: 0m, user: alice, runtime: 1m, sbatch: -N 1 -t 5 -a 1-3}
  - {id: 5, at: 0m, user: bob, runtime: 5m, sbatch: -N 1 -n 2 -t 5 -a 1-2}
events:
  - {at: 1m, command: scontrol update JobId=3 Priority=400}
  - {at: 1m, command: scontrol update JobId=4 Priority=100}
  - {at: 1m, command: scontrol update JobId=5 Priority=200}
  - {at: 1m, command: scontrol update JobId=4_1 Priority=300 TimeLimit=50}
