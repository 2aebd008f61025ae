# A queue build for backfill clears a Reason that only the main scheduler writes again.
slurm: '24.11'
start: 2024-04-01T00:00
config:
  SchedulerParameters: bf_interval=20
nodes:
  n[1-2]: {CPUs: 4}
partitions:
  batch: {Nodes: 'n[1-2]', Default: 'YES', MaxNodes: 1}
qos:
  normal: {Flags: PartitionMaxNodes}
accounts:
  physics: {}
users:
  alice: {Account: physics}
  bob: {Account: physics}
jobs:
  - {id: 1, at: 0m, user: bob, runtime: 5m, sbatch: -n 4 --ntasks-per-node=2 -t 5}
