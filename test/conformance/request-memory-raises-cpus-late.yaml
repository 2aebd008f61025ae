# MaxMemPerCPU raises a job's CPUs after its first pricing, and not at all while its partition shuts it out.
start: 2024-04-01T00:00
accounts:
  lab: {}
users:
  alice: {Account: lab}
  bob: {Account: lab}
config:
  SelectTypeParameters: CR_Core_Memory
  DefMemPerCPU: 100
  MaxMemPerCPU: 1000
  PriorityWeightJobSize: 10000
nodes:
  n1: {CPUs: 8, Sockets: 1, CoresPerSocket: 8, ThreadsPerCore: 1, RealMemory: 16000}
partitions:
  all: {Nodes: n1, Default: 'YES', MaxTime: 60}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 2m, sbatch: -c 8 -t 5}
  - {id: 2, at: 1m, user: alice, runtime: 1m, sbatch: --mem=8000 -t 5}
  - {id: 3, at: 1m, user: bob, runtime: 1m, sbatch: -c 4 -t 5}
  - {id: 4, at: 5m, user: bob, runtime: 1m, sbatch: --mem=12000 -t 5}
  - {id: 5, at: 5m, user: bob, runtime: 1m, sbatch: --mem=12000 -t 90}
