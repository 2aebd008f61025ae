# Backfill finds a start beyond its window for job 2, and leaves that trial's nodes with the job. The main scheduler then
# counts the node that job 1 holds only once, so job 2 passes the limit. Its request (-n) has no node count.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100, SchedulerParameters: "bf_interval=60,bf_window=60"}
nodes:
  n[1-4]: {CPUs: 4, RealMemory: 8000}
partitions:
  p: {Nodes: ALL, Default: YES}
qos: {normal: {MaxTRESPerUser: node=4}}
jobs:
  - {at: 0, user: ana, runtime: 5m, sbatch: "-c 4 -t 600"}
  - {at: 1m, user: ana, runtime: 1m, sbatch: "-n 16 -t 10"}
