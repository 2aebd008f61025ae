# With `[a|b]`, 24.11 preempts for a although b is free. 26.05 takes b, and when both are full preempts only on b.
start: 2024-04-01T00:00
config: {SelectTypeParameters: CR_Core, PreemptType: preempt/partition_prio, PreemptMode: CANCEL, SchedulerParameters: bf_interval=60}
nodes:
  a1: {CPUs: 8, Sockets: 1, CoresPerSocket: 8, RealMemory: 32000, Features: a}
  b1: {CPUs: 8, Sockets: 1, CoresPerSocket: 8, RealMemory: 32000, Features: b}
partitions:
  batch: {Nodes: ALL, Default: YES}
  owners: {Nodes: ALL, PriorityTier: 2}
accounts:
  physics: {}
users:
  alice: {Account: physics}
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "-w a1 -c 8 -t 4"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "-p owners -C '[a|b]' -t 2"}
  - {at: 4m, user: alice, runtime: 3m, sbatch: "-w a1 -c 8 -t 4"}
  - {at: 4m, user: alice, runtime: 3m, sbatch: "-w b1 -c 8 -t 4"}
  - {at: 5m, user: alice, runtime: 1m, sbatch: "-p owners -C '[a|b]' -t 2"}
