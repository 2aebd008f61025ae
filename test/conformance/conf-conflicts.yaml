# What slurmctld does with settings that conflict or are out of range: Priority overrides PriorityTier, the first
# of two parameters wins, DEFAULT does not pass ExclusiveUser on, and a node's impossible counts are reset.
start: 2024-01-01T00:00
config:
  DefMemPerNode: 0x200
  MinJobAge: 0
  SchedulerParameters: "bf_interval=60s,bf_interval=120,no_defer"
nodes:
  a1: {CPUs: 20, CoresPerSocket: 8, RealMemory: 4000, MemSpecLimit: 4000}
  b1: {CPUs: 4, RealMemory: 4000, CoreSpecCount: 4}
partitions:
  DEFAULT: {ExclusiveUser: "YES"}
  low: {Nodes: a1, Default: "YES", Priority: 1, PriorityTier: 9}
  high: {Nodes: a1, PriorityTier: 5}
  spec: {Nodes: b1}
jobs:
  - {at: 0, user: alice, runtime: 5m, sbatch: "-n 4 -t 10"}
  - {at: 0, user: bob, runtime: 5m, sbatch: "-n 4 --mem=3400 -t 10"}
  - {at: 1m, user: alice, runtime: 2m, sbatch: "-n 8 -t 10"}
  - {at: 2m, user: bob, runtime: 2m, sbatch: "-p high -n 8 -t 10"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "-n 9 -t 10"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "-p spec -n 3 -t 10"}
  - {at: 12m, user: bob, runtime: 1m, sbatch: "-d afterok:1 -t 10"}
