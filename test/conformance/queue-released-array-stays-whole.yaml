# An array with an aftercorr term is split into tasks, unless its dependency is met before the first queue build.
# It then stays one job, so every task shows the same Reason, sentence and all.
start: 2024-04-01T00:00
accounts:
  lab: {}
users:
  alice: {Account: lab}
config:
  SelectTypeParameters: CR_Core
nodes:
  n[1-2]: {CPUs: 4, Sockets: 1, CoresPerSocket: 4, ThreadsPerCore: 1, RealMemory: 8000}
partitions:
  low: {Nodes: 'n[1-2]', Default: 'YES', PriorityTier: 1}
  high: {Nodes: 'n[1-2]', PriorityTier: 2}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 5m, sbatch: -N 2 -c 4 -t 10}
  - {id: 2, at: 1m, user: alice, runtime: 1m, sbatch: -p high -N 2 -c 4 -t 10}
  - {id: 3, at: 2m, user: alice, runtime: 1m, sbatch: '-c 4 -t 10 -a 1-3 -d aftercorr:2?after:1'}
