# With preemption on, 24.11's select/linear sees the kinds of one weight together: job 1 goes to the tighter run, c1, though
# g[1-2] are written first.
start: 2024-04-01T00:00
config: {SelectType: select/linear, PreemptType: preempt/partition_prio, PreemptMode: CANCEL, SchedulerParameters: bf_interval=60}
nodes:
  g[1-2]: {CPUs: 16, Sockets: 1, CoresPerSocket: 16, RealMemory: 64000}
  c[1-2]: {CPUs: 8, Sockets: 1, CoresPerSocket: 8, RealMemory: 32000}
partitions:
  batch: {Nodes: "g[1-2],c1", Default: YES}
  owners: {Nodes: ALL, PriorityTier: 2}
accounts:
  physics: {}
users:
  alice: {Account: physics}
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-c 4 -t 3"}
