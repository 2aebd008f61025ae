# select/linear makes a job's allocation before it preempts, so a limit on memory sees none where memory is not tracked.
# Backfill preempts too, as job 3 shows.
start: 2024-04-01T00:00
accounts:
  lab: {}
users:
  alice: {Account: lab}
config:
  SelectType: select/linear
  PreemptType: preempt/partition_prio
  PreemptMode: CANCEL
  AccountingStorageEnforce: limits
nodes:
  n[1-2]: {CPUs: 4, Sockets: 1, CoresPerSocket: 4, ThreadsPerCore: 1, RealMemory: 8000}
partitions:
  low: {Nodes: 'n[1-2]', Default: 'YES', PriorityTier: 1, GraceTime: 120}
  high: {Nodes: 'n[1-2]', PriorityTier: 2}
qos:
  normal: {MaxTRESPerJob: mem=6000}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 9m, sbatch: -N 2 --mem=1000 -t 10}
  - {id: 2, at: 1m, user: alice, runtime: 1m, sbatch: -p high --mem=7000 -t 5}
  - {id: 3, at: 2m, user: alice, runtime: 1m, sbatch: -p high --mem=1000 -t 5}
