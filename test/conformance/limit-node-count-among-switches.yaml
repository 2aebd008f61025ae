# Job 3 needs three nodes, and its user may have two. On 24.11 the choice among switches takes three all the same, so
# sbatch accepts the job, with a Reason that stays because job 2 closes the partition.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100, SchedulerParameters: bf_interval=60}
nodes:
  n[1-4]: {CPUs: 4, RealMemory: 8000}
switches:
  leaf: {Nodes: "n[1-4]"}
partitions:
  p: {Nodes: ALL, Default: YES}
users:
  ana: {GrpTRES: node=2}
  ben: {Account: root}
jobs:
  - {at: 0, user: ana, runtime: 3m, sbatch: "-t 10"}
  - {at: 0, user: ben, runtime: 1m, sbatch: "-N 4 -n 16 -t 10"}
  - {at: 1m, user: ana, runtime: 1m, sbatch: "-n 12 -t 10"}
