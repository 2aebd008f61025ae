# A start beyond bf_window leaves backfill's trial nodes in the job. The main scheduler then finds it within its
# limit on distinct nodes, and it closes the partition.
start: 2024-04-01T00:00
config:
  SelectTypeParameters: CR_Core
  SchedulerParameters: bf_interval=60,bf_window=30
nodes:
  n[1-2]: {CPUs: 4}
partitions:
  batch: {Nodes: 'n[1-2]', Default: 'YES'}
qos:
  normal: {MaxTRESPerUser: node=1}
accounts:
  physics: {}
users:
  alice: {Account: physics}
  bob: {Account: physics}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 6m, sbatch: -n 4 -t 60}
  - {id: 2, at: 0m, user: bob, runtime: 8m, sbatch: -n 4 -t 120}
  - {id: 3, at: 1m, user: alice, runtime: 1m, sbatch: -n 4 -t 10}
  - {id: 4, at: 2m, user: bob, runtime: 1m, sbatch: -n 4 -t 10}
