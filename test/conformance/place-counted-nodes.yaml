# A limit on distinct nodes favours the nodes that it has counted, and with two limits those of either. Job 3 goes to
# n3, which its account holds, and not to the tighter n1. Cores set aside for the system are no part of the cluster's
# size, which puts job 6 (more CPUs) ahead of job 5 (more nodes).
start: 2024-04-01T00:00
config: {SelectTypeParameters: CR_Core, SchedulerParameters: bf_interval=60, PriorityWeightJobSize: 1000}
nodes:
  n[1-4]: {CPUs: 16, Sockets: 2, CoresPerSocket: 8, RealMemory: 64000, CoreSpecCount: 4}
partitions:
  batch: {Nodes: "n[1-4]", Default: YES}
qos:
  normal: {MaxTRESPerUser: node=4}
accounts:
  physics: {GrpTRES: node=4}
  biology: {}
users:
  alice: {Account: physics}
  bob: {Account: physics}
  carol: {Account: biology}
jobs:
  - {at: 0, user: carol, runtime: 2m, sbatch: "-w n1 -c 8 -t 3"}
  - {at: 0, user: bob, runtime: 2m, sbatch: "-w n3 -c 2 -t 3"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "-c 2 -t 3"}
  - {at: 2m, user: carol, runtime: 2m, sbatch: "-N 4 --exclusive -t 3"}
  - {at: 3m, user: carol, runtime: 1m, sbatch: "-N 4 -n 8 -t 3"}
  - {at: 3m, user: carol, runtime: 1m, sbatch: "-N 3 -n 22 -t 3"}
