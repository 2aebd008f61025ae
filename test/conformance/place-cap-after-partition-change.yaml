# Any partition update makes 24.11 charge other partitions' cores to an idle one with MaxCPUsPerNode again.
start: 2024-04-01T00:00
config:
  SelectTypeParameters: CR_Core_Memory
  DefMemPerCPU: 100
nodes:
  n1: {CPUs: 8, Sockets: 1, CoresPerSocket: 8, ThreadsPerCore: 1, RealMemory: 8000}
partitions:
  all: {Nodes: n1, Default: 'YES'}
  capped: {Nodes: n1, MaxCPUsPerNode: 4}
accounts:
  lab: {}
users:
  alice: {Account: lab}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 1m, sbatch: -p capped -c 2 -t 5}
  - {id: 2, at: 2m, user: alice, runtime: 6m, sbatch: -c 4 -t 10}
  - {id: 3, at: 3m, user: alice, runtime: 1m, sbatch: -p capped -c 2 -t 5}
  - {id: 4, at: 6m, user: alice, runtime: 1m, sbatch: -p capped -c 2 -t 5}
events:
  - {at: 5m, command: scontrol update PartitionName=all MaxTime=60}
