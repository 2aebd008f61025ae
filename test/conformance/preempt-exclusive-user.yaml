# Preemption frees no node that --exclusive=user keeps from a job, whichever of the two asked for it.
start: 2024-04-01T00:00
accounts:
  lab: {}
users:
  alice: {Account: lab}
  bob: {Account: lab}
config:
  SelectTypeParameters: CR_Core
  PreemptType: preempt/partition_prio
  PreemptMode: CANCEL
nodes:
  n[1-2]: {CPUs: 4, Sockets: 1, CoresPerSocket: 4, ThreadsPerCore: 1, RealMemory: 8000}
partitions:
  low: {Nodes: 'n[1-2]', Default: 'YES', PriorityTier: 1}
  high: {Nodes: 'n[1-2]', PriorityTier: 2}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 4m, sbatch: -N 2 -c 2 -t 5}
  - {id: 2, at: 1m, user: bob, runtime: 1m, sbatch: -p high -c 4 --exclusive=user -t 5}
  - {id: 3, at: 6m, user: alice, runtime: 4m, sbatch: -N 2 -c 2 --exclusive=user -t 5}
  - {id: 4, at: 7m, user: bob, runtime: 1m, sbatch: -p high -c 4 -t 5}
  - {id: 5, at: 12m, user: alice, runtime: 4m, sbatch: -N 2 -c 2 --exclusive=user -t 5}
  - {id: 6, at: 13m, user: alice, runtime: 1m, sbatch: -p high -c 4 -t 5}
